method: weighted
epochs: 50
steps_per_epoch: 10
lr: 0.3
seed: 0
