# Built in: simulated people who walk, at 240 Hz. Gap models get five accelerometers, noise models 21 joints.
name: simulated_walk
gait: walk
subjects: 8
trials: 2
seconds: 20.0
seed: 0
validation: null
test: null
