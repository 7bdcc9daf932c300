# @package data
split: random  # on SFEW also clip or film
split_seed: 0
validation: false  # in cross-validation, take a validation fold out of the training folds
