# @package _global_
defaults:
  - image

model:
  frozen: true
  head: [4096, 2048]
  dropout: 0.5
  batch_size: 256
  lr: 0.0001

trainer:
  max_epochs: 30
