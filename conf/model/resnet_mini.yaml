# @package _global_
defaults:
  - /shared/image
  - override /data: sfew_images

model:
  name: resnet_mini
  _target_: fer.models.resnet_mini.ResNetMini
  widths: [16, 32, 64, 128]
  input_size: null
  batch_size: 90

trainer:
  max_epochs: 40
