# @package _global_
defaults:
  - /shared/folds
  - _self_

data:
  name: sfew_pca
  _target_: fer.data.sfew.SfewPca
  path: null  # default: sfew/SFEW.xlsx under data_dir
  encoding: null  # of a text table that is not UTF-8, such as cp1252
