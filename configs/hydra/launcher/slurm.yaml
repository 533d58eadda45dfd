# hydra/launcher=slurm. A job that runs out of time resumes from its checkpoint when the sweep is repeated.
defaults:
  - submitit_slurm

timeout_min: 120
cpus_per_task: 4
mem_gb: 8
array_parallelism: 32
