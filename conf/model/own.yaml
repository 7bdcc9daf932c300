# @package _global_
# A plain recipe for your own subclass of ImageClassifier, as in model=own model._target_=my_net.MyNet.
defaults:
  - /shared/image

model:
  name: own
  _target_: ???

trainer:
  max_epochs: 20
