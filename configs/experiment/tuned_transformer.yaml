# @package _global_
# PyPOTS's Transformer with every help, tuned on HuGaDB's validation subjects. It also trains on each gappy test recording.
defaults:
  - override /model: pypots
  - _self_

model:
  name: Transformer
  remounting: 0.2
  window: 32
  batch_size: 16
  learning_rate: 0.005
  steps: ${budgeted:30,8000,8000}
  adapt_steps: ${budgeted:5,1200,1200}
  settings: {d_model: 64, d_k: 16, d_v: 16, d_ffn: 128}
