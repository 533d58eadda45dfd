# @package _global_
# Section 4.2.1: a deep network against the shallow one. The thesis does not describe it; this has three hidden layers.
defaults:
  - delacruz2020
  - _self_

model:
  hidden_layers: 3
