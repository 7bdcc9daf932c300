# @package _global_
# Runs a sweep's jobs side by side. joblib shares the cores out among them.
defaults:
  - override /hydra/launcher: joblib

hydra:
  launcher:
    n_jobs: -1  # one for each core
    batch_size: 1
