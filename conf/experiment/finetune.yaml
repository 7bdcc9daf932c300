# @package _global_
# Adapts a run of experiment=shipped, given as init_from=, to a few hundred faces.
defaults:
  - override /data: sfew_faces
  - override /model: fast_cnn

model:
  widths: [48, 96, 192, 352]
  optimizer: adam
  lr: 0.0001
  growth: [1.0]

trainer:
  max_epochs: 8
  check_val_every_n_epoch: 1
