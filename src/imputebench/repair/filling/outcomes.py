"""What is known of a signal's gaps once they are filled: their cells, intervals and expected errors."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from imputebench.core.arrays import Floats, lacking
from imputebench.core.signals import Signal
from imputebench.repair.filling.errors import Copies, GapFrames, rms
from imputebench.repair.filling.gaps import frames_of
from imputebench.repair.filling.methods import PLAIN
from imputebench.repair.filling.novelty import Novelty

OPEN_END = 2  # times the error of a gap that is closed at both ends
SETTLING = 6  # times the bound on 90% of an orientation's errors, at which the others are cut off
NOVELTY_POWER = 1.2  # by which errors grow with a gap's novelty
LEAST_FACTOR, MOST_FACTOR = 0.1, 6  # by which a gap may be easier or harder than its copies
CELL = np.dtype(
    [("gap", np.int32), ("column", np.int32), ("frame", np.int32), ("value", float), ("lower", float), ("upper", float)]
)
# The errors are in the signal's `error_unit`, and NaN where they cannot be estimated. `novelty` is how many times as
# unlike the intact data a gap is as usual, and `drift` the degrees by which a gyroscope's integral is off after it.
OUTCOME = {
    "method": "",
    "rmse": np.nan,
    "margin": np.nan,
    "unexplained": np.nan,
    "novelty": np.nan,
    "drift": np.nan,
    "peak": np.nan,  # of a marker, in mm: the expected RMSE at the least certain frame
    **{f"{name}_rmse": np.nan for name in PLAIN},
}


def assess(
    copies: Copies, gaps: pd.DataFrame, filled: Sequence[Floats], plain_errors: Mapping[str, Floats], novelty: Novelty
) -> tuple[pd.DataFrame, Floats]:
    """The gaps' `OUTCOME` but for the method, and [frames of the gaps, axes] half-widths. `filled` is by version."""
    frames, owners = frames_of(gaps)
    real = GapFrames.of(lacking(copies.truth), frames)
    errors, spreads = copies.errors(filled), copies.spreads()
    if copies.signal.is_rotation and len(errors):  # a copy may lie where the sensor's filter was still settling
        errors = np.minimum(errors, SETTLING * np.quantile(errors, 0.9))
        plain_errors = {name: np.minimum(own, SETTLING * np.quantile(own, 0.9)) for name, own in plain_errors.items()}
    real_novelty, copies_novelty = novelty.of(real, copies)
    real_difficulty = real.paces(filled[0]) * real_novelty**NOVELTY_POWER
    difficulty = copies.paces(filled) * copies_novelty**NOVELTY_POWER
    openness = np.where(gaps["edge"], OPEN_END, 1)[owners]

    widths = np.empty((len(frames), errors.shape[1]))
    by_frame = {key: np.full(len(frames), np.nan) for key in OUTCOME if key != "method"} | {"novelty": real_novelty}
    for size in np.unique(real.sizes).tolist():
        (alike, faithful), at = copies.alike(size), real.sizes == size
        usual = rms(difficulty[alike]) if alike.any() else 1
        factors = np.clip(real_difficulty[at] / usual, LEAST_FACTOR, MOST_FACTOR)
        usual_errors = errors[alike] / np.clip(difficulty[alike] / usual, LEAST_FACTOR, MOST_FACTOR)[:, None]
        widths[at] = copies.half_widths(size, usual_errors, real.depths[at], factors) * openness[at, None]
        if faithful:
            for key, own in {"rmse": errors, **{f"{name}_rmse": plain_errors[name] for name in PLAIN}}.items():
                by_frame[key][at] = rms(own[alike]) * factors * openness[at]
            # The squared error, as a share of the movement within a copy.
            by_frame["unexplained"][at] = rms(errors[alike]) ** 2 / max(float(spreads[alike].mean()), 1e-300)
    first = np.searchsorted(owners, np.arange(len(gaps)))
    outcomes = pd.DataFrame({key: own[first] for key, own in by_frame.items()}, gaps.index)
    if copies.signal.is_rotation:
        outcomes["margin"] = np.bincount(owners, widths[:, 0]) / gaps["length"].to_numpy()
    return outcomes, widths


def cells_of(
    signal: Signal, gaps: pd.DataFrame, start: int, values: Floats, lost: np.ndarray, widths: Floats
) -> np.ndarray:
    """The `CELL`s of the gaps, from the filled `values` of a block that begins at frame `start`."""
    frames, owners = frames_of(gaps)
    at, axes = np.nonzero(gaps["axes"].to_numpy()[owners, None] >> np.arange(len(signal.columns)) & lost[frames])
    cells = np.empty(len(at), CELL)
    cells["gap"], cells["column"] = gaps.index[owners[at]], np.take(signal.columns, axes)
    cells["frame"], cells["value"] = frames[at] + start, values[frames[at], axes]
    half = np.nan if signal.is_rotation else widths[at, axes]
    cells["lower"], cells["upper"] = cells["value"] - half, cells["value"] + half
    return cells
