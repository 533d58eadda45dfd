# Five virtual lower-body accelerometers at 240 Hz, on Edinburgh locomotion; for `evaluate` only.
name: edinburgh_imu
path: data/edinburgh
activity: walk  # or jog, run, all and the others of data=edinburgh
cutoff: 20.0  # Hz, of the filter on positions before they are differentiated
