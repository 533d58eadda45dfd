"""Timestamps that keep to the ticks of a steady sampling clock, so that each names its own frame.

Throughout, `times` [stamps] are in any unit, and `positions` [stamps] are the frames that they would have if nothing
were lost. The result is the frames lost before each stamp.
"""

from collections.abc import Iterator

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from imputebench.core.arrays import Floats, Indices

TIGHT, LOOSE = 0.15, 0.35  # periods by which an interval may miss a whole number of them
PHASE_WINDOW = 31  # stamps
LEAST_ON_TIME = 0.7  # the share of stamps that must be on their own tick


def resolution(times: Floats) -> float:
    """The largest power of ten that divides every interval; 0 if it is finer than the numbers can show."""
    intervals, noise = np.diff(times[:20_000]), 4 * np.spacing(np.abs(times).max())
    power = 10 ** np.ceil(np.log10(np.abs(intervals).max() or 1))
    while power > 10 * noise:
        if (np.abs(intervals - power * np.rint(intervals / power)) <= noise + power * 1e-6).all():
            return float(power)
        power /= 10
    return 0.0


def fit_grid(times: Floats, positions: Indices, stated_period: float | None) -> Indices | None:
    """The loss on the coarsest grid that holds the stamps, since a finer one needs more loss. None if none does."""
    return next((lost for lost in _fits(times, positions, stated_period) if lost is not None), None)


def _fits(times: Floats, positions: Indices, stated_period: float | None) -> Iterator[Indices | None]:
    intervals = np.diff(times) / np.diff(positions)
    intervals, finest = intervals[intervals > 0], resolution(times)
    if not len(intervals):
        return
    # With most rows lost, the median interval is a multiple of the period.
    periods = [_cluster_mean(intervals, np.quantile(intervals, share, method="lower")) for share in (0.5, 0.2, 0.02)]
    if stated_period and np.any(np.abs(intervals / stated_period - 1) < TIGHT):
        periods.append(stated_period)
    # Any stamps keep to the grid of their own last digit, so that grid is tried last.
    informative = [period for period in periods if period > 1.05 * finest]
    for period in periods:
        lost = by_intervals(times, positions, period, TIGHT)
        if lost is not None and (period in informative or not lost.any()):
            yield lost
    shortest = max(0.55 * periods[1], 1.05 * finest)
    longest = min(1.5 * periods[0], 1.01 * (times[-1] - times[0]) / (positions[-1] - positions[0]))
    if len(times) > PHASE_WINDOW and shortest < longest:
        yield _by_phase(times, positions, _steadiest(times[:2048], np.geomspace(shortest, longest, 600)))
    for period in informative:
        yield by_intervals(times, positions, period, LOOSE)
    if finest and np.mean(np.diff(times) < 1.5 * finest) >= 0.02:
        yield _from_ticks((times - times[0]) / finest, positions, most_off_time=0.01)


def by_intervals(times: Floats, positions: Indices, period: float, tolerance: float) -> Indices | None:
    """Each interval is a whole number of periods. This also suits a clock whose phase wanders."""
    periods = np.diff(times) / period
    lost = np.rint(periods) - np.diff(positions)
    fits = (lost >= 0) & (np.abs(periods - np.rint(periods)) < tolerance + 0.002 * periods)
    return np.append(0, lost).astype(np.intp) if fits.all() else None


def _by_phase(times: Floats, positions: Indices, period: float) -> Indices | None:
    """Follow the sampling clock's phase through the jitter, and round against it."""
    ticks = (times - times[0]) / period
    phasor = _windows(np.exp(2j * np.pi * ticks), PHASE_WINDOW).mean(axis=1)
    if np.abs(phasor).mean() < 0.28 + len(times) ** -0.5:
        return None
    return _from_ticks(ticks - np.unwrap(np.angle(phasor)) / (2 * np.pi), positions, most_off_time=1 - LEAST_ON_TIME)


def _from_ticks(ticks: Floats, positions: Indices, most_off_time: float) -> Indices | None:
    """`ticks` are whole numbers where a stamp is on time. A stamp that is late, and made up for, shows no loss."""
    behind: Floats = np.rint(ticks) - positions
    intervals = np.diff(ticks)
    if (np.diff(behind) < 0).any():
        apart = np.append(intervals > 0.4, True) & np.append(True, intervals > 0)
        on_time = np.flatnonzero(apart & (np.abs(ticks - np.rint(ticks)) < 0.3))
        if len(on_time) < max(10, LEAST_ON_TIME * len(ticks)):
            return None
        lasting = _least_from_here(np.median(_windows(behind[on_time], 5), axis=1))
        if np.mean(lasting != behind[on_time]) > most_off_time:
            return None
        stamps = np.arange(len(ticks))
        before = (np.searchsorted(on_time, stamps, side="right") - 1).clip(min=0)
        after = np.searchsorted(on_time, stamps).clip(max=len(on_time) - 1)
        behind = _least_from_here(behind.clip(lasting[before], lasting[after]))
    lost = np.diff(behind)
    # A loss must show in its own interval. One that does not is a slip of the phase.
    if (intervals - np.diff(positions) < lost - 0.75)[lost > 0].any():
        return None
    return np.append(0, lost).astype(np.intp)


def _cluster_mean(intervals: Floats, guess: float) -> float:
    """The mean of the cluster of intervals nearest to `guess`."""
    for _ in range(8):
        guess = float(intervals[np.abs(intervals - guess) <= 0.45 * guess].mean())
    return guess


def _steadiest(times: Floats, periods: Floats) -> float:
    """The period at which neighbouring timestamps are most in phase."""
    phasors = np.exp(2j * np.pi * (times - times[0])[:, None] / periods)
    return float(periods[np.abs(np.add.reduceat(phasors, np.arange(0, len(times), 32))).sum(axis=0).argmax()])


def _least_from_here(values: Floats) -> Floats:
    return np.minimum.accumulate(values[::-1])[::-1]


def _windows(values: np.ndarray, size: int) -> np.ndarray:
    return sliding_window_view(np.pad(values, size // 2, "reflect"), size)
