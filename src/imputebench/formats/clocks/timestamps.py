"""The loss that timestamps show, by the first reading of them that fits: packets, a grid, or latency."""

from itertools import pairwise

import numpy as np

from imputebench.core.arrays import Floats, Indices, Mask, run_lengths
from imputebench.formats.clocks import grid
from imputebench.formats.clocks.clock import Clock, Timing
from imputebench.formats.clocks.evidence import FEWEST_INTERVALS, MAX_JUMP, Evidence, is_regular, without_strays
from imputebench.formats.clocks.latency import CLEAR_PAUSE, fit_latency

MAX_LOSS = 0.85  # the share of frames that timestamps can show as lost without a stated rate
STEADY_RUN = 30  # rows in a row at a multiple of the period, which is another rate
FEWEST_FALLS = 5  # from which steps back in time are jitter, and not the clock being set
WINDOWS_TICK = 1 / 64  # seconds


def read_timestamps(
    clock: Clock, ticks: Floats, positions: Indices, pauses: Mask, stated_rate: float | None, timing: Timing
) -> Evidence:
    """`positions` [rows] are the frames that the rows have if the timestamps show no loss."""
    evidence = Evidence.none(len(ticks))
    intervals = np.diff(ticks[~np.isnan(ticks)])
    if not (intervals > 0).any():
        return evidence if len(ticks) < 2 else Evidence.none(len(ticks), f"{clock.name} stands still")
    usual = np.median(intervals[intervals > 0])
    jitter = 3 * usual + 9 * np.median(np.abs(intervals - np.median(intervals)))
    falls = -intervals[intervals < 0]
    if len(falls) >= FEWEST_FALLS:
        jitter = max(jitter, 4 * np.median(falls))
    ticks = without_strays(ticks, jitter)
    stamped = np.flatnonzero(~np.isnan(ticks))
    intervals, paused = np.diff(ticks[stamped]), np.diff(np.cumsum(pauses)[stamped]) > 0
    coarse_step_back = (intervals < 0) & (np.median(intervals) == 0) & (len(falls) < FEWEST_FALLS)
    was_set = (intervals < -jitter) | coarse_step_back | (intervals > MAX_JUMP * usual)
    evidence.breaks[stamped[1:]] = was_set & ~paused

    rate = timing.rate or stated_rate
    stated_period = 1 / (rate * clock.seconds) if rate and clock.seconds else None
    # Where only a packet's last row has a stamp, a lost packet lies just after a stamp, and not just before one.
    stamps_end_packets = stamped[0] > 0 and stamped[-1] == len(ticks) - 1 and len(stamped) < len(ticks) / 1.5
    bounds = [0, *(np.flatnonzero(was_set | paused) + 1).tolist(), len(stamped)]
    for start, stop in sorted(pairwise(bounds), key=lambda segment: segment[0] - segment[1]):
        rows = stamped[start:stop]
        if len(rows) < 2 or ticks[rows[-1]] <= ticks[rows[0]]:
            continue
        segment = _read_segment(clock, ticks[rows], positions[rows], stated_period, timing)
        if not timing.clock and _slips(ticks[rows], positions[rows], segment):
            segment.lost[segment.lost < CLEAR_PAUSE] = 0
            segment.doubts, segment.on_grid = [f"rows are late by any fraction of a frame in {clock.name}"], False
        if evidence.period is None:  # the longest segment comes first
            evidence.period, evidence.on_grid = segment.period, segment.on_grid
        elif segment.lost.any() and segment.period and not _agree(segment, evidence):
            segment = Evidence.none(len(rows), f"the rate in {clock.name} changes during the recording")
        evidence.lost[rows[:-1] + 1 if stamps_end_packets else rows[1:]] = segment.lost[1:]
        evidence.doubts += [doubt for doubt in segment.doubts if doubt not in evidence.doubts]
    return evidence


def _slips(times: Floats, positions: Indices, evidence: Evidence) -> bool:
    """Whether steady rows are sometimes late by part of a period, as when a program polls a sensor. Loss is whole."""
    short = (evidence.lost[1:] > 0) & (evidence.lost[1:] < CLEAR_PAUSE)
    if not short.any() or not evidence.period:
        return False
    delays = np.diff(times) / evidence.period - np.diff(positions)
    fractions, usual = np.abs(delays - np.rint(delays)), np.median(np.abs(delays))
    return bool(usual < 0.05 and np.mean(fractions[short] > 0.1 + 3 * usual) > 0.2)


def _agree(segment: Evidence, longest: Evidence) -> bool:
    """A short segment fits a grid by chance, so it may not claim a finer one than the longest segment has."""
    assert segment.period and longest.period
    return segment.period > 0.97 * longest.period and (longest.on_grid or not segment.on_grid)


