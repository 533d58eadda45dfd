# @package _global_
# Section 5.2: joints placed relative to the body, against joints relative to their parents.
defaults:
  - delacruz2020
  - _self_

model:
  placement: absolute
