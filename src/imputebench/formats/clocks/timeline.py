"""The verdict on a table's rows, from all its clocks together. The burden of proof is on the loss."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from imputebench.core.arrays import Floats, Indices, Mask
from imputebench.core.errors import InputError, counted, listed
from imputebench.formats.clocks.clock import ROWS, Clock, Timing
from imputebench.formats.clocks.evidence import MAX_JUMP, Evidence
from imputebench.formats.clocks.ordering import Ordering, order_rows
from imputebench.formats.clocks.witnesses import RATE_TOLERANCE, Finding, Witnesses

MAX_ABSENT_CELLS = 50_000_000  # beyond 20 for each cell that is present
NO_CLOCK = "there is no counter or time column"
Verdict = Literal["complete", "lost", "cannot tell"]


@dataclass(frozen=True, eq=False)
class Rows:
    """A table's rows, as far as their place in time depends on them.

    `values` is [rows, channels]. `labels` [rows] differ where the other cells do, and `new_trials` [rows] is True where
    a column says that another trial begins. `where(row)` names a row in a message.
    """

    values: Floats
    clocks: Sequence[Clock]
    where: Callable[[int], str]
    labels: Indices | None = None
    new_trials: Mask | None = None


@dataclass(frozen=True, eq=False)
class Timeline:
    """`frames` holds the frame of each row, from 0. The rows that are exact `copies` of others are not written back.

    `breaks` are the frames that do not follow on from the one before. `doubts` say why loss may have gone unseen.
    """

    frames: Indices
    copies: Mask
    breaks: tuple[int, ...]
    rate: float | None
    rate_source: str
    doubts: tuple[str, ...]
    notes: tuple[str, ...]

    def __len__(self) -> int:
        return int(self.frames.max()) + 1

    @property
    def verdict(self) -> Verdict:
        if len(np.unique(self.frames)) < len(self):
            return "lost"
        return "cannot tell" if self.doubts else "complete"

    def spread(self, values: Floats) -> Floats:
        """[rows, channels] as [frames, channels], NaN where no row has a value."""
        if np.array_equal(self.frames, np.arange(len(values))):
            return values
        spread = np.full((len(self), values.shape[1]), np.nan)
        if np.bincount(self.frames).max() == 1:
            spread[self.frames] = values
        else:
            np.fmax.at(spread, self.frames, values)
        return spread

    def output_rows(self, filled: Indices) -> tuple[Indices, Indices]:
        """For each row of a copy in which the `filled` frames have values: its own row (-1 if added) and its frame."""
        kept, added = np.flatnonzero(~self.copies), np.setdiff1d(filled, self.frames)
        frames = np.concatenate([self.frames[kept], added])
        order = np.argsort(frames, kind="stable")
        return np.concatenate([kept, np.full(len(added), -1)])[order], frames[order]

    def readings(self, clock: Clock) -> tuple[Indices, Floats]:
        """The frames at which `clock` took a new reading, in order, and its ticks there."""
        seen = ~np.isnan(clock.ticks)
        frames, first = np.unique(self.frames[seen], return_index=True)
        ticks = clock.ticks[seen][first]
        moved = np.diff(ticks, prepend=np.nan) != 0
        return frames[moved], ticks[moved]


def place_rows(rows: Rows, stated_rate: float | None, timing: Timing) -> Timeline:
    """`stated_rate` is the header's, in Hz."""
    count = len(rows.values)
    labels = np.zeros(count, np.intp) if rows.labels is None else rows.labels
    pauses = np.zeros(count, bool) if rows.new_trials is None else rows.new_trials.copy()
    counter, times = _usable(rows.clocks, timing.clock)
    if counter or times:
        other_cells = np.column_stack([labels, *(clock.readings for clock in rows.clocks)]).astype(float, copy=False)
        order = order_rows((counter or times[0]).ticks, rows.values, other_cells, pauses)
        finding = Witnesses(counter, times, order.distinct, pauses[order.distinct], stated_rate, timing).weigh()
        _check_size(rows, order, finding.evidence, counter or finding.time)
    else:
        order, doubts = Ordering.as_written(count), [] if timing.clock == ROWS else [NO_CLOCK]
        finding = Finding(Evidence.none(count, *doubts), *_mean_period(rows.clocks))
    evidence, pauses, notes = finding.evidence, pauses[order.distinct], _order_notes(order) + finding.notes

    if finding.stride > 1:
        notes.append(f"The file holds one frame in every {finding.stride:g}; the others are not counted as lost.")
    rate, rate_source = _choose_rate(timing.rate, stated_rate and stated_rate / finding.stride, finding.rate, notes)
    if finding.time and not finding.time.seconds and not rate:
        notes.append(f"The unit of {finding.time.name} is not stated. Name it, as in `time (ms)`, or give --rate.")

    # Seconds without rows, across which a label changes, are a pause between two activities.
    pauses[1:] |= (np.diff(labels[order.distinct]) != 0) & _is_steady(labels) & (evidence.lost[1:] > (rate or 64))
    evidence.lost[pauses] = 0
    for flags, what in ((pauses, "Another trial begins"), (evidence.breaks, "The clock was set or restarted")):
        if flags.any():
            places = listed([rows.where(row).rpartition(", ")[2] for row in order.distinct[flags][:1000]], 3)
            notes.append(f"{what} at {places}. The rows keep their order, and nothing is added there.")
    if evidence.breaks.any():
        evidence.doubts.append("the clock does not run on unbroken")
    frames = evidence.frames
    breaks = tuple(frames[pauses | evidence.breaks].tolist())
    notes += _doubt_notes(evidence, rows.clocks)
    return Timeline(frames[order.owners], order.copies, breaks, rate, rate_source, (*evidence.doubts,), (*notes,))


