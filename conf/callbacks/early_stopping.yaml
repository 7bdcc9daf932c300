# @package _global_
callbacks:
  early_stopping:
    _target_: pytorch_lightning.callbacks.EarlyStopping
    monitor: val_loss
    mode: min
    patience: 5
    min_delta: 0.0

# It needs a score after every epoch, and in cross-validation a fold that is not the test fold.
trainer:
  check_val_every_n_epoch: 1
data:
  validation: true
