name: axis_angle
