# @package _global_
# Errs on other faces than the CNNs do, which is what an ensemble gains from.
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
    rotate: 10.0
    scale: 0.1
    shift: 0.06
    erase: 0.0
    light: 0.0

trainer:
  max_epochs: 5
