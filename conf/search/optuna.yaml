# @package _global_
# Searches the ranges that are given as overrides, as in 'model.lr=tag(log,interval(1e-4,1e-1))'.
defaults:
  - override /hydra/sweeper: optuna

hydra:
  sweeper:
    direction: maximize
    n_trials: 20
    n_jobs: 2  # trials that are proposed at once
    sampler:
      seed: 0
