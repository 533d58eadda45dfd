# @package _global_
# PyPOTS's SAITS with every help, tuned on HuGaDB's validation subjects. It also trains on each gappy test recording.
defaults:
  - override /model: pypots
  - _self_

model:
  name: SAITS
  remounting: 0.2
  window: 16
  batch_size: 32
  learning_rate: 0.005
  steps: ${budgeted:30,5000,5000}
  adapt_steps: ${budgeted:5,750,750}
  settings: {d_model: 64, d_k: 16, d_v: 16, d_ffn: 128}
