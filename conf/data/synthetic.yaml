# @package _global_
defaults:
  - /shared/folds
  - _self_

data:
  name: synthetic
  _target_: fer.data.synthetic.Synthetic
  count: 1400
