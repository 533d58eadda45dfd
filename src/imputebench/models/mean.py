"""Mean imputation: the mean of the channel's observed values in the same recording."""

from imputebench.models.channelwise import Channelwise
from imputebench.recording import Floats, Indices


class Mean(Channelwise):
    def fill(self, frames: Indices, values: Floats, hidden: Indices) -> float:
        return float(values.mean())
