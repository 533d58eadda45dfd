"""Values that are present but not believable. They are reported and kept, unless the user has them filled."""

from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from imputebench.core.arrays import Floats, Mask, run_lengths, spans
from imputebench.core.markers import is_marker
from imputebench.core.recording import Recording
from imputebench.core.signals import Signal
from imputebench.core.units import MILLIMETRES
from imputebench.formats.placeholders import is_full_scale
from imputebench.repair.diagnosis.markers import misplaced_markers

Suspicions = NDArray[np.int8]
FEWEST_FRAMES = 50
LEAST_CONFIDENCE = 0.5
SHORTEST_HOLD = 5  # frames
MARKER_JUMP = 2  # mm, that a marker moves at least when a hold ends
FAR = 3  # times the range of a channel's other values


class Suspect(IntEnum):
    """A clipped value is the sensor's true reading, so fills learn from it. They learn from none of the others."""

    CLIPPED = 1
    HELD = 2
    OUTLIER = 3
    UNCERTAIN = 4
    GHOST = 5
    SWAPPED = 6

    @property
    def description(self) -> str:
        return {
            Suspect.CLIPPED: "clipped at the end of the sensor's range",
            Suspect.HELD: "held at the last value",
            Suspect.OUTLIER: "wildly out of line",
            Suspect.UNCERTAIN: "rated unlikely by the tracker",
            Suspect.GHOST: "that jump away from the marker's neighbours",
            Suspect.SWAPPED: "under another marker's label",
        }[self]


def find_suspects(recording: Recording) -> Suspicions:
    """[frames, channels]: the `Suspect` that each cell is, or 0."""
    found = np.zeros(recording.values.shape, np.int8)
    for signal in recording.signals:
        values = recording.values[:, signal.columns]
        own = np.zeros(values.shape, np.int8)
        if not signal.derived and np.count_nonzero(~np.isnan(values[:, 0])) >= FEWEST_FRAMES:
            own[_held(values, signal)] = Suspect.HELD
            for axis in range(values.shape[1]) if signal.kind in ("vector", "position") else ():
                own[_clipped(values[:, axis], signal), axis] = Suspect.CLIPPED
                own[_outliers(values[:, axis]), axis] = Suspect.OUTLIER
        if signal.confidence is not None:
            own[recording.values[:, signal.confidence] < LEAST_CONFIDENCE] = Suspect.UNCERTAIN
        found[:, signal.columns] = np.where(np.isnan(values), 0, own)
    for columns, ghosts, swapped in misplaced_markers(recording):
        found[:, columns] = np.select(
            [swapped[..., None], ghosts[..., None]], [Suspect.SWAPPED, Suspect.GHOST], found[:, columns]
        )
    return found


def _held(values: Floats, signal: Signal) -> Mask:
    """Rows that repeat the one before on every axis, for far longer than chance makes this signal do."""
    repeats = np.append(False, (values[1:] == values[:-1]).all(axis=1)) & values.any(axis=1)
    lengths = run_lengths(repeats)
    if lengths.max() < SHORTEST_HOLD:
        return np.zeros(len(values), bool)
    moves = np.abs(np.diff(values, axis=0)).max(axis=1)
    if np.count_nonzero(moves > 0) < FEWEST_FRAMES / 2:
        return np.zeros(len(values), bool)
    # The chance that a new value is repeated once; each further repeat is taken to be as likely.
    runs = spans(repeats)
    chance = min(len(runs) / np.count_nonzero(moves > 0), 0.9)
    usual = np.median(np.diff(runs)) if chance > 0.5 else 0  # of a slow channel that is written in every row
    shortest = max(SHORTEST_HOLD, np.log(1e-3 / len(values)) / np.log(chance), 3 * usual)
    held = lengths >= shortest
    # A coarse sensor at rest repeats itself too, but then moves on by a single step of its own.
    least_jump = 2.5 * np.min(moves[moves > 0])
    if is_marker(signal) and signal.unit in MILLIMETRES:
        least_jump = max(least_jump, MARKER_JUMP / MILLIMETRES[signal.unit])
    for start, stop in spans(held):
        around = moves[[max(start - 2, 0), min(stop - 1, len(moves) - 1)]]
        held[start:stop] = bool(np.any(around > least_jump))
    return held


def _clipped(values: Floats, signal: Signal) -> Mask:
    """An extreme that is far commoner than the values next to it. Zero is a natural floor, and no clipping."""
    levels, counts = np.unique(values[~np.isnan(values)], return_counts=True)
    clipped = np.zeros(len(values), bool)
    for level, count, beside in ((levels[0], counts[0], counts[1:6]), (levels[-1], counts[-1], counts[-6:-1])):
        if len(levels) >= 20 and level and signal.kind == "vector":
            factor = 1.5 if is_full_scale(level) and abs(level) > 100 else 5
            clipped |= (values == level) & (count > factor * beside.mean())
    return clipped


def _outliers(values: Floats) -> Mask:
    """Far outside the other values, and reached and left in one step. An impact rings, or recurs with each stride."""
    levels = np.unique(values[~np.isnan(values)])
    trim = max(3, int(0.003 * len(values)))
    if len(levels) < 4 * trim:
        return np.zeros(len(values), bool)
    low, high = levels[trim], levels[-1 - trim]
    distance = np.maximum(low - values, values - high) / (high - low)
    wild, padded = distance > FAR, np.pad(distance, 1)
    runs = spans(wild)
    for start, stop in runs:
        is_brief = stop - start <= 2 or np.ptp(values[start:stop]) == 0
        wild[start:stop] = is_brief and not (padded[[start, stop + 1]] > 1).any()
    spacing = np.diff(runs[:, 0])
    recurs = len(spacing) >= 4 and np.median(np.abs(spacing - np.median(spacing))) < 0.15 * np.median(spacing)
    return wild & (not recurs)
