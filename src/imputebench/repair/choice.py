"""From the replay's errors to a decision on each gap: whether to fill it, how, and how wrong that will be."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from imputebench.formats.trial import Trial
from imputebench.repair.encoding import error_unit
from imputebench.repair.methods import ADAPTIVE, PACE_POWER, SPLINE, Method

FEWEST_COPIES = 3
PRIOR_COPIES = 3  # the weight that the other sensors' errors have in one sensor's estimate
UNEXPLAINED = 0.3  # the most squared error, as a share of the movement, with which a gap over the limit is filled
SHORT = 8  # frames that the spline takes when there is no evidence


class Verdict(NamedTuple):
    """How one method did on one signal's gaps of one size. All but the `score` that ranks it may be NaN.

    `margin` holds 90% of the errors. It and the `rmse` are for a gap of `usual_pace`.
    """

    score: float = np.nan
    rmse: float = np.nan
    margin: float = np.nan
    usual_pace: float = np.nan
    unexplained: float = np.nan


def decide(
    trial: Trial, gaps: pd.DataFrame, copies: pd.DataFrame, methods: Sequence[Method], named: str | None
) -> pd.DataFrame:
    """`gaps`, with the `method` for each, that method's `Verdict`, and the `spline_rmse`.

    `supported` says whether the replay is good enough for filling a gap over the limit.
    """
    evidence, rows = _evidence(trial, copies), []
    for (signal, size), longest in gaps.groupby(["signal", "size"])["length"].max().items():
        known = evidence.get((signal, size), {})
        if any(method.name == named and method.covers(trial, signal) for method in methods):
            name = str(named)
        elif SPLINE in known and ADAPTIVE in known:
            name = min((SPLINE, ADAPTIVE), key=lambda method: known[method].score)
        else:
            name = SPLINE if longest <= SHORT else ADAPTIVE
        rows.append((signal, size, name, *known.get(name, Verdict()), known.get(SPLINE, Verdict()).rmse))
    numbers = dict.fromkeys([*Verdict._fields, "spline_rmse"], float)
    plan = gaps.merge(pd.DataFrame(rows, columns=["signal", "size", "method", *numbers]).astype(numbers), how="left")
    # Signals that were lost together are filled together or not at all.
    together = plan["unexplained"].fillna(np.inf).groupby([plan["start"], plan["stop"]]).transform("median")
    return plan.assign(supported=(together <= UNEXPLAINED) & ~plan["edge"])


def at_own_pace(plan: pd.DataFrame, pace: pd.Series) -> pd.DataFrame:
    """The plan with each gap's errors scaled to its own pace: a heel strike is harder to fill than a stance."""
    factor = (pace.reindex(plan.index) / plan["usual_pace"]).clip(0.1, 4).fillna(1).mask(plan["edge"], 1)
    return plan.assign(**{name: plan[name] * factor for name in ("rmse", "margin", "spline_rmse")})


def _evidence(trial: Trial, copies: pd.DataFrame) -> dict[tuple[int, int], dict[str, Verdict]]:
    """By signal, size and method. The sensors of one quantity pool their copies, each in its own scale."""
    kinds = pd.Series([f"{signal.quantity} {error_unit(signal)}" for signal in trial.signals])
    evidence: dict[tuple[int, int], dict[str, Verdict]] = {}
    scales = {signal: _scale(trial, signal) for signal in kinds.index[kinds.isin(copies["signal"].map(kinds))]}
    for (kind, size, method), alike in copies.groupby([copies["signal"].map(kinds), "size", "method"]):
        faithful = alike["faithful"].sum() >= FEWEST_COPIES
        alike = alike[alike["faithful"]] if faithful else alike
        if len(alike) < FEWEST_COPIES:
            continue
        scale = alike["signal"].map(scales).to_numpy()
        cells = alike["errors"].map(len).to_numpy()
        squares = alike["errors"].map(lambda errors: np.mean(errors**2)).to_numpy() / scale**2
        paces = (alike["pace"].to_numpy() / scale**PACE_POWER) ** 2
        paced = np.concatenate(list(alike["errors"] / scale / np.sqrt(paces)))
        width = np.quantile(paced, 0.9) * np.sqrt(cells @ paces / max(cells @ squares, 1e-300))
        for signal in kinds.index[kinds == kind]:
            own = (alike["signal"] == signal).to_numpy()
            weights = cells * (own + PRIOR_COPIES / len(alike))
            rmse, pace = (np.sqrt(np.average(one, weights=weights)) for one in (squares, paces))
            rmse, pace = rmse * scales[signal], pace * scales[signal] ** PACE_POWER
            spread = alike["spread"][own].mean() if own.sum() >= FEWEST_COPIES else np.nan
            verdict = Verdict(rmse, rmse, width * rmse, pace, rmse**2 / spread if spread else np.nan)
            evidence.setdefault((signal, size), {})[method] = verdict if faithful else Verdict(rmse)
    return evidence


def _scale(trial: Trial, signal: int) -> float:
    if trial.signals[signal].is_rotation:
        return 1.0
    return float(np.sqrt(np.nanvar(trial.read(signal), axis=0).mean())) or 1.0
