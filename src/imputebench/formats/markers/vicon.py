"""Vicon Nexus's CSV: tables such as Devices and Trajectories, each with its rate under its title."""

import re
from collections.abc import Sequence
from pathlib import Path

from imputebench.core.arrays import Floats
from imputebench.core.signals import Signal
from imputebench.formats.markers.points import PointFormat
from imputebench.formats.text.layout import Layout, find_row, head_cells, spread_groups, stated_rate, with_units


class Vicon(PointFormat):
    name, title = "vicon", "Vicon CSV"
    signature = r'^"?Frame"?[,;\t] *"?Sub Frame'
    ragged = True

    def recognises(self, path: Path, head: str) -> bool:
        """Not a table that was cut down to its names and rows."""
        return super().recognises(path, head) and not head.lstrip('"').lower().startswith("frame")

    def signals(self, path: Path, layout: Layout, channels: list[str], values: Floats) -> list[Signal]:
        """Model outputs are never filled: they should be computed again from the filled markers."""
        if re.search(r"^\W*Model Outputs", layout.preamble, re.I | re.M):
            return []
        return super().signals(path, layout, channels, values)

    def layout(self, path: Path, lines: Sequence[str]) -> Layout:
        dialect, head = head_cells(lines)
        row = find_row(path, head, "Frame")
        names = head[row]
        groups = spread_groups((head[row - 1] + [""] * len(names))[: len(names)])
        subjects = {group.partition(":")[0] for group in groups if ":" in group}
        if len(subjects) == 1:
            groups = [group.rpartition(":")[2] for group in groups]
        names = [f"{group} {name}".strip() if name else "" for group, name in zip(groups, names, strict=True)]
        has_units = not head[row + 1][0]
        rate = stated_rate(f"rate {head[row - 2][0]}") if row >= 2 else None
        if has_units:
            return Layout.of(lines, dialect, with_units(names, head[row + 1]), row + 2, rate)
        return Layout.of(lines, dialect, names, row + 1, rate)