def _usable(clocks: Sequence[Clock], choice: str | None) -> tuple[Clock | None, list[Clock]]:
    """The counter and the times that are evidence."""
    if choice == ROWS:
        return None, []
    if choice:
        chosen = next((clock for clock in clocks if clock.name == choice), None)
        if chosen and not chosen.counts:
            return None, [chosen]
        return chosen, []
    times = [clock for clock in clocks if not clock.counts]
    counters = [clock for clock in clocks if clock.counts and not (clock.counts_rows and times)]
    return (counters[0] if counters else None), times[:3]


def _mean_period(clocks: Sequence[Clock]) -> tuple[Clock | None, float | None]:
    """A time and its ticks for each row, for rows that the user has called consecutive."""
    for time in (clock for clock in clocks if clock.seconds and not clock.counts):
        stamped = np.flatnonzero(~np.isnan(time.ticks))
        lag = max(1, len(stamped) // 10)
        periods = (time.ticks[stamped[lag:]] - time.ticks[stamped[:-lag]]) / (stamped[lag:] - stamped[:-lag])
        if len(periods) and np.median(periods) > 0:
            return time, float(np.median(periods))
    return None, None


def _is_steady(labels: Indices) -> bool:
    return bool(np.mean(np.diff(labels) != 0) < 0.05) if len(labels) > 1 else False


def _check_size(rows: Rows, order: Ordering, evidence: Evidence, clock: Clock | None) -> None:
    if not clock:
        return
    if evidence.lost.max() > MAX_JUMP:
        raise InputError(
            f"{rows.where(order.distinct[evidence.lost.argmax()])}: {clock.name} jumps by {evidence.lost.max() + 1:,} "
            f"frames, and the limit is {MAX_JUMP:,}. Correct that value, split the file there, or give --clock rows."
        )
    absent, (present, columns) = int(evidence.lost.sum()), rows.values.shape
    if absent * columns > MAX_ABSENT_CELLS + 20 * present * columns:
        raise InputError(
            f"{rows.where(order.distinct[evidence.lost.argmax()])}: {absent:,} rows would be absent, "
            f"beside {present:,} present; the limit is {MAX_ABSENT_CELLS:,} absent cells. Split the file there."
        )


def _choose_rate(
    given: float | None, stated: float | None, measured: float | None, notes: list[str]
) -> tuple[float | None, str]:
    rate, source = measured, "timestamps" if measured else "unknown"
    if stated and measured and abs(measured / stated - 1) > RATE_TOLERANCE:
        if not given:
            notes.append(f"Conflict: the header says {stated:g} Hz, but the timestamps {measured:g} Hz, which is used.")
    elif stated:
        rate, source = stated, "header"
    if given and rate and abs(given / rate - 1) > RATE_TOLERANCE:
        notes.append(f"Conflict: --rate says {given:g} Hz, which is used, but the {source} {rate:g} Hz.")
    return (given, "--rate") if given else (rate, source)


def _order_notes(order: Ordering) -> list[str]:
    notes = []
    if order.copies.any():
        notes.append(f"Exact copies of other rows are merged with them: {counted(int(order.copies.sum()), 'row')}.")
    if (np.diff(order.distinct) < 0).any():
        notes.append("Some rows are out of order, and are put in the order of time.")
    return notes


def _doubt_notes(evidence: Evidence, clocks: Sequence[Clock]) -> list[str]:
    if not evidence.doubts:
        return []
    remedy = "--clock rows says that the rows are consecutive"
    if clocks:
        remedy += f", and --clock COLUMN that a column is to be trusted ({listed([clock.name for clock in clocks], 3)})"
    more = "more rows" if evidence.lost.any() else "rows"
    return [f"Whether {more} were lost cannot be told: {evidence.doubts[0]}. {remedy}."]
