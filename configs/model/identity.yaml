_target_: imputebench.models.identity.Identity
