"""The one data type."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Literal

import numpy as np
from numpy.typing import NDArray

from imputebench.errors import InputError, listed

if TYPE_CHECKING:
    from imputebench.motion.skeleton import Skeleton

Floats = NDArray[np.floating]
Mask = NDArray[np.bool_]
Indices = NDArray[np.intp]
Task = Literal["gaps", "noise"]


@dataclass(frozen=True, eq=False)
class Recording:
    """`values` is [frames, channels] in physical units, NaN where missing.

    `groups` maps each sensor or joint to its columns. With a skeleton, the columns are the skeleton's BVH
    channels, and rotations are Euler angles in degrees. `name` seeds the recording's corruption.
    """

    values: Floats
    channels: tuple[str, ...]
    groups: Mapping[str, tuple[int, ...]]
    name: str = "recording"
    subject: str = ""
    rate: float | None = None
    skeleton: Skeleton | None = None

    def __post_init__(self) -> None:
        if self.values.ndim != 2 or self.values.shape[1] != len(self.channels):
            raise InputError(
                f"{self.name}: values of shape {self.values.shape} do not fit {len(self.channels)} channels. "
                "Give an array of [frames, channels]."
            )

    @classmethod
    def from_sensors(
        cls,
        values: Floats,
        sensors: Sequence[str],
        *,
        name: str = "recording",
        subject: str = "",
        rate: float | None = None,
    ) -> Recording:
        """A recording of three-axis sensors, from [frames, 3 * sensors]; channels are `<sensor>_x` and so on."""
        channels = tuple(f"{sensor}_{axis}" for sensor in sensors for axis in "xyz")
        groups = {sensor: (3 * i, 3 * i + 1, 3 * i + 2) for i, sensor in enumerate(sensors)}
        return cls(np.asarray(values, dtype=float), channels, groups, name, subject, rate)

    def __len__(self) -> int:
        return len(self.values)

    @property
    def observed(self) -> Mask:
        return ~np.isnan(self.values)

    def with_values(self, values: Floats) -> Recording:
        return replace(self, values=values)

    def columns(self, channels: Sequence[str]) -> list[int]:
        """Where the named channels are in this recording."""
        absent = [channel for channel in channels if channel not in self.channels]
        if absent:
            raise InputError(
                f"{self.name} lacks the channels {listed(absent)}; it has {listed(self.channels)}. "
                "Use data with the sensors that the model was trained on, or train on this data."
            )
        return [self.channels.index(channel) for channel in channels]


@dataclass(frozen=True, eq=False)
class Restoration:
    """A model's answer: `values` [frames, channels], a 90% interval if it has one, and notes for the user."""

    values: Floats
    lower: Floats | None = None
    upper: Floats | None = None
    notes: tuple[str, ...] = ()


def spans(flags: Mask) -> Indices:
    """[n, 2] start and stop of each run of True in `flags` [frames]."""
    return np.flatnonzero(np.diff(flags, prepend=False, append=False)).reshape(-1, 2)
