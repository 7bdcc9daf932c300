# @package _global_
defaults:
  - /shared/gradient
  - override /data: sfew_pca

model:
  name: mlp
  _target_: fer.models.mlp.MLP
  hidden: [10]
  standardise: true
  steps: 10000  # the paper's epochs: each takes the whole training fold
  steps_per_epoch: 500  # between two points of a curve, and two checkpoints

# Steps this small are fastest without a GPU and without casts.
trainer:
  accelerator: cpu
  precision: 32
