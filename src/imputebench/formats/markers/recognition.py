"""What a table's own numbers show about markers: which columns are markers, and when each body is in view."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from imputebench.core.arrays import Floats
from imputebench.core.errors import listed
from imputebench.core.markers import FEWEST_IN_A_BODY, bodies, is_marker, unit_of_markers
from imputebench.core.recording import Recording
from imputebench.core.signals import UNNAMED, Signal
from imputebench.core.units import MILLIMETRES
from imputebench.formats.columns import unit_of, without_unit
from imputebench.formats.markers.labels import are_markers
from imputebench.motion.rigid_bodies import distances_from

SAMPLE_FRAMES = 200
STEADY = 0.05  # the most that the distance between two markers on a segment varies, as a share of itself
MOVING = 0.25  # and as a share of their movement, since sensors at rest keep their distance too
RIGID_SHARE = 0.7  # of the points, which must have such a neighbour


def with_markers(signals: list[Signal], channels: Sequence[str], values: Floats) -> list[Signal]:
    """Columns such as `LHEE_x`, `_y` and `_z` become positions, if they move as points on rigid bodies do."""
    points = _triples(signals, channels)
    if len(points) < FEWEST_IN_A_BODY or any(map(is_marker, signals)):
        return signals
    positions = values[:, list(points.values())]
    positions[~positions.any(axis=2)] = np.nan
    counts = np.count_nonzero(~np.isnan(positions[..., 0]), axis=1)
    frames = np.flatnonzero(counts >= counts.max() / 2)
    if not _moves_rigidly(positions[frames[:: max(1, len(frames) // SAMPLE_FRAMES)]]):
        return signals
    taken = {column for columns in points.values() for column in columns}
    found = [signal for signal in signals if not taken.intersection(signal.columns)]
    for (name, columns), is_labelled in zip(points.items(), are_markers(list(points)), strict=True):
        if is_labelled:
            found.append(Signal(name, "position", unit_of(channels[columns[0]]).lower(), columns, "position"))
    return sorted(found, key=lambda signal: min(signal.columns))


def _triples(signals: Sequence[Signal], channels: Sequence[str]) -> dict[str, tuple[int, ...]]:
    """By name, the x, y and z columns of what might be points."""
    if len(channels) % 3 == 0 and all(re.fullmatch(r"column \d+", channel) for channel in channels):
        return {f"marker {first // 3}": (first, first + 1, first + 2) for first in range(0, len(channels), 3)}
    points: dict[str, tuple[int, ...]] = {}
    for signal in signals:
        name = re.sub(r"[\W_]*x$|^x[\W_]+", "", without_unit(channels[signal.columns[0]]), flags=re.I)
        # An initial, as in `M1_x`, is no proof of a magnetometer.
        is_unnamed = signal.quantity == UNNAMED or re.fullmatch(r"[a-z][\W_]*\d+", name, re.I)
        if len(signal.columns) == 3 and is_unnamed and (not signal.unit or signal.unit.lower() in MILLIMETRES):
            points[name if name not in points else f"{name} {len(points)}"] = signal.columns
    return points


def _moves_rigidly(positions: Floats) -> bool:
    seen = np.flatnonzero(np.count_nonzero(~np.isnan(positions).any(axis=2), axis=0) > 1)
    rigid = 0
    for marker in seen[:: 1 + len(seen) // 64].tolist():
        distances, spreads = distances_from(positions, marker)
        movement = np.sqrt(np.nanvar(positions[:, marker], axis=0).sum())
        rigid += bool(np.any(spreads < np.minimum(STEADY * distances, MOVING * movement)))
    return rigid >= max(RIGID_SHARE * len(seen[:: 1 + len(seen) // 64]), FEWEST_IN_A_BODY)


def while_in_view(recording: Recording) -> tuple[Recording, list[str]]:
    """Each body's markers run from the first frame that shows any of them to the last. With notes for the user."""
    signals, absences, notes = list(recording.signals), list[str](), list[str]()
    for body in bodies(recording):
        shown = np.flatnonzero(~np.isnan(recording.values[:, [signals[i].columns[0] for i in body]]).all(axis=1))
        if len(shown) and (shown[0] > 0 or shown[-1] < len(recording) - 1):
            for number in body:
                signals[number] = replace(signals[number], start=int(shown[0]), stop=int(shown[-1]) + 1)
            owner = signals[body[0]].sensor.rpartition(":")[0] or "the body"
            absences.append(f"{owner} from frame {shown[0]} to {shown[-1]}")
        if signals[body[0]].unit not in MILLIMETRES and not notes:
            notes.append(f"The markers' unit is not stated, and is taken to be {unit_of_markers(recording)}.")
    if absences:
        notes.append(f"Frames before a body enters or after it leaves are no gaps. In view: {listed(absences, 4)}.")
    return replace(recording, signals=tuple(signals)), notes
