# @package _global_
# Our most accurate single network on FER-2013.
defaults:
  - override /model: timm

model:
  backbone: resnet18.tv_in1k
  input_size: 112
  growth: [0.57, 0.71, 0.86, 1.0]
  batch_size: 256
  optimizer: muon
  lr: 0.003
  weight_decay: 0.05
  muon:
    lr: 0.015
    momentum: 0.85
  augment:
    rotate: 12.0
    scale: 0.12
    shift: 0.07
    erase: 0.25
  test_crop: 0.92

trainer:
  max_epochs: 16
  check_val_every_n_epoch: 4
