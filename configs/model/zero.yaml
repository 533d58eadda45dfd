_target_: imputebench.models.zero.Zero
