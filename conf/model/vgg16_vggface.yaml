# @package _global_
defaults:
  - /shared/transfer

model:
  name: vgg16_vggface
  _target_: fer.models.vgg16.VGG16VGGFace
  weights: null  # default: weights/vgg_face_dag.pth under data_dir
