# @package _global_
# Most of the accuracy of experiment=best, in under half of its time.
defaults:
  - best
  - _self_

model:
  input_size: 112
  growth: [0.57, 0.71, 0.86, 1.0]
  augment:
    rotate: 12.0
    scale: 0.12
    shift: 0.07
    erase: 0.25
    light: 0.0
    mixup: 0.0

trainer:
  max_epochs: 16
  check_val_every_n_epoch: 4
