# A trial of the pipeline: about 30 seconds on two cores.
name: quick
