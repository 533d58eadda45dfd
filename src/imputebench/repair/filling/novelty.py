"""How unlike the rest of a recording a gap's surroundings are, as in a turn, a start or a stop.

A fill borrows from similar moments, so it errs more where there are few. Each moment is described by the signals'
course and their level and liveliness over a second; its novelty is the distance to the moments most like it.
"""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from scipy.ndimage import uniform_filter1d

from imputebench.core.arrays import Floats, Indices, Mask, interpolate_linearly, lacking, squared_distances
from imputebench.core.recording import Recording
from imputebench.core.signals import Signal
from imputebench.motion import rotations
from imputebench.motion.encoding import to_steps
from imputebench.repair.filling.errors import Copies, GapFrames
from imputebench.repair.filling.gaps import default_limit

MOMENTS_A_SECOND = 8
MOST_REFERENCES, FEWEST_REFERENCES = 600, 40
NEAREST = 0.05  # the share of the other moments that count as the most alike
UNUSUAL, SHORTEST_UNUSUAL = 1.4, 0.05  # the novelty and the seconds from which a gap is flagged


def unusual(gaps: pd.DataFrame, rate: float | None) -> pd.Series:
    return (gaps["novelty"] >= UNUSUAL) & (gaps["lost"] >= SHORTEST_UNUSUAL * default_limit(rate))


class Novelty:
    """`versions` has each signal's levels, as they are and in each round of the replay. Some are `filled`."""

    def __init__(
        self, recording: Recording, versions: Mapping[int, Sequence[Floats]], filled: Mapping[int, Sequence[Floats]]
    ) -> None:
        self.second = default_limit(recording.rate)
        self.stride = max(1, self.second // MOMENTS_A_SECOND)
        self.sensors = np.empty(0, str)
        parts, self.intact = [], dict[str, Mask]()
        for number, own in versions.items():
            signal = recording.signals[number]
            seen = ~lacking(own[0])[:: self.stride]
            self.intact[signal.sensor] = self.intact.get(signal.sensor, seen) & seen
            described = np.stack([self._describe(signal, one) for one in filled.get(number, own)])
            typical = np.median(described[0], axis=0)
            spread = np.abs(described[0] - typical).mean(axis=0)
            scale = spread + 0.1 * spread.mean() if spread.max() > 1e-9 * np.abs(described).max() else np.inf
            parts.append(((described - typical) / scale).astype(np.float32))
            self.sensors = np.append(self.sensors, [signal.sensor] * described.shape[2])
        self.moments = np.concatenate(parts, axis=2)  # [versions, moments, features]
        self._by_sensor: dict[str, Floats] = {}

    def _describe(self, signal: Signal, levels: Floats) -> Floats:
        values = interpolate_linearly(levels)
        if signal.drifts:
            values = np.nan_to_num(to_steps(signal, rotations.normalise(values) if signal.is_rotation else values))
        values = values - values.mean(axis=0)
        course, level, power = (
            uniform_filter1d(own, size, axis=0)[:: self.stride]
            for own, size in ((values, self.stride), (values, self.second), (values**2, self.second))
        )
        return np.hstack([course, level, np.sqrt(np.maximum(power - level**2, 0))])

    def _references(self, sensor: str) -> Indices:
        """A sample of the moments at which a sensor was observed. A fill is no evidence that a movement is common."""
        intact = np.flatnonzero(self.intact.get(sensor, ()))
        return intact[:: 1 + len(intact) // MOST_REFERENCES]

    def _profile(self, sensor: str) -> Floats:
        """[versions, moments], 1 as a rule. The sensor's own features count as much as all the features together."""
        if sensor not in self._by_sensor:
            own = self.sensors == sensor
            weights = np.sqrt(1 / len(own) + own / max(own.sum(), 1)).astype(np.float32)
            places = self._references(sensor)
            references = self.moments[0, places] * weights
            too_near = np.abs(np.arange(self.moments.shape[1])[:, None] - places) * self.stride < self.second
            nearest, profile = max(3, int(NEAREST * len(references))), []
            for moments in self.moments:
                squares = squared_distances(moments * weights, references)
                squares[too_near] = np.inf
                profile.append(np.partition(squares, nearest, axis=1)[:, :nearest].mean(axis=1))
            distances = np.sqrt(profile)
            self._by_sensor[sensor] = (distances + 1e-6) / (np.median(distances[0, places]) + 1e-6)
        return self._by_sensor[sensor]

    def of(self, real: GapFrames, copies: Copies) -> tuple[Floats, Floats]:
        """For each of a signal's real frames, and then for each of its copies', the mean novelty of its gap."""
        if len(self._references(copies.signal.sensor)) < FEWEST_REFERENCES:
            return np.ones(len(real.frames)), np.ones(len(copies.sizes))
        means = []
        for profile, gaps in zip(self._profile(copies.signal.sensor), (real, *copies.rounds), strict=True):
            means.append(self._means(profile, gaps.runs)[gaps.owners])
        return means[0], np.concatenate([np.empty(0), *means[1:]])

    def _means(self, profile: Floats, runs: Indices) -> Floats:
        first, last = (runs // self.stride + [-1, 2]).clip(0, len(profile)).T
        running = np.append(0, np.cumsum(profile))
        return (running[last] - running[first]) / (last - first)
