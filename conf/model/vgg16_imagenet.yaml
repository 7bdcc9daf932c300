# @package _global_
defaults:
  - /shared/transfer

model:
  name: vgg16_imagenet
  _target_: fer.models.vgg16.VGG16ImageNet
