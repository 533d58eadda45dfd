"""Filling a recording's optical markers, one body at a time, with the marker imputer."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from imputebench.core.arrays import Floats, Indices, spans
from imputebench.core.markers import Markers, bodies, marker_signals, unit_of_markers
from imputebench.core.recording import Recording
from imputebench.core.units import MILLIMETRES
from imputebench.models.markers.base import gaps_of
from imputebench.models.markers.imputer import impute
from imputebench.models.markers.splines import GapCopies
from imputebench.models.replay import NORMAL_HALF_WIDTH
from imputebench.repair.filling.gaps import frames_of
from imputebench.repair.filling.methods import MARKER_IMPUTER, PLAIN
from imputebench.repair.filling.outcomes import CELL, OUTCOME
from imputebench.repair.progress import progress_bar

VOUCHED_ERROR = 15.0  # mm; the largest expected RMSE of a coordinate with which a gap is filled unasked
VOUCHED_PEAK = 30.0  # mm; likewise at its least certain frame, such as the open end of a gap
_ERRORS = ["rmse", "margin", *(f"{name}_rmse" for name in PLAIN)]


def fill_markers(recording: Recording, gaps: pd.DataFrame, progress: bool) -> Iterator[tuple[pd.DataFrame, np.ndarray]]:
    """For each body: the `OUTCOME` of those of its `gaps` that have a fill, and their `CELL`s."""
    for body in bodies(recording):
        own = gaps[gaps["signal"].isin(body)]
        if own.empty:
            continue
        markers = Markers.of(recording, body)
        filled, variances = _impute_in_view(recording, recording.signals[body[0]].frames, markers, progress)
        numbers = np.searchsorted(body, own["signal"])
        frames, owners = frames_of(own)
        filled, variances = (values[frames, numbers[owners]] for values in (filled, variances))

        outcomes = pd.DataFrame(OUTCOME | {"method": MARKER_IMPUTER}, own.index)
        outcomes["rmse"] = np.sqrt(np.bincount(owners, variances.mean(axis=1)) / own["length"]) / markers.scale
        outcomes["peak"] = np.sqrt(pd.Series(variances.mean(axis=1)).groupby(owners).max().to_numpy())
        runs = [spans(seen) for seen in markers.seen.T]
        means = np.nansum(markers.positions, axis=0) / np.maximum(markers.seen.sum(axis=0), 1)[:, None]
        outcomes[[f"{name}_rmse" for name in PLAIN]] = [
            _plain_errors(markers.positions[:, marker], runs[marker], means[marker], start, stop, edge) / markers.scale
            for marker, start, stop, edge in zip(numbers, own["start"], own["stop"], own["edge"], strict=True)
        ]
        has_fill = outcomes["rmse"].notna().to_numpy()

        at, axes = np.nonzero((own["axes"].to_numpy()[owners, None] >> np.arange(3) & 1) * has_fill[owners, None])
        cells = np.empty(len(at), CELL)
        cells["gap"], cells["frame"] = own.index[owners[at]], frames[at]
        cells["column"], cells["value"] = markers.columns[numbers[owners[at]], axes], filled[at, axes] / markers.scale
        half_widths = NORMAL_HALF_WIDTH * np.sqrt(variances[at, axes]) / markers.scale
        cells["lower"], cells["upper"] = cells["value"] - half_widths, cells["value"] + half_widths
        yield outcomes[has_fill], cells


def _impute_in_view(recording: Recording, in_view: slice, markers: Markers, progress: bool) -> tuple[Floats, Floats]:
    """Each unbroken stretch is filled on its own, since no motion carries on across a pause."""
    first, last, _ = in_view.indices(len(recording))
    stretches = [
        slice(*ends) for ends in pairwise([first, *(at for at in recording.breaks if first < at < last), last])
    ]
    filled, variances = np.full((2, *markers.positions.shape), np.nan)
    count = sum(len(list(gaps_of(markers.positions[frames]))) for frames in stretches)
    # The matrices are so small that a second thread only waits.
    with progress_bar("Filling", count, progress) as bar, threadpool_limits(1):
        for frames in stretches:
            filled[frames], variances[frames] = impute(markers.positions[frames], markers.rate, bar.update)
    return filled, variances


def _plain_errors(path: Floats, runs: Indices, mean: Floats, start: int, stop: int, edge: bool) -> Floats:
    """The RMSE of each `PLAIN` method on copies of a gap. At an `edge` of the trial they can only hold a value."""
    copies = GapCopies.near(path, runs, range(start, stop))
    if copies is None:
        return np.full(len(PLAIN), np.nan)
    before, after = copies.paths[copies.side - 1], copies.paths[-copies.side]
    fills = {
        "linear": before if edge else np.linspace(before, after, len(copies.hidden) + 2)[1:-1],
        "spline": before if edge else copies.spline(),
        "mean": mean,
    }
    return np.sqrt([copies.squared_error(fills[name]) for name in PLAIN])


def millimetres(recording: Recording, gaps: pd.DataFrame) -> Floats:
    """For each gap, the factor from its signal's unit to that of its errors: to mm for a marker, and else 1."""
    return np.where(gaps["signal"].isin(marker_signals(recording)), MILLIMETRES[unit_of_markers(recording)], 1)


def errors_in_millimetres(recording: Recording, gaps: pd.DataFrame) -> pd.DataFrame:
    return gaps.assign(**{name: gaps[name] * millimetres(recording, gaps) for name in _ERRORS})
