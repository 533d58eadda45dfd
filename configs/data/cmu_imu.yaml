# Five virtual lower-body accelerometers at 240 Hz, on the CMU walks.
name: cmu_imu
path: data/cmu
validation: ["02"]
test: ["08"]
cutoff: 20.0  # Hz, of the filter on positions before they are differentiated
