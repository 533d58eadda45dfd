"""Array types, and the few operations on gaps that every layer needs."""

from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating]
Mask = NDArray[np.bool_]
Indices = NDArray[np.intp]


def spans(flags: Mask) -> Indices:
    """[n, 2] start and stop of each run of True in `flags` [frames]."""
    return np.flatnonzero(np.diff(flags, prepend=False, append=False)).reshape(-1, 2)


def run_lengths(flags: Mask) -> Indices:
    """[frames]: the length of the run of True that each frame lies in, and 0 where it is False."""
    lengths, result = np.diff(spans(flags)).ravel(), np.zeros(len(flags), np.intp)
    result[flags] = np.repeat(lengths, lengths)
    return result


def lacking(values: Floats) -> Mask:
    """[frames]: True where any of [frames, columns] is NaN."""
    return np.any(np.isnan(values), axis=1)


def interpolate_linearly(values: Floats) -> Floats:
    """[frames, ...] with NaN replaced by straight lines, held at the ends, and by 0 where nothing is observed."""
    flat = values.reshape(len(values), -1).copy()
    hidden = np.isnan(flat)
    for column in np.flatnonzero(hidden.any(axis=0)):
        lost, seen = np.flatnonzero(hidden[:, column]), np.flatnonzero(~hidden[:, column])
        flat[lost, column] = np.interp(lost, seen, flat[seen, column]) if len(seen) else 0
    return flat.reshape(values.shape)


def squared_distances(first: Floats, second: Floats) -> Floats:
    """[..., n, m] between the rows of [..., n, features] and those of [..., m, features]."""
    squares = np.square(first).sum(axis=-1)[..., None] + np.square(second).sum(axis=-1)[..., None, :]
    return np.maximum(squares - 2 * first @ second.mT, 0)


def range_ends(values: Floats) -> tuple[Floats, Floats]:
    """Each channel's limits, where its extreme value recurs as at the end of a sensor's range; else infinite."""
    limits = []
    for sign, reduce in ((-1, np.fmin.reduce), (1, np.fmax.reduce)):
        extreme = reduce(values, axis=0, initial=-sign * np.inf)
        limits.append(np.where((values == extreme).sum(axis=0) >= 3, extreme, sign * np.inf))
    return limits[0], limits[1]


def blocks(frames: int, longest: int) -> list[slice]:
    """The fewest blocks of equal length, none over `longest`, that tile a recording. They keep time linear."""
    bounds = np.linspace(0, frames, -(-frames // longest) + 1, dtype=int).tolist()
    return [slice(start, stop) for start, stop in pairwise(bounds)]
