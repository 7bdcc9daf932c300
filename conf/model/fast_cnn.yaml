# @package _global_
defaults:
  - /shared/image

model:
  name: fast_cnn
  _target_: fer.models.fast_cnn.FastCNN
  widths: [32, 64, 128, 256]
  colour: null  # true takes three channels, in place of grey
  batch_size: 256
  least_batches: 16
  optimizer: muon
  lr: 0.015
  muon:
    lr: 0.1
    momentum: 0.7
    normalise: true
  schedule: linear
  label_smoothing: 0.1
  growth: [0.67, 0.67, 0.83, 1.0]
  augment:
    flip: true
    rotate: 10.0
    scale: 0.1
    shift: 0.06
  test_flip: true
  test_crop: 0.92

trainer:
  max_epochs: 20
  check_val_every_n_epoch: 4
