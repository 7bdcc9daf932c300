# @package _global_
# A member for ensembles, unlike the CNNs in its design and its pretraining.
defaults:
  - override /model: timm

model:
  backbone: vit_small_patch14_dinov2.lvd142m
  input_size: 112
  growth: [1.0]
  batch_size: 64
  lr: 0.00005
  warmup: 0.1
  augment:
    rotate: 12.0
    scale: 0.12
    shift: 0.07
    light: 0.2

trainer:
  max_epochs: 8
  check_val_every_n_epoch: 2
