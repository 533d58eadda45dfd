# @package _global_
model:
  history: 500
  match_window: 50
  rule: change
  refit_after: 0
