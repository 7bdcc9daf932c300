# @package _global_
# The recipe of a network that is given to `fer.train` as a class.
defaults:
  - /shared/image

model:
  name: ???
  _target_: ???

trainer:
  max_epochs: 20
