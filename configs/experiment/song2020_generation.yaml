# @package _global_
# Song's section 5.3.2: MisGAN generates windows of 45 frames and their masks, for 250 epochs at budget=thesis.
defaults:
  - /preset/song2020_misgan@_global_
  - _self_
  - override /model: misgan

mask_len: 8
mask:
  window: 45
model:
  window: 45
  critic_window: 45
  stride: 45
  epochs: 250
