"""The optical markers among a recording's signals, as positions in millimetres."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from imputebench.core.arrays import Floats, Indices, Mask
from imputebench.core.recording import Recording
from imputebench.core.signals import Signal
from imputebench.core.units import MILLIMETRES

FEWEST_MARKERS = 3  # fewer have no shape, and are filled as any other signals
FEWEST_IN_A_BODY = 4
USUAL_MARKER_RATE = 100.0  # Hz, for a recording that states none
_WIDEST_SPACING = {"m": 1, "cm": 20}  # from a marker to its nearest, which is 2 to 20 cm in nearly all marker sets


def is_marker(signal: Signal) -> bool:
    return signal.kind == "position" and len(signal.columns) == 3 and not signal.derived


def marker_signals(recording: Recording) -> list[int]:
    """The numbers of the signals that are filled as markers."""
    numbers = [number for number, signal in enumerate(recording.signals) if is_marker(signal)]
    return numbers if len(numbers) >= FEWEST_MARKERS and not recording.skeleton else []


def bodies(recording: Recording) -> list[list[int]]:
    """The `marker_signals` of each person or prop that labels such as `Anna:LHEE` name. The rest count as one."""
    numbers = marker_signals(recording)
    owners = [recording.signals[number].sensor.rpartition(":")[0] for number in numbers]
    sizes, found = Counter(owners), dict[str, list[int]]()
    for number, owner in zip(numbers, owners, strict=True):
        found.setdefault(owner if sizes[owner] >= FEWEST_IN_A_BODY else "", []).append(number)
    return list(found.values())


@dataclass(frozen=True, eq=False)
class Markers:
    """`positions` [frames, markers, 3] are in mm, and NaN throughout where any axis is lost.

    They are the recording's `columns` [markers, 3] times `scale`.
    """

    positions: Floats
    columns: Indices
    scale: float
    rate: float

    @classmethod
    def of(cls, recording: Recording, signals: Sequence[int]) -> "Markers":
        columns = np.array([recording.signals[number].columns for number in signals], np.intp)
        positions = np.take(recording.values, columns, axis=1).astype(float, copy=False)
        positions[np.isnan(positions).any(axis=2)] = np.nan
        scale = MILLIMETRES[unit_of_markers(recording)]
        positions *= scale
        return cls(positions, columns, scale, recording.rate or USUAL_MARKER_RATE)

    @property
    def seen(self) -> Mask:
        return ~np.isnan(self.positions[..., 0])


def unit_of_markers(recording: Recording) -> str:
    """As it is stated; or else as the spacing of the markers suggests."""
    signals = [signal for signal in recording.signals if is_marker(signal)]
    if not signals or signals[0].unit in MILLIMETRES:
        return signals[0].unit if signals else "mm"
    sample = recording.values[:: max(1, len(recording) // 2000), [signal.columns for signal in signals]]
    fullest = sample[np.isnan(sample).sum(axis=(1, 2)).argmin()]
    distances = np.linalg.norm(fullest[:, None] - fullest, axis=2)
    nearest = np.min(distances, axis=1, where=distances > 0, initial=np.inf)
    spacing = np.median(nearest[np.isfinite(nearest)]) if np.isfinite(nearest).any() else np.inf
    return next((unit for unit, widest in _WIDEST_SPACING.items() if spacing < widest), "mm")
