seed: 0
fold: null
data_dir: data
output_dir: outputs
init_from: null
data:
  split: random
  split_seed: 0
  validation: false
  name: synthetic
  _target_: fer.data.synthetic.Synthetic
  count: 140
trainer:
  accelerator: auto
  devices: 1
  num_nodes: 1
  precision: 32
  max_epochs: 4
  check_val_every_n_epoch: 4
model:
  optimizer: muon
  lr: 0.015
  weight_decay: 0.0
  schedule: linear
  warmup: 0.05
  patience: 5
  label_smoothing: 0.1
  balance: 0.0
  input_size: 48
  batch_size: 256
  least_batches: 16
  least_samples: 0
  growth:
  - 0.67
  - 0.67
  - 0.83
  - 1.0
  muon:
    lr: 0.1
    momentum: 0.7
    normalise: true
  augment:
    flip: true
    rotate: 10.0
    scale: 0.1
    shift: 0.06
    erase: 0.0
    blur: 0.0
    light: 0.0
    mixup: 0.0
  test_flip: true
  test_crop: 0.92
  name: fast_cnn
  _target_: fer.models.fast_cnn.FastCNN
  widths:
  - 8
  - 8
