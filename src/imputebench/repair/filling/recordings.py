"""Fill the gaps of a recording, each with the method that did best on copies of it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from imputebench.core.arrays import Floats
from imputebench.core.errors import InputError, listed
from imputebench.core.markers import marker_signals
from imputebench.core.recording import Recording
from imputebench.formats.table import Patch
from imputebench.formats.trial import Part
from imputebench.formats.xsens.summed_rows import find_summed_rows
from imputebench.models.base import Model
from imputebench.repair.diagnosis.suspects import Suspect, Suspicions, find_suspects
from imputebench.repair.filling.blocks import BlockFiller
from imputebench.repair.filling.gaps import default_limit, find_gaps, plan_blocks
from imputebench.repair.filling.limits import fill_limits, within_range
from imputebench.repair.filling.markers import errors_in_millimetres, fill_markers, millimetres
from imputebench.repair.filling.methods import methods_for
from imputebench.repair.filling.novelty import unusual
from imputebench.repair.filling.outcomes import CELL, OUTCOME
from imputebench.repair.filling.statuses import (
    FILLED,
    OUT_OF_RANGE,
    UNSURE,
    beyond_the_file,
    marker_statuses,
    sensor_statuses,
)
from imputebench.repair.progress import progress_bar
from imputebench.repair.wildcards import matching

LONGEST_REPLAY = 10  # times the limit


@dataclass(frozen=True)
class FillOptions:
    """`model` is a method's name, a trained run or a model. `max_gap`, in frames, overrules the limit and the replay.

    With `fill_suspect`, suspect values are gaps too, and a clipped one is filled beyond the end of the range. A
    trained run is loaded onto the `device`. The signals with a column named in `keep` are never filled.
    """

    model: str | Path | Model | None = None
    max_gap: int | None = None
    fill_suspect: bool = False
    keep: Sequence[str] = ()
    device: str = "auto"
    progress: bool = False

    def __post_init__(self) -> None:
        if isinstance(self.keep, str):
            object.__setattr__(self, "keep", (self.keep,))
        if self.max_gap is not None and (self.max_gap < 0 or self.max_gap % 1):
            raise InputError(f"--max-gap {self.max_gap} cannot be. Give the longest gap to fill, in frames.")

    def limit(self, rate: float | None) -> int:
        return default_limit(rate) if self.max_gap is None else self.max_gap


@dataclass(frozen=True, eq=False)
class Filling:
    """`gaps` has a row for each gap of each signal, with its `status`, its `OUTCOME` and whether it is `unusual`.

    `cells` has the `gap`, `column`, `frame`, `value`, `lower` and `upper` of everything that was filled.
    """

    recording: Recording
    suspects: Suspicions
    gaps: pd.DataFrame
    cells: np.ndarray
    limit: int
    notes: list[str]

    @property
    def filled_gaps(self) -> pd.DataFrame:
        return self.gaps[self.gaps["status"] == FILLED]

    def error_unit(self, signal: int) -> str:
        """That of its errors in `gaps`. A marker's are in mm, whatever the unit of its positions."""
        return "mm" if signal in self._markers else self.recording.signals[signal].error_unit

    @cached_property
    def _markers(self) -> set[int]:
        return set(marker_signals(self.recording))

    def values(self, field: str = "value", frames: slice = slice(None)) -> Floats:
        """The recording's values, with each filled cell's `value`, `lower` or `upper`."""
        values, (start, stop, _) = self.recording.values[frames].copy(), frames.indices(len(self.recording))
        cells = self.cells[(self.cells["frame"] >= start) & (self.cells["frame"] < stop)]
        values[cells["frame"] - start, cells["column"]] = cells[field]
        return values

    def patch(self, part: Part, field: str = "value") -> Patch:
        """The cells of one of the tables that the recording was joined from."""
        cells = self.cells[(self.cells["column"] >= part.column) & (self.cells["column"] < part.columns.stop)]
        cells = cells[np.argsort(cells["frame"], kind="stable")]
        return Patch(cells["frame"] - part.start, cells["column"] - part.column, cells[field])


def kept_signals(recording: Recording, patterns: Sequence[str]) -> list[int]:
    """Those with a column whose name matches a pattern."""
    kept = {name for pattern in patterns for name in matching(recording.channels, pattern)}
    return [
        number
        for number, signal in enumerate(recording.signals)
        if any(recording.channels[column] in kept for column in signal.columns)
    ]


def check_kept(recordings: Sequence[Recording], patterns: Sequence[str]) -> None:
    """A misspelt name must not let its column be filled."""
    for pattern in patterns:
        if not any(kept_signals(one, [pattern]) for one in recordings):
            channels = [channel for one in recordings for channel in one.channels]
            raise InputError(f"{recordings[0].name} has no channel {pattern} to keep. It has {listed(channels)}.")


def fill_recording(recording: Recording, options: FillOptions) -> Filling:
    (methods, named), limit = methods_for(recording, options.model, options.device), options.limit(recording.rate)
    summed = find_summed_rows(recording)
    suspects = find_suspects(recording.without(summed))
    believed = recording.without(summed | (suspects > Suspect.CLIPPED))
    gappy = believed.without(suspects > 0) if options.fill_suspect else believed
    gaps = find_gaps(recording.without(suspects > 0) if options.fill_suspect else recording, summed)
    gaps = gaps[~gaps["signal"].isin(kept_signals(recording, options.keep))].reset_index(drop=True)
    longest = limit * LONGEST_REPLAY if options.max_gap is None else limit
    of_markers = gaps["signal"].isin([] if named else marker_signals(recording))
    blocks = plan_blocks(recording, gaps[(gaps["lost"] <= longest) & ~gaps["broken"] & ~of_markers])

    signals = {i: recording.signals[i] for i in gaps["signal"][~of_markers].unique().tolist()}
    limits = {
        i: fill_limits(signal, believed.values[:, signal.columns], options.fill_suspect)
        for i, signal in signals.items()
    }
    filler = BlockFiller(gappy, recording, methods, named, limits)
    outcomes, parts = [pd.DataFrame(OUTCOME, index=[])], [np.empty(0, CELL)]
    with progress_bar("Filling", len(blocks), options.progress) as bar:
        for block in blocks:
            for outcome, cells in filler.fill(block):
                outcomes.append(outcome)
                parts.append(cells)
            bar.update()
    for outcome, cells in fill_markers(gappy, gaps[of_markers & ~gaps["broken"]], options.progress):
        outcomes.append(outcome)
        parts.append(cells)
    gaps, cells = errors_in_millimetres(recording, gaps.join(pd.concat(outcomes))), np.concatenate(parts)
    gaps["status"] = np.where(of_markers, marker_statuses(gaps, options.max_gap), sensor_statuses(gaps, limit, longest))
    gaps.loc[beyond_the_file(recording, gaps, cells), "status"] = OUT_OF_RANGE
    cells = within_range(believed, suspects, cells[(gaps["status"] == FILLED).to_numpy()[cells["gap"]]])
    margins = pd.Series((cells["upper"] - cells["lower"]) / 2).groupby(cells["gap"]).mean()
    gaps["margin"] = gaps["margin"].fillna(margins.reindex(gaps.index) * millimetres(recording, gaps))
    gaps.loc[~gaps["status"].isin([FILLED, UNSURE]), list(OUTCOME)] = list(OUTCOME.values())
    gaps["unusual"] = unusual(gaps, recording.rate)
    used = [method for method in methods if method.name in set(gaps["method"])]
    notes = [f"{method.name}: {note}." for method in used for note in sorted(method.notes)]
    return Filling(recording, suspects, gaps, cells, limit, notes)
