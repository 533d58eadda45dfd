"""A cubic spline across a marker's gap, and what it misses on copies of that gap in the observed path."""

from dataclasses import dataclass

import numpy as np
from scipy.interpolate import CubicSpline

from imputebench.core.arrays import Floats, Indices

COPIES = 12  # on each side of the gap
SPLINE_FRAMES = 8  # on each side of a gap; those further off hardly move a cubic spline


@dataclass(frozen=True, eq=False)
class GapCopies:
    """Observed `paths` [frames, copies, 3] near a gap. All but `side` frames at each end play the gap."""

    paths: Floats
    side: int

    @classmethod
    def near(cls, path: Floats, runs: Indices, gap: range) -> "GapCopies | None":
        """In the nearest of the observed `runs` that can hold one. If none can, the copies are shorter than the gap."""
        longest = int(np.diff(runs).max(initial=0))
        if longest < 3:
            return None
        side = min(SPLINE_FRAMES, max(1, longest // 8))
        width = min(len(gap) + 2 * side, longest)
        roomy = runs[np.diff(runs)[:, 0] >= width]
        around = gap.start + max(width // 2, 1) * np.arange(-COPIES, COPIES + 1)[:, None]
        nearest = roomy[np.argsort(np.abs(roomy - gap.start).min(axis=1))[:2]]
        firsts = np.unique(around.clip(nearest[:, 0], nearest[:, 1] - width))
        return cls(path[np.arange(width)[:, None] + firsts], side)

    @property
    def hidden(self) -> Floats:
        return self.paths[self.side : -self.side]

    def spline(self) -> Floats:
        frames = np.arange(len(self.paths))
        gap = range(self.side, len(frames) - self.side)
        return spline_across(self.paths, np.delete(frames, gap), gap)

    def squared_error(self, fill: Floats) -> float:
        return float(np.mean((fill - self.hidden) ** 2))


def spline_across(path: Floats, seen: Indices, gap: range) -> Floats:
    """`seen` are the observed frames of `path`, in order. Some lie on each side of the gap."""
    middle = int(np.searchsorted(seen, gap.start))
    knots = seen[max(middle - SPLINE_FRAMES, 0) : middle + SPLINE_FRAMES]
    return CubicSpline(knots, path[knots], bc_type="natural")(gap)
