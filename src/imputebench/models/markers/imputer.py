"""The marker imputer, which needs no training, marker set or list of segments. `docs/markers.md` has the method."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from imputebench.core.arrays import Floats, Indices, spans
from imputebench.models.markers.base import MarkerModel, gaps_of
from imputebench.models.markers.context import CLOSE_DONORS, Context, find_context
from imputebench.models.markers.estimate import estimate_gap
from imputebench.models.markers.splines import GapCopies, spline_across
from imputebench.models.replay import NORMAL_HALF_WIDTH

DONOR_ERROR = 30.0  # mm; a filled position that is expected to be further off is no donor
UNSUPPORTED = 0.2  # the growth in variance for each time that a gap is as long as all that was learned from
FEW_FRAMES = 6  # the support at which the variance is doubled
LEVERAGE = 1.2  # by which a marker's variance exceeds that of the donors which carry it
SPLINE_DOUBT = 2.0  # on a spline's squared error in the copies, which seldom hold an impact that the gap may hold
SPLINE_SECONDS = 0.1  # across a longer gap, a spline's error on the copies says too little about its error here


@dataclass
class MarkerImputer(MarkerModel):
    def fill(self, positions: Floats, rate: float) -> tuple[Floats, Floats]:
        filled, variances = impute(positions, rate)
        return filled, NORMAL_HALF_WIDTH * np.sqrt(variances)


def impute(positions: Floats, rate: float, on_gap: Callable[[], object] = lambda: None) -> tuple[Floats, Floats]:
    """`positions` [frames, markers, 3] in mm with their gaps filled, and the squared error to expect of each value.

    Both stay NaN for a marker that is seen too little to learn from. Short gaps come first, and once filled they can
    be donors to the longer ones that they overlap. A gap that they deprived of donors or frames is filled again.
    """
    filled, variances = positions.copy(), np.where(np.isnan(positions), np.nan, 0)
    known = ~np.isnan(positions[..., 0])
    seen = [np.flatnonzero(frames) for frames in known.T]
    runs = [spans(frames) for frames in known.T]

    def fill_gap(context: Context) -> None:
        frames = slice(context.gap.start, context.gap.stop)
        at = frames, context.marker
        filled[at], own = estimate_gap(filled, context, rate)
        # Few frames tell their own variance poorly, and a gap that is long beside them holds motion that they lack.
        own *= (1 + (FEW_FRAMES / context.support) ** 2) * (1 + UNSUPPORTED * len(context.gap) / context.support)
        variances[at] = own + LEVERAGE * _inherited(variances[frames], context)
        if len(context.gap) <= SPLINE_SECONDS * rate:
            path, marker = positions[:, context.marker], context.marker
            filled[at], variances[at] = _with_spline(
                filled[at], variances[at], path, seen[marker], runs[marker], context.gap
            )
        known[at] = variances[at].sum(axis=1) <= DONOR_ERROR**2

    provisional = []
    for marker, start, stop in sorted(gaps_of(positions), key=lambda gap: (gap[2] - gap[1], gap[1])):
        if context := find_context(filled, known, seen[marker], marker, range(start, stop)):
            fill_gap(context)
            if context.is_provisional:
                provisional.append(context)
        on_gap()
    for first in provisional:
        context = find_context(filled, known, seen[first.marker], first.marker, first.gap)
        if context and _offers_more(context, first):
            fill_gap(context)
    return filled, variances


def _with_spline(
    fill: Floats, variances: Floats, path: Floats, seen: Indices, runs: Indices, gap: range
) -> tuple[Floats, Floats]:
    """A short gap's fill, moved towards a spline as far as that errs less, as it does if donors are noisy or few."""
    copies = GapCopies.near(path, runs, gap)
    if copies is None or len(copies.hidden) < len(gap) or not seen[0] < gap.start < seen[-1]:
        return fill, variances
    ratio = SPLINE_DOUBT * copies.squared_error(copies.spline()) / variances.mean()
    share = 1 / (1 + ratio**2)
    towards = spline_across(path, seen, gap) - fill
    return fill + share * towards, variances * (1 - share + share * ratio) + share * (1 - share) * towards**2


def _offers_more(context: Context, first: Context) -> bool:
    """Whether the other gaps' fills have brought a close donor, or many more frames to learn from."""
    is_new = ~np.isin(context.donors[:CLOSE_DONORS], first.donors)
    return bool(is_new.any() or context.support > 1.1 * first.support)


def _inherited(variances: Floats, context: Context) -> Floats:
    """[frames, 3]: the variance that close donors hand on where they were filled themselves."""
    closeness = 1 / (context.spreads**2 * np.maximum(context.distances, 1))[:CLOSE_DONORS]
    return np.einsum("fdi,d->fi", variances[:, context.donors[:CLOSE_DONORS]], closeness / closeness.sum())
