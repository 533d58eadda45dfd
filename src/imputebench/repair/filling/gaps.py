"""A recording's gaps as a table, and the blocks in which a long or wide one is worked through."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from imputebench.core.arrays import Indices, Mask, blocks, spans
from imputebench.core.recording import Recording
from imputebench.motion.strapdown import Spans

FRAMES_WITHOUT_RATE = 64
MOST_CHANNELS = 96  # beyond this, each quantity is filled on its own
BLOCK_FRAMES = 30_000
CONTEXT = 512  # frames on each side of a block


def default_limit(rate: float | None) -> int:
    """The longest gap that is filled without evidence: one second."""
    return max(1, round(rate)) if rate else FRAMES_WITHOUT_RATE


def size_classes(lengths: Indices) -> Indices:
    """Gaps of one class are within a factor of two in length: 1, 2, 3 to 4, 5 to 8 frames and so on."""
    return np.ceil(np.log2(np.maximum(lengths, 1))).astype(np.intp)


def find_gaps(recording: Recording, summed: Mask) -> pd.DataFrame:
    """A row for each gap of each signal, from frame `start` up to `stop`.

    `axes` has a bit set for each of the signal's columns that is lost. An `edge` gap is open at one end, and one that
    is `broken` touches a pause or a reset of the clock, across which no motion is invented. A gap that is
    `summed` takes in the row after it, whose cells are among the `summed` [frames, channels]. `lost` leaves that out.
    """
    parts = [np.empty((0, 5), np.intp)]
    for number, signal in enumerate(recording.signals):
        lost, (first, last, _) = recording.lost(signal), signal.frames.indices(len(recording))
        by_axis = [(2**axis, flags) for axis, flags in enumerate(lost.T)]
        for bits, flags in [(2 ** len(by_axis) - 1, lost[:, 0])] if (lost == lost[:, :1]).all() else by_axis:
            start, stop = spans(flags).T
            edge = (start == first) | (stop == last)
            parts.append(np.column_stack(np.broadcast_arrays(start, stop, number, edge, bits)))
    gaps = pd.DataFrame(np.concatenate(parts), columns=["start", "stop", "signal", "edge", "axes"])
    gaps = gaps.groupby(["start", "stop", "signal", "edge"], as_index=False).sum().astype({"edge": bool})
    gaps["lost"] = gaps["stop"] - gaps["start"]
    first_columns = np.array([signal.columns[0] for signal in recording.signals], np.intp)[gaps["signal"]]
    gaps["summed"] = summed[np.minimum(gaps["stop"], len(recording) - 1), first_columns] & ~gaps["edge"]
    gaps["stop"] += gaps["summed"]
    gaps["length"] = gaps["stop"] - gaps["start"]
    gaps["cells"] = gaps["length"] * np.bitwise_count(gaps["axes"].to_numpy())
    breaks = np.array(recording.breaks, np.intp)
    gaps["broken"] = np.searchsorted(breaks, gaps["stop"], side="right") > np.searchsorted(breaks, gaps["start"])
    return gaps


def axes_of(bits: int) -> list[int]:
    return [axis for axis in range(int(bits).bit_length()) if bits >> axis & 1]


def frames_of(gaps: pd.DataFrame) -> tuple[Indices, Indices]:
    """Every frame of every gap, and the position in `gaps` of the gap that it is in."""
    runs = Spans(gaps["start"].to_numpy(), gaps["stop"].to_numpy())
    return runs.frames, runs.owners


@dataclass(frozen=True, eq=False)
class GapBlock:
    """Some `signals` in the `frames` that a model sees at once, and its `gaps`, counted from its own start."""

    signals: list[int]
    frames: slice
    gaps: pd.DataFrame

    def __len__(self) -> int:
        return int(self.frames.stop - self.frames.start)


def plan_blocks(recording: Recording, gaps: pd.DataFrame) -> list[GapBlock]:
    """Blocks of bounded size that hold each gap whole, so that time is linear and memory level."""
    together = sum(len(signal.columns) for signal in recording.signals) <= MOST_CHANNELS
    bundles: dict[str, list[int]] = {}
    for number, signal in enumerate(recording.signals):
        # What sensors measured stays together, since physics ties a sensor's quantities to each other.
        bundles.setdefault(signal.quantity if signal.derived and not together else "", []).append(number)
    found = []
    for signals in bundles.values():
        bundled = gaps[gaps["signal"].isin(signals)]
        for core in blocks(len(recording), BLOCK_FRAMES):
            own = bundled[bundled["start"].between(core.start, core.stop - 1)]
            if len(own):
                start, stop = max(0, core.start - CONTEXT), max(core.stop, own["stop"].max()) + CONTEXT
                own = own.assign(start=own["start"] - start, stop=own["stop"] - start)
                found.append(GapBlock(signals, slice(start, int(min(stop, len(recording)))), own))
    return found
