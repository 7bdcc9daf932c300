# @package _global_
defaults:
  - override /data: sfew_pca

model:
  name: mlc
  _target_: fer.models.mlc.MLC

trainer:
  accelerator: cpu  # a closed form in float64
  precision: 32
