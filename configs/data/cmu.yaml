# CMU motion capture, on the 21 joints of de la Cruz (2020). Subjects not named here are for training.
name: cmu
path: data/cmu
validation: ["07"]
test: ["02", "08"]
