# @package _global_
model:
  history: 500
  match_window: 1
  signed: false
  refit_after: 0
