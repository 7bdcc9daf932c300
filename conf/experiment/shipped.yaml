# @package _global_
# The model inside the wheel.
defaults:
  - override /data: ferplus
  - override /model: fast_cnn

data:
  contempt: false
  soft_labels: true

model:
  widths: [48, 96, 192, 352]  # the most that fits 5 MB, in half precision
  balance: 0.75  # half a percent of FER+ is disgust; users' pictures are not drawn from it
  label_smoothing: 0.0  # the votes smooth them
  lr: 0.015
  muon:
    lr: 0.1
  growth: [0.67, 0.67, 0.83, 1.0]
  augment:  # wide, as a detector's boxes vary
    rotate: 15.0
    scale: 0.15
    shift: 0.08
    erase: 0.25
    blur: 0.03  # small faces and video are softer than FER-2013
    light: 0.4
  test_crop: 1.0

trainer:
  max_epochs: 40
  check_val_every_n_epoch: 4
