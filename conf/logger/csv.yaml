csv:
  _target_: pytorch_lightning.loggers.CSVLogger
  save_dir: csv  # in the run folder
  name: ""
  version: ""
