# @package _global_
# PyPOTS's BRITS with every help, tuned on HuGaDB's validation subjects. It also trains on each gappy test recording.
defaults:
  - override /model: pypots
  - _self_

model:
  name: BRITS
  remounting: 0.2
  window: 16
  batch_size: 64
  learning_rate: 0.02
  steps: ${budgeted:30,1100,1100}
  adapt_steps: ${budgeted:5,170,170}
