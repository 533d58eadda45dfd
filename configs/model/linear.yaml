_target_: imputebench.models.linear.Linear
