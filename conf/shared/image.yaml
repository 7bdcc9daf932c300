# @package model
defaults:
  - gradient

input_size: 48  # null: the data's own size
batch_size: 64
least_batches: 1  # in an epoch; a small data set gets smaller batches
least_samples: 0  # in an epoch; a small data set is passed over up to four times
growth: [1.0]  # shares of input_size, each for an equal part of the epochs
muon:  # with optimizer=muon, for the convolutions
  lr: 0.01
  momentum: 0.9
  normalise: false
augment:
  flip: false
  rotate: 0.0  # degrees
  scale: 0.0
  shift: 0.0
  stretch: null
  shear: null
  erase: 0.0
  blur: 0.0
  light: 0.0
  mixup: 0.0
test_flip: false
test_crop: 1.0  # below 1, also average over two corner crops of this share of a side
teacher_share: null  # with teacher=, the share of each target that comes from it; by default 0.5
