# @package _global_
model:
  architecture: song2020
  window: 64
  stride: 64
  centre_each_recording: false
  remounting: 0.0
  batch_size: 128
  steps: ${budgeted:30,800,null}
  epochs: 200
  anneal: false
  learning_rate: 0.001
  whole_window: true
  mask_layers: 1
