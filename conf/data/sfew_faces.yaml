# @package _global_
defaults:
  - /shared/folds
  - _self_

data:
  name: sfew_faces
  _target_: fer.data.sfew_faces.SfewFaces
  path: null  # default: sfew/images under data_dir
  size: 48  # as FER-2013's faces are
  level: true  # turn each face that is cut out until its eyes are level
