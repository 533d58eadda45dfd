# Runs name their own folders and keep their own logs, so Hydra's are switched off.
defaults:
  - _self_
  - override hydra/job_logging: none
  - override hydra/hydra_logging: none

started: 0  # set by the command: nanoseconds, which tell one sweep from another

hydra:
  output_subdir: null
  run:
    dir: .
  sweep:
    dir: ${out}/.sweeps/${started}
    subdir: ${hydra.job.num}
  job:
    chdir: false
