# @package _global_
defaults:
  - /shared/folds
  - _self_

data:
  name: affectnet
  _target_: fer.data.affectnet.AffectNet
  path: null  # default: affectnet under data_dir
  size: null  # 112; the published faces have 224
  contempt: true  # false leaves seven classes
