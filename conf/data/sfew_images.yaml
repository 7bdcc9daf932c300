# @package _global_
defaults:
  - /shared/folds
  - _self_

data:
  name: sfew_images
  _target_: fer.data.sfew.SfewImages
  path: null  # default: sfew/images under data_dir
  size: 224
