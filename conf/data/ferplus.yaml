# @package _global_
defaults:
  - /shared/folds
  - _self_

data:
  name: ferplus
  _target_: fer.data.ferplus.FerPlus
  path: null  # default: fer2013/fer2013.csv under data_dir, with fer2013new.csv beside it
  contempt: true  # false leaves FER-2013's seven classes
  soft_labels: false  # train on the shares of the votes; scores always use the majority
  encoding: null  # of a text table that is not UTF-8, such as cp1252
