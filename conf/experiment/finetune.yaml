# @package _global_
# Adapts a trained fast_cnn, given as init_from=, to a few hundred faces.
defaults:
  - override /data: sfew_faces
  - override /model: fast_cnn

model:
  lr: 0.002
  muon:
    lr: 0.01
  growth: [1.0]

trainer:
  max_epochs: 8
  check_val_every_n_epoch: 1
