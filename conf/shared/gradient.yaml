# @package model
optimizer: adam
lr: 0.001
weight_decay: 0.0
schedule: constant  # or linear, or plateau
warmup: 0.05  # the share of a linear schedule that rises
patience: 5  # the epochs without a lower loss after which a plateau halves the rate
label_smoothing: 0.0
balance: 0.0  # 1 answers as if all classes were equally common
