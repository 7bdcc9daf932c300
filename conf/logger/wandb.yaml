# Needs `pip install wandb`. It sends scores and settings to that service, and no picture.
wandb:
  _target_: pytorch_lightning.loggers.WandbLogger
  save_dir: .  # the run folder
  project: ferlab
  offline: false
