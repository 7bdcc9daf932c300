# @package _global_
defaults:
  - /shared/image

model:
  name: fast_cnn
  _target_: fer.models.fast_cnn.FastCNN
  widths: [32, 64, 128, 256]
  batch_size: 256
  least_batches: 16
  optimizer: muon
  lr: 0.01
  muon:
    lr: 0.15
    momentum: 0.7
    normalise: true
  schedule: linear
  label_smoothing: 0.1
  growth: [0.67, 0.67, 0.83, 1.0]
  augment:
    flip: true
    rotate: 5.0
    scale: 0.05
    shift: 0.05
  test_flip: true

trainer:
  max_epochs: 20
