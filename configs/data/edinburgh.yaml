# Edinburgh locomotion, for `evaluate` only: its clips name no subjects.
name: edinburgh
path: data/edinburgh
activity: all  # or walk, jog, run, walk_sidestep, jog_sidestep, run_sidestep, transitions
