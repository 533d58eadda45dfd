"""One unit for each quantity of a dataset, whatever its files use."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from imputebench.core.arrays import Floats, lacking
from imputebench.core.errors import InputError
from imputebench.core.inertial import ACCELERATIONS
from imputebench.core.recording import Recording
from imputebench.core.signals import Signal
from imputebench.core.units import (
    GRAVITY,
    METRES_A_SECOND_SQUARED,
    MILLIMETRES,
    acceleration_scale,
    angular_velocity_scale,
)

# By quantity: the unit that it is scored in, and how many of that each spelling is.
_UNITS: dict[str, tuple[str, dict[str, float]]] = {
    "position": ("mm", MILLIMETRES),
    "angle": ("deg", {"deg": 1, "rad": math.degrees(1)}),
}


def in_common_units(recordings: Sequence[Recording], given: Mapping[str, str | None], option: str) -> list[Recording]:
    """Converted from the unit that a file states, or else the one `given` for that quantity, or else from gravity.

    A quantity whose unit nothing shows keeps its numbers, and its unit stays unknown.
    `option` tells the user how to give one.
    """
    by_gravity = [_unit_by_gravity(recording) for recording in recordings]
    shown = set(by_gravity) - {None}
    usual = shown.pop() if len(shown) == 1 else None  # vigorous motion hides gravity in some files
    converted = [
        _converted(recording, {**given, "acceleration": given.get("acceleration") or own or usual}, option)
        for recording, own in zip(recordings, by_gravity, strict=True)
    ]
    units: dict[str, dict[str, str]] = defaultdict(dict)
    for recording in converted:
        for signal in recording.signals:
            seen = units[f"{signal.quantity} of {signal.sensor}"]
            seen.setdefault(signal.unit or "no stated unit", recording.name)
    for what, seen in units.items():
        if len(seen) > 1:
            (first, here), (second, there) = list(seen.items())[:2]
            raise InputError(
                f"The {what} has {first} in {here} and {second} in {there}, so they cannot be pooled. "
                f"Name the unit in each header, as in `acc_x (g)`, or give {option}."
            )
    return converted


def _converted(recording: Recording, given: Mapping[str, str | None], option: str) -> Recording:
    values, signals = recording.values.copy(), []
    for signal in recording.signals:
        quantity = "acceleration" if signal.quantity in ACCELERATIONS else signal.quantity
        unit = signal.unit or given.get(quantity) or ""
        if conversion := _conversion(quantity, str(unit)):
            unit, scale = conversion
            values[:, signal.columns] *= scale
        elif unit and not signal.unit:
            raise InputError(f"{unit} is no known unit of {quantity}. Give {option}.")
        signals.append(replace(signal, unit=unit))
    return replace(recording, values=values, signals=tuple(signals))


def _conversion(quantity: str, unit: str) -> tuple[str, float] | None:
    if quantity == "acceleration":
        scale = acceleration_scale(unit)
        return (METRES_A_SECOND_SQUARED, scale) if scale else None
    if quantity == "angular velocity":
        degrees = angular_velocity_scale(unit)
        return ("rad/s", math.radians(degrees)) if degrees else None
    common, scales = _UNITS.get(quantity, ("", {}))
    return (common, scales[unit.lower()]) if unit.lower() in scales else None


def _unit_by_gravity(recording: Recording) -> str | None:
    for signal in recording.signals:
        values = recording.values[:, signal.columns]
        if not signal.unit and has_gravity(signal, values):
            size = float(np.nanmedian(np.linalg.norm(values, axis=1)))
            for unit, scale in (("mps2", 1), ("g", GRAVITY)):
                if 0.7 < scale * size / GRAVITY < 2.5:
                    return unit
    return None


def has_gravity(signal: Signal, values: Floats) -> bool:
    """Whether an acceleration [frames, 3] points one way for most of the time."""
    whole = values[~lacking(values)]
    if signal.quantity != "acceleration" or whole.shape[1] != 3 or not len(whole):
        return False
    return bool(np.linalg.norm(whole.mean(axis=0)) > 0.6 * np.median(np.linalg.norm(whole, axis=1)))
