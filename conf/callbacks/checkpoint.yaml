# @package _global_
callbacks:
  checkpoint:
    _target_: pytorch_lightning.callbacks.ModelCheckpoint
    dirpath: checkpoints  # in the run folder
    filename: epoch{epoch}
    auto_insert_metric_name: false
    monitor: val_loss
    mode: min
    save_top_k: 3

# It needs a score after every epoch, and in cross-validation a fold that is not the test fold.
trainer:
  check_val_every_n_epoch: 1
data:
  validation: true
