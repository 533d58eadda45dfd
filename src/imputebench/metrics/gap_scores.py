"""Scores of filled gaps, over hidden cells only."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from imputebench.core.arrays import Indices, Mask, spans
from imputebench.core.errors import InputError, ModelError
from imputebench.core.recording import Recording, Restoration
from imputebench.core.signals import Signal
from imputebench.metrics.base import hidden_cells
from imputebench.metrics.dtw import dtw
from imputebench.metrics.quantities import scored_signal

# DTW grows with a gap's length and costs its square, so a longer gap is scored in pieces of this many frames.
LONGEST_GAP = 64


def score_gaps(
    truths: Sequence[Recording], corrupted: Sequence[Recording], restorations: Sequence[Restoration]
) -> tuple[dict[str, float], pd.DataFrame]:
    """The overall scores, and a row for each gap. MSE is pooled over cells; DTW is a mean over gaps.

    They cover the signals of one quantity and unit, which `scored_signal` chooses.
    """
    scored = scored_signal(truths)
    cases = zip(truths, corrupted, restorations, strict=True)
    tables = [table for case in cases for table in _gap_tables(*case, scored)]
    if not tables:
        raise InputError("The mask hid nothing, so there is nothing to score. Use recordings longer than its window.")
    gaps = pd.concat(tables, ignore_index=True)
    pooled = {name: float(np.average(gaps[name], weights=gaps.cells)) for name in ("mse", "mae", "coverage", "width")
              if name in gaps}  # fmt: skip
    return {"dtw": float(gaps.dtw.mean()), "rmse": pooled["mse"] ** 0.5, **pooled}, gaps


def hidden_share(truths: Sequence[Recording], corrupted: Sequence[Recording]) -> float:
    hidden = sum(hidden_cells(*pair).sum() for pair in zip(truths, corrupted, strict=True))
    return float(hidden / sum(truth.observed.sum() for truth in truths))


def _gap_tables(
    truth: Recording, corrupted: Recording, restoration: Restoration, scored: Signal
) -> Iterator[pd.DataFrame]:
    hidden = hidden_cells(truth, corrupted)
    if restoration.values.shape != hidden.shape or not np.isfinite(restoration.values[hidden]).all():
        raise ModelError(f"The model left NaN or the wrong shape in {truth.name}, which cannot be scored.")
    actual, filled = np.where(hidden, truth.values, 0), np.where(hidden, restoration.values, 0)
    per_cell = {"mse": (filled - actual) ** 2, "mae": np.abs(filled - actual)}
    if restoration.lower is not None and restoration.upper is not None:
        per_cell["coverage"] = hidden & (restoration.lower <= actual) & (actual <= restoration.upper)
        per_cell["width"] = np.where(hidden, restoration.upper - restoration.lower, 0)
    for signal in truth.signals:
        columns = signal.columns
        starts, lengths = _pieces(np.any(hidden[:, columns], axis=1))
        if not len(starts) or (signal.quantity, signal.unit) != (scored.quantity, scored.unit):
            continue
        scores = {name: np.empty(len(starts)) for name in ("cells", "dtw", *per_cell)}
        for length in np.unique(lengths):
            rows = lengths == length
            cells = (starts[rows, None, None] + np.arange(length)[:, None], np.array(columns))
            scores["cells"][rows] = hidden[cells].sum(axis=(1, 2))
            scores["dtw"][rows] = dtw(actual[cells], filled[cells])
            for name, values in per_cell.items():
                scores[name][rows] = values[cells].sum(axis=(1, 2)) / scores["cells"][rows]
        where = {"recording": truth.name, "subject": truth.subject, "sensor": signal.sensor}
        yield pd.DataFrame(where | {"start": starts, "frames": lengths} | scores).astype({"cells": int})


def _pieces(hidden: Mask) -> tuple[Indices, Indices]:
    pieces = [
        (start, min(LONGEST_GAP, stop - start))
        for first, stop in spans(hidden).tolist()
        for start in range(first, stop, LONGEST_GAP)
    ]
    starts, lengths = np.array(pieces, dtype=np.intp).reshape(-1, 2).T
    return starts, lengths
