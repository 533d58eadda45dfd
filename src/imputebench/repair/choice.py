"""From the replay's errors to a decision on each gap: whether to fill it, how, and how wrong that will be."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from imputebench.formats.trial import Trial
from imputebench.repair.encoding import error_unit
from imputebench.repair.methods import ADAPTIVE, SPLINE, Method

FEWEST_COPIES = 3
PRIOR_COPIES = 3  # the weight that the other sensors' errors have in one sensor's estimate
UNEXPLAINED = 0.3  # a gap over the limit is filled if the replay's squared error is within this share of the movement
SHORT = 8  # frames that the spline takes when there is no evidence


def decide(
    trial: Trial,
    gaps: pd.DataFrame,
    copies: pd.DataFrame,
    methods: Sequence[Method],
    named: bool,
    limit: int,
    strict: bool,
) -> pd.DataFrame:
    """`gaps`, with `fill`, `method`, the expected `rmse`, the spline's, and the `margin` that holds 90% of errors.

    The errors are NaN where they cannot be estimated. With `strict`, nothing over `limit` is filled.
    """
    evidence = _evidence(trial, copies, gaps)
    rows = []
    for (signal, size), longest in gaps.groupby(["signal", "size"])["length"].max().items():
        known = evidence.get((signal, size), {})
        forced = methods[min(1, len(methods) - 1)]
        if named and forced.covers(trial, signal):
            name = forced.name
        elif SPLINE in known and ADAPTIVE in known:
            name = min((SPLINE, ADAPTIVE), key=lambda method: known[method][0])
        else:
            name = SPLINE if longest <= SHORT else ADAPTIVE
        _, rmse, margin, unexplained = known.get(name, (np.nan,) * 4)
        rows.append((signal, size, name, rmse, margin, unexplained, known.get(SPLINE, (np.nan,) * 2)[1]))
    columns = ["signal", "size", "method", "rmse", "margin", "unexplained", "spline_rmse"]
    plan = gaps.merge(
        pd.DataFrame(rows, columns=columns).astype(dict.fromkeys(columns[3:], float)), how="left", on=columns[:2]
    )

    # Signals that were lost together are filled together or not at all.
    together = plan["unexplained"].fillna(np.inf).groupby([plan["start"], plan["stop"]]).transform("median")
    plan["fill"] = (plan["length"] <= limit) | ((together <= UNEXPLAINED) & ~plan["edge"] & (not strict))
    return plan


Verdict = tuple[float, float, float, float]


def _evidence(trial: Trial, copies: pd.DataFrame, gaps: pd.DataFrame) -> dict[tuple[int, int], dict[str, Verdict]]:
    """By signal, size and method: a score to rank by, the RMSE, the 90% margin, and the share left unexplained."""
    kinds = pd.Series([f"{signal.quantity} {error_unit(signal)}" for signal in trial.signals])
    scales = {
        i: 1.0 if trial.signals[i].is_rotation else float(np.sqrt(np.nanvar(trial.read(i), axis=0).mean())) or 1.0
        for i in gaps["signal"].unique().tolist()
    }
    evidence: dict[tuple[int, int], dict[str, Verdict]] = {}
    for (kind, size, method), alike in copies.groupby([copies["signal"].map(kinds), "size", "method"]):
        faithful = alike["faithful"].sum() >= FEWEST_COPIES
        alike = alike[alike["faithful"]] if faithful else alike
        if len(alike) < FEWEST_COPIES:
            continue
        scale = alike["signal"].map(scales).to_numpy()
        relative = [errors / own for errors, own in zip(alike["errors"], scale, strict=True)]
        pooled = np.concatenate(relative)
        squares, cells = np.array([(e @ e, len(e)) for e in relative]).T
        mean = squares.sum() / cells.sum()
        width = np.quantile(pooled, 0.9) / np.sqrt(mean) if mean else 0.0
        for signal in (i for i in scales if kinds[i] == kind):
            own, prior = (alike["signal"] == signal).to_numpy(), PRIOR_COPIES * cells.mean()
            rmse = scales[signal] * np.sqrt((squares[own].sum() + prior * mean) / (cells[own].sum() + prior))
            spread = alike["spread"][own].mean() if own.sum() >= FEWEST_COPIES else np.nan
            verdict = (rmse, rmse, width * rmse, rmse**2 / spread if spread else np.nan)
            evidence.setdefault((signal, size), {})[method] = verdict if faithful else (rmse, np.nan, np.nan, np.nan)
    return evidence
