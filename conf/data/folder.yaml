# @package _global_
defaults:
  - /shared/folds
  - _self_

data:
  name: folder
  _target_: fer.data.own.datamodule.OwnPictures
  path: null  # class folders, a table of paths and labels, parquet files, or RAF-DB
  pictures: auto  # or photos, whose faces are cropped; or crops, which are taken whole
  size: null  # 112, or the crops' own size if that is smaller
