# @package _global_
defaults:
  - /shared/folds
  - _self_

data:
  name: folder
  _target_: fer.data.own.datamodule.OwnPictures
  path: null  # class folders, a table of paths and labels, parquet files, or a Roboflow export
  pictures: auto  # cuts out each face, but keeps tiny and published crops; photos cuts all; crops cuts none
  size: null  # 112, or the crops' own size if that is smaller
  level: true  # turn each face that is cut out until its eyes are level
  people: null  # a pattern for names that hold the person, such as PERSON_*; none recognises nobody
  encoding: null  # of a text table that is not UTF-8, such as cp1252
