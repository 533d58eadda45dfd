# @package _global_
# Song's architectures, losses and hyperparameters, from preset/song2020_<model>.yaml.
# Add budget=thesis for the thesis's numbers of epochs.
score_train: true
