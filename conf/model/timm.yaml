# @package _global_
defaults:
  - /shared/image

model:
  name: timm
  _target_: fer.models.timm.Timm
  backbone: resnet18
  pretrained: true
  drop_path: 0.0
  input_size: 96
  batch_size: 128
  least_batches: 16
  lr: 0.003  # suits resnet18 and a few hundred pictures; transformers need far less
  schedule: linear
  label_smoothing: 0.1
  augment:
    flip: true
    rotate: 10.0
    scale: 0.1
    shift: 0.08
  test_flip: true

trainer:
  max_epochs: 20
