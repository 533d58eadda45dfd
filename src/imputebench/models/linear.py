"""A straight line across each gap; the nearest value at the recording's ends."""

import numpy as np

from imputebench.models.channelwise import Channelwise
from imputebench.recording import Floats, Indices


class Linear(Channelwise):
    def fill(self, frames: Indices, values: Floats, hidden: Indices) -> Floats:
        return np.interp(hidden, frames, values)
