# @package _global_
# Our most accurate single network on FER-2013's validation split.
defaults:
  - override /model: timm

model:
  backbone: resnet18.tv_in1k
  input_size: 128
  growth: [0.5, 0.5, 0.75, 0.75, 1.0]
  batch_size: 256
  optimizer: muon
  lr: 0.003
  muon:
    lr: 0.015
    momentum: 0.85
  augment:
    erase: 0.4
    light: 0.25
    mixup: 0.2
  test_crop: 0.92

trainer:
  max_epochs: 40
  check_val_every_n_epoch: 8
