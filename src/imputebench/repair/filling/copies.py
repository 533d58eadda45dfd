"""Where a block's gaps are copied to, for the replay."""

from collections.abc import Mapping

import numpy as np

from imputebench.core.arrays import Mask
from imputebench.models.replay import moved
from imputebench.repair.filling.gaps import GapBlock, frames_of, size_classes

HIDDEN_SHARE = 0.08  # of a signal in one round: hiding more would make the copies harder than the real gaps
MOST_COPIES = 20  # of one gap in one round
FEWEST_ROUNDS, MOST_ROUNDS = 2, 6
VALUES = 3_000_000  # in all the rounds of a block, unless that would leave fewer than the fewest


def copy_gaps(block: GapBlock, widths: Mapping[int, int]) -> list[dict[int, Mask]]:
    """For each round and each signal that has gaps, the [frames, columns] to hide; `widths` has its columns.

    Signals that were lost together are hidden together. Each class of length gets a part of what may be hidden:
    rare gaps are copied several times, and of common ones a sample is.
    """
    gaps = block.gaps[block.gaps["length"] <= len(block) / 4]
    if gaps.empty:
        return []
    rng, turn = np.random.default_rng(0), 0
    shortest = gaps.groupby("start")["length"].transform("min")  # a row that sums a gap lengthens it for some signals
    lengths = np.where(gaps["length"] <= shortest + 1, shortest, gaps["length"])
    classes = [own for _, own in gaps.groupby(size_classes(lengths))]
    shares = np.sqrt([own["length"].mean() for own in classes])
    count = int(np.clip(VALUES // (len(block) * sum(widths.values())), FEWEST_ROUNDS, MOST_ROUNDS))
    rounds = [
        {i: np.zeros((len(block), widths[i]), bool) for i in gaps["signal"].unique().tolist()} for _ in range(count)
    ]
    for own, share in zip(classes, shares / shares.sum(), strict=True):
        copies = HIDDEN_SHARE * len(block) * share / own.groupby("signal")["length"].sum().max()
        frames, owners = frames_of(own)
        start, signal, axes = (own[key].to_numpy()[owners] for key in ("start", "signal", "axes"))
        starts = np.unique(start)
        for hidden in rounds:
            sampled = np.isin(start, rng.permutation(starts)[: max(1, round(copies * len(starts)))])
            turns = range(turn + 1, turn + 1 + int(np.clip(copies, 1, MOST_COPIES)))
            for number in np.unique(signal[sampled]).tolist():
                at, pattern = sampled & (signal == number), np.zeros(hidden[number].shape, bool)
                np.logical_or.at(pattern, frames[at], axes[at, None] >> np.arange(widths[number]) & 1)
                for one in turns:
                    hidden[number] |= moved(pattern, one)
            turn = turns[-1]
    return rounds
