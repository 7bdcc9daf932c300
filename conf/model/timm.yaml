# @package _global_
defaults:
  - /shared/image

model:
  name: timm
  _target_: fer.models.timm.Timm
  backbone: resnet18  # a name of timm's, or hf-hub:OWNER/NAME
  pretrained: true
  weights: null  # a file of weights for that backbone, in place of timm's
  drop_path: 0.0
  layer_decay: null  # below 1, each layer learns at this share of the next one's rate
  input_size: 112
  growth: [0.57, 0.57, 0.86, 1.0]
  batch_size: 128
  least_batches: 16
  least_samples: 2000
  lr: null  # 0.003 for a backbone with batch norm, else 0.0001
  weight_decay: 0.05
  schedule: linear
  label_smoothing: 0.1
  augment:
    flip: true
    rotate: 15.0
    scale: 0.15
    shift: 0.08
    erase: 0.25
    light: 0.3
  test_flip: true

trainer:
  max_epochs: 20
