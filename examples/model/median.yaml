_target_: median.Median
frames: 121
