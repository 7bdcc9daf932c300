# @package _global_
defaults:
  - /shared/transfer

model:
  name: resnet50_imagenet
  _target_: fer.models.resnet50.ResNet50ImageNet
