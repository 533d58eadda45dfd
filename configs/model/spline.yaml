_target_: imputebench.models.spline.Spline
kind: natural  # or pchip, which never overshoots
