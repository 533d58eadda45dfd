"""What the exports of marker systems share: three columns for each named point."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import compress
from pathlib import Path

from imputebench.core.arrays import Floats
from imputebench.core.errors import InputError
from imputebench.core.signals import Signal
from imputebench.core.units import MILLIMETRES
from imputebench.formats.clocks.clock import Timing
from imputebench.formats.columns import find_signals, rotation_kind, unit_of, without_unit
from imputebench.formats.decoding import decode
from imputebench.formats.format import SensorFile
from imputebench.formats.markers.labels import are_markers
from imputebench.formats.text.format import TextFormat
from imputebench.formats.text.layout import Layout

_HEAD = 4096  # bytes
SOLVED = " solved"  # in a name: the position of a body or bone that the system fitted to its markers


class PointFormat(TextFormat):
    def read(self, path: Path, timing: Timing, first_of: Sequence[str] = ()) -> SensorFile:
        """The header's count of frames shows how much a file has lost at its end."""
        file = super().read(path, timing, first_of)
        with path.open("rb") as content:
            head = decode(content.read(_HEAD), path, errors="replace")[0]
        stated, frames = self.row_count and re.search(self.row_count, head, re.I), len(file.tables[0].recording)
        if stated and frames < int(stated[1]):
            shortfall = f"holds {frames:,} of the {int(stated[1]):,} frames that its header states"
            if file.cut_off:
                raise InputError(f"{path} is cut off: it {shortfall}. Copy or export it again.")
            file.notes.append(f"The file {shortfall}.")
        return file

    def signals(self, path: Path, layout: Layout, channels: list[str], values: Floats) -> list[Signal]:
        return _point_signals(channels, values)


def point_names(markers: Sequence[str], unit: str) -> list[str]:
    return [f"{marker} {axis}" + (f" ({unit})" if unit else "") for marker in markers for axis in "XYZ"]


def _point_signals(channels: list[str], values: Floats) -> list[Signal]:
    """A position for each run of `<marker> X`, `Y` and `Z`, unless it is unlabelled or a model's output.

    Other columns go by name.
    """
    points: dict[tuple[str, int], list[int]] = {}
    others, seen = [], Counter[str]()
    for column, channel in enumerate(channels):
        if named := re.fullmatch(r"(.+) [XYZW]", without_unit(channel), re.I):
            points.setdefault((named[1], seen[channel]), []).append(column)
            seen[channel] += 1
        else:
            others.append(column)
    signals = []
    labelled = are_markers([marker for marker, _ in points])
    for (marker, repeat), columns in compress(points.items(), labelled):
        sensor, unit = f"{marker} {repeat + 1}" if repeat else marker, unit_of(channels[columns[0]])
        if kind := rotation_kind(values[:, columns], 0.05):
            signals.append(Signal(sensor.removesuffix(" rotation"), "orientation", "", tuple(columns), kind))
        elif (not unit or unit.lower() in MILLIMETRES) and not sensor.endswith(" rotation"):
            owner, is_solved = sensor.replace(SOLVED, ""), SOLVED in sensor
            signals.append(Signal(owner, "position", unit.lower(), tuple(columns), "position", derived=is_solved))
        else:
            others += columns
    others.sort()
    for signal in find_signals([channels[column] for column in others], values[:, others]):
        signals.append(replace(signal, columns=tuple(others[column] for column in signal.columns)))
    return sorted(signals, key=lambda signal: min(signal.columns))
