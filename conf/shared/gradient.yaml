# @package model
optimizer: adam  # or sgd, or for image models muon
lr: 0.001
momentum: null  # with optimizer=sgd; by default 0.9
weight_decay: 0.0
schedule: constant  # or linear, cosine, plateau
warmup: 0.05  # the share of a linear or cosine schedule that rises
patience: 5  # the epochs without a lower loss after which a plateau halves the rate
label_smoothing: 0.0
class_weights: null  # balanced, a list, or by name as in {happy:0.5}
focal_gamma: null  # above 0, the focal loss
balance: 0.0  # 1 answers as if all classes were equally common