def _read_segment(
    clock: Clock, times: Floats, positions: Indices, stated_period: float | None, timing: Timing
) -> Evidence:
    """Of stamps between which the clock was not set."""
    evidence = _read_grid(clock, times, positions, stated_period, timing)
    if evidence.period:
        return evidence
    fit = fit_latency(times, positions)
    if fit:
        evidence.lost, evidence.period = fit.lost, fit.period
    if fit and fit.level:
        if fit.lost.any() and not timing.clock:
            evidence.doubts = [f"{clock.name} keeps to no grid, so a gap may be a frame longer, or too short to show"]
        return evidence
    if timing.clock and (period := evidence.period or stated_period):  # the user has said that this clock counts
        if stated_period and abs(period / stated_period - 1) > 0.02:
            period = stated_period
        latency = np.rint((times - times[0]) / period) - positions
        lasting = np.minimum.accumulate(latency[::-1])[::-1].astype(np.intp)
        lost = np.diff(lasting, prepend=lasting[0])
        lost[times == times[-1]] *= np.sum(times == times[-1]) == 1  # the last packet has no rows to catch up with
        return Evidence(lost, evidence.breaks, period)
    evidence.doubts = evidence.doubts or [f"the timestamps in {clock.name} are too uneven or too coarse to show it"]
    return evidence


def _read_grid(
    clock: Clock, times: Floats, positions: Indices, stated_period: float | None, timing: Timing
) -> Evidence:
    evidence = Evidence.none(len(times))
    starts, size = _packets(times, positions, stated_period)
    packets = np.append(0, np.cumsum(-(-np.diff(positions[starts]) // size)))
    times, lost = times[starts], None
    if timing.rate and stated_period and size == 1:
        lost = grid.by_intervals(times, packets, stated_period, grid.LOOSE)
    if lost is None or lost[1:].all():
        lost = grid.fit_grid(times, packets, stated_period and stated_period * size)
    if lost is None:
        return evidence
    period = (times[-1] - times[0]) / (packets[-1] + lost.sum())
    is_stated = bool(stated_period and abs(stated_period * size / period - 1) < 0.02)
    is_sharp = grid.by_intervals(times, packets, period, grid.TIGHT) is not None
    on_windows_tick = abs(period * (clock.seconds or 0) / WINDOWS_TICK - 1) < 0.02
    is_rounded = on_windows_tick or abs(grid.resolution(times) / period - 1) < 0.02
    often = np.mean(lost > 0) >= 0.2
    if is_rounded and not (often or timing.clock) and is_regular(lost):
        # A clock a little slower than its last digit skips that digit to a steady rhythm.
        long_gaps = np.where(lost > 1, lost, 0)
        slower = (times[-1] - times[0]) / (packets[-1] + long_gaps.sum())
        if not stated_period or abs(stated_period * size - slower) < abs(stated_period * size - period):
            evidence.lost[starts], evidence.period = long_gaps * size, slower / size
            evidence.doubts.append(f"{clock.name} skips to a steady rhythm, as a rounded clock does")
            return evidence
    if lost.any() and not is_stated:
        if lost.sum() > MAX_LOSS * (len(lost) + lost.sum()) > 20 or (often and on_windows_tick):
            return evidence  # bursts, or the computer's own tick: the latency will tell
        if (is_rounded and often) or not is_sharp:
            periods = np.diff(times) / np.diff(packets) / period
            if is_regular(lost) or _is_too_fine(periods):
                return evidence  # a slower clock that jitters or was rounded: the latency will tell
        if not timing.clock and often and is_regular(lost):
            return Evidence.none(len(positions), f"{clock.name} skips to a steady rhythm, as when packets are shared")
        if not timing.clock and run_lengths((lost > 0) & (np.diff(lost, prepend=0) == 0)).max() >= STEADY_RUN:
            return Evidence.none(len(positions), f"the rate in {clock.name} changes during the recording")
    if not is_sharp and ((lost == 1) & _near_a_stall(np.diff(times) / period)).any():
        return evidence  # the phase may have slipped there: the latency will tell
    evidence.lost[starts], evidence.period, evidence.on_grid = lost * size, period / size, True
    return evidence


def _is_too_fine(periods: Floats) -> bool:
    """Whether intervals of so many `periods` peak at several. However much is lost at random, they peak at one."""
    counts = np.bincount(np.rint(periods).clip(0, 100).astype(np.intp), minlength=2)
    return len(periods) >= FEWEST_INTERVALS and bool(counts[1] < 0.7 * counts[1:].max())


def _near_a_stall(periods: Floats) -> Mask:
    """[stamps]: those near rows that arrived all at once, from the intervals between the stamps."""
    at_once = np.convolve(periods < 0.3, np.ones(2), "full") == 2
    return np.convolve(at_once, np.ones(2 * grid.PHASE_WINDOW + 1))[grid.PHASE_WINDOW : -grid.PHASE_WINDOW] > 0


def _packets(times: Floats, positions: Indices, stated_period: float | None) -> tuple[Indices, int]:
    """The first stamp of each packet, and the frames in one. Without packets of one size, each row is its own."""
    intervals, each = np.diff(times), np.arange(len(times))
    ordinary = intervals[intervals <= 4 * np.quantile(intervals[intervals > 0], 0.9)]
    inside = 0.4 * min(float(ordinary.mean()), stated_period or np.inf)
    starts = each[np.append(True, intervals > max(inside, 0))]
    sizes = np.diff(positions[starts])
    size = int(np.median(sizes[1:])) if len(sizes) >= 3 else 1
    return (starts, size) if size > 1 and not (sizes[1:] % size).any() else (each, 1)
