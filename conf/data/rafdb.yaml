# @package _global_
defaults:
  - /shared/folds
  - _self_

data:
  name: rafdb
  _target_: fer.data.rafdb.RafDb
  path: null  # default: rafdb under data_dir
  size: null  # 100, as published
