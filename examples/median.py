"""A model from outside the package: each gap gets the median of the observed frames around it."""

from dataclasses import dataclass

import pandas as pd

from imputebench import Model, Recording, Restoration


@dataclass
class Median(Model):
    frames: int = 121

    def restore(self, recording: Recording) -> Restoration:
        table = pd.DataFrame(recording.values)
        medians = table.rolling(self.frames, center=True, min_periods=1).median()
        return Restoration(table.fillna(medians).fillna(0).to_numpy())
