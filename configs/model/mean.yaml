_target_: imputebench.models.mean.Mean
