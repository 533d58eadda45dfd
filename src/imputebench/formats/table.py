"""The rows on one clock of one file, laid out in time as a recording."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from imputebench.core.arrays import Floats, Indices, Mask
from imputebench.core.errors import listed
from imputebench.core.markers import is_marker
from imputebench.core.recording import Recording
from imputebench.core.signals import Signal
from imputebench.formats.clocks.clock import Clock
from imputebench.formats.clocks.evidence import is_regular
from imputebench.formats.clocks.timeline import Timeline
from imputebench.formats.clocks.witnesses import RATE_TOLERANCE
from imputebench.formats.markers.recognition import while_in_view
from imputebench.formats.placeholders import find_zeros

MAX_VALUE = 1e30  # larger numbers are placeholders or damage, and their squares would overflow


@dataclass(frozen=True, eq=False)
class Patch:
    """`values` for the cells (`frames`, `columns`) of one table, sorted by frame.

    With `empty_rows`, every lost frame gets a row. With `flag_column`, a last column is 1 in the rows that are patched.
    """

    frames: Indices
    columns: Indices
    values: Floats
    empty_rows: bool = False
    flag_column: bool = False

    def output_rows(self, timeline: Timeline) -> tuple[Indices, Indices]:
        """For each row of the patched table: the row that it was (-1 if it is added), and its frame."""
        return timeline.output_rows(np.arange(len(timeline)) if self.empty_rows else self.frames)

    def at(self, frame: int) -> dict[int, float]:
        """The values of one frame, by column."""
        cells = self._cells.get(frame)
        if cells is None:
            return {}
        return dict(zip(self.columns[cells].tolist(), self.values[cells].tolist(), strict=True))

    @cached_property
    def _cells(self) -> dict[int, slice]:
        frames, first, count = np.unique(self.frames, return_index=True, return_counts=True)
        return dict(zip(frames.tolist(), map(slice, first.tolist(), (first + count).tolist()), strict=True))


@dataclass(frozen=True)
class Anchor:
    """Where a table's frame 0 lies on a clock that other tables share, and the ticks from frame to frame."""

    origin: float
    step: float
    modulus: float

    @classmethod
    def of(cls, timeline: Timeline, clock: Clock) -> "Anchor | None":
        frames, ticks = timeline.readings(clock)
        unbroken = frames < min(timeline.breaks, default=len(timeline))
        frames, ticks = frames[unbroken], ticks[unbroken]
        if len(frames) < 2 or ticks[-1] <= ticks[0]:
            return None
        step = (ticks[-1] - ticks[0]) / (frames[-1] - frames[0])
        return cls(ticks[0] - frames[0] * step, step, clock.modulus or 2**32)

    def frames_after(self, other: "Anchor") -> int:
        modulus = min(self.modulus, other.modulus)
        return round(((self.origin - other.origin + modulus / 2) % modulus - modulus / 2) / other.step)


@dataclass(eq=False)
class Table:
    """Channels of the `recording` that belong to no signal are never filled.

    `placeholders` are the numbers that the file has in place of measurements. In the recording they are NaN.
    """

    recording: Recording
    timeline: Timeline
    placeholders: Patch
    anchor: Anchor | None
    notes: list[str]

    @classmethod
    def from_rows(
        cls,
        channels: Sequence[str],
        rows: Floats,
        signals: Sequence[Signal],
        timeline: Timeline,
        sentinels: Mask | None = None,
    ) -> "Table":
        """From [rows, channels], setting aside what only looks like data."""
        false = np.zeros(rows.shape, bool) if sentinels is None else sentinels.copy()
        signals, notes = _live_signals(channels, rows, signals, timeline)
        if false.any():
            found = listed([f"{value:g}" for value in np.unique(rows[false])], 3)
            notes.append(f"{found} is a placeholder and no measurement, so its {false.sum():,} cells are gaps.")
        zeros = find_zeros(np.where(false, np.nan, rows) if false.any() else rows, channels, signals)
        for number, signal in enumerate(signals):
            if zeros[0, signal.columns[0]] and not zeros[1:2, signal.columns[0]].any() and not is_marker(signal):
                signals[number] = replace(signal, start=1)
        if any(signal.start for signal in signals):
            notes.append("The zeros in the first row are taken as no data, and kept as they are.")
        if zeros[1:].any():
            where = listed([signal.sensor for signal in signals if zeros[1:, signal.columns[0]].any()], 4)
            notes.append(f"Exact zeros, far from the signal's other values, are gaps in: {where}.")
        false |= zeros
        at, columns = np.nonzero(false)
        order = np.argsort(timeline.frames[at], kind="stable")
        placeholders = Patch(timeline.frames[at][order], columns[order], rows[false][order])
        values = timeline.spread(np.where(false, np.nan, rows) if len(at) else rows)
        recording = Recording.from_signals(values, channels, signals, rate=timeline.rate, breaks=timeline.breaks)
        recording, view_notes = while_in_view(recording)
        return cls(recording, timeline, placeholders, None, [*timeline.notes, *notes, *view_notes])

    def offset_from(self, other: "Table") -> int | None:
        """The frames by which it begins after `other`; None unless they run on one clock for some of the same time."""
        if not self.anchor or not other.anchor:
            return None
        rate, other_rate = self.timeline.rate, other.timeline.rate
        ratios = self.anchor.step / other.anchor.step, rate / other_rate if rate and other_rate else 1
        offset = self.anchor.frames_after(other.anchor)
        overlap = -len(self.recording) < offset < len(other.recording)
        return offset if overlap and all(abs(ratio - 1) <= RATE_TOLERANCE for ratio in ratios) else None


def _live_signals(
    channels: Sequence[str], rows: Floats, signals: Sequence[Signal], timeline: Timeline
) -> tuple[list[Signal], list[str]]:
    """Without the columns that are empty, zero throughout or sampled more slowly than the rows; and notes on those."""
    live, idle, slow = [], [], []
    for signal in signals:
        seen = ~np.isnan(rows[:, signal.columns])
        kept = tuple(np.compress(seen.any(axis=0), signal.columns).tolist())
        if not kept:
            continue
        name = channels[kept[0]] if len(kept) == 1 or signal.sensor == "sensor" else signal.sensor
        if not np.any(rows[:, signal.columns], where=seen):
            idle.append(name)
        elif len(signals) > 1 and _is_slower(
            np.bincount(timeline.frames, seen.any(axis=1))[np.unique(timeline.frames)]
        ):
            slow.append(name)
        elif kept == signal.columns:
            live.append(signal)
        else:
            live.append(replace(signal, columns=kept, kind="vector" if signal.is_rotation else signal.kind))
    notes = [f"Zero throughout, so taken as no data: {listed(idle)}."] if idle else []
    if slow:
        notes.append(f"Sampled more slowly than the rows, and kept as it is: {listed(slow)}.")
    return live, notes


def _is_slower(readings: np.ndarray) -> bool:
    """Whether the `readings` in each row that the file has come singly, or to a quick and steady rhythm."""
    skipped = np.diff(np.flatnonzero(readings)) - 1
    if len(skipped) < 3:
        return len(readings) >= 50 and bool(skipped.all())
    rhythmic = np.quantile(skipped, 0.95) <= 2 and np.mean(skipped > 0) >= 0.2 and is_regular(skipped)
    return bool(np.mean(skipped > 0) >= 0.9 or rhythmic)
