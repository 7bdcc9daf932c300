# @package _global_
defaults:
  - /shared/image

model:
  name: shallow_cnn
  _target_: fer.models.shallow_cnn.ShallowCNN
  widths: [64, 128, 256, 512]
  dropout: 0.25
  schedule: plateau
  augment:
    flip: true
    rotate: 10.0
    scale: 0.1
    shift: 0.1

trainer:
  max_epochs: 100
