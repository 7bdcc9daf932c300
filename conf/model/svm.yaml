# @package _global_
defaults:
  - override /data: sfew_pca

model:
  name: svm
  _target_: fer.models.svm.SVM
  c: 1.0  # the cost of a row inside the margin
  gamma: scale  # the RBF kernel's: a number, or scikit-learn's rule

trainer:
  accelerator: cpu  # fitted by scikit-learn, in float64
  precision: 32
