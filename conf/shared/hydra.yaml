# @package _global_
# Jobs make their own folders, so Hydra writes only a sweep's record, and logs nothing.
defaults:
  - override /hydra/hydra_logging: disabled
  - override /hydra/job_logging: none

hydra:
  output_subdir: null
  run:
    dir: .
  sweep:
    dir: ${output_dir}/sweeps/${now:%Y%m%d-%H%M%S-%f}
    subdir: .
