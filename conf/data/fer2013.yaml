# @package _global_
defaults:
  - /shared/folds
  - _self_

data:
  name: fer2013
  _target_: fer.data.fer2013.Fer2013
  path: null  # default: fer2013/fer2013.csv under data_dir
  encoding: null  # of a text table that is not UTF-8, such as cp1252
