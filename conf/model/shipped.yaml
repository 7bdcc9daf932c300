# @package _global_
# Starts from the model inside the wheel. For a few hundred of your own pictures.
defaults:
  - /shared/image

model:
  name: shipped
  _target_: fer.models.shipped.Shipped
  least_batches: 8
  lr: 0.0001
  schedule: linear
  augment:
    flip: true
    rotate: 8.0
    scale: 0.08
    shift: 0.04
    light: 0.2
  test_flip: true

trainer:
  max_epochs: 12
