# @package _global_
# Adapts a trained fast_cnn, given as init_from=, to a few hundred faces.
defaults:
  - override /data: sfew_faces
  - override /model: fast_cnn

model:
  optimizer: adam
  lr: 0.0001
  growth: [1.0]

trainer:
  max_epochs: 8
  check_val_every_n_epoch: 1
