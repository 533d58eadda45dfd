"""Filling one block: methods fill the gaps and their copies, the best is taken, and physics corrects it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from imputebench.core.arrays import Floats, lacking, spans
from imputebench.core.inertial import inertial_sensors
from imputebench.core.recording import Recording
from imputebench.core.signals import Signal
from imputebench.motion.encoding import decode, encode
from imputebench.motion.strapdown import Spans
from imputebench.repair.filling.choice import Choice, choose
from imputebench.repair.filling.copies import copy_gaps
from imputebench.repair.filling.errors import FEWEST_COPIES, Copies, rms
from imputebench.repair.filling.gaps import GapBlock, size_classes
from imputebench.repair.filling.limits import Limits
from imputebench.repair.filling.methods import ADAPTIVE, MEAN, PHYSICS, PLAIN, Method, Versions
from imputebench.repair.filling.novelty import Novelty
from imputebench.repair.filling.outcomes import assess, cells_of
from imputebench.repair.physics.sensor import InertialSensor, Sums, Version
from imputebench.repair.physics.turning import Turning


@dataclass(frozen=True, eq=False)
class BlockFiller:
    """`recording` is NaN wherever it is not to be believed, and `original` has the rows that sum its gaps.

    The user may have `named` one of the `methods`. `limits` is by signal.
    """

    recording: Recording
    original: Recording
    methods: Sequence[Method]
    named: Method | None
    limits: Mapping[int, Limits]

    def fill(self, block: GapBlock) -> Iterator[tuple[pd.DataFrame, np.ndarray]]:
        """For each signal that has gaps and data here: the `OUTCOME` of its gaps, and their `CELL`s."""
        signals, named = self.recording.signals, self.named.name if self.named else None
        values = {i: self.recording.values[block.frames, signals[i].columns] for i in block.signals}
        levels = {i: encode(signals[i], own) for i, own in values.items()}
        levels = {i: own for i, own in levels.items() if (~np.isnan(own)).any(axis=0).all()}
        rounds = copy_gaps(block, {i: own.shape[1] for i, own in values.items()})
        versions = {i: [own, *(_hide(signals[i], own, one.get(i)) for one in rounds)] for i, own in levels.items()}
        wanted = set(block.gaps["signal"]) & set(levels)
        found = [] if named in (MEAN, "zero") else inertial_sensors(self.recording, levels)
        sensors = [InertialSensor.learn(self.recording, one, levels) for one in found if wanted & set(one.signals)]
        followers = {follower: leader for sensor in sensors for follower, leader in sensor.followers.items()}

        # What follows from another signal adds nothing to it, unless it goes on where that one is lost.
        redundant = {i for i, leader in followers.items() if _is_lost_with(levels[i], levels[leader])}
        informative = {i: own for i, own in versions.items() if i not in redundant}
        joint = {
            one.name: one.estimate(self.recording, versions if one.known else informative, wanted - set(followers))
            for one in self.methods
            if one.name not in PLAIN
        }
        novelty = Novelty(self.recording, informative, joint.get(ADAPTIVE, {}))

        # The plain methods wait for each sensor's turn, so that their estimates are never all held at once.
        alone = wanted - {i for sensor in sensors for i in sensor.quantities.signals}
        for sensor, numbers in [*((one, one.quantities.signals) for one in sensors), *((None, [i]) for i in alone)]:
            choices = {i: self._choose(i, versions, joint) for i in numbers}
            if sensor:
                self._reconcile(sensor, block, versions, choices)
            for i in wanted & set(numbers):
                gaps, choice = block.gaps[block.gaps["signal"] == i], choices[i]
                outcomes, widths = assess(choice.copies, gaps, choice.filled, choice.plain_errors, novelty)
                outcomes["method"] = PHYSICS if i in followers else choice.methods[gaps["start"]]
                if sensor and sensor.turning and sensor.turning.is_rate and i == sensor.turning.base:
                    outcomes["drift"] = _drifts(sensor.turning, choice, gaps, outcomes["rmse"])
                filled = decode(signals[i], values[i], choice.filled[0])
                yield outcomes, cells_of(signals[i], gaps, block.frames.start, filled, np.isnan(values[i]), widths)

    def _choose(self, i: int, versions: Versions, joint: Mapping[str, Versions]) -> Choice:
        estimates = {}
        for method in self.methods:
            own = joint[method.name] if method.name in joint else method.estimate(self.recording, versions, {i})
            if i in own:
                is_limited = i in self.limits and method.name != "zero"
                estimates[method.name] = [one.clip(*self.limits[i].likely) for one in own[i]] if is_limited else own[i]
        copies = Copies(self.recording.signals[i], versions[i])
        return choose(copies, versions[i], estimates, self.named.name if self.named else None)

    def _reconcile(
        self, sensor: InertialSensor, block: GapBlock, versions: Versions, choices: Mapping[int, Choice]
    ) -> None:
        own = [
            Version({i: versions[i][turn] for i in choices}, {i: one.filled[turn] for i, one in choices.items()})
            for turn in range(len(versions[next(iter(choices))]))
        ]
        summed = block.gaps[block.gaps["summed"] & block.gaps["signal"].isin(list(choices))].drop_duplicates("stop")
        gaps = Spans(summed["start"].to_numpy(), summed["stop"].to_numpy())
        rows = self.original.values[block.frames][gaps.stop - 1]
        sums = Sums(gaps, {i: rows[:, self.recording.signals[i].columns] for i in choices})
        limits = {i: self.limits[i].possible for i in choices if i in self.limits}
        is_unbroken = not any(block.frames.start < frame < block.frames.stop for frame in self.recording.breaks)
        sensor.reconcile(own, sums, limits, by_gravity=is_unbroken and (not self.named or self.named.name == ADAPTIVE))
        for i, choice in choices.items():
            choice.filled = [version.filled[i] for version in own]


def _hide(signal: Signal, levels: Floats, hidden: np.ndarray | None) -> Floats:
    if hidden is None:
        return levels
    return np.where(hidden.any(axis=1, keepdims=True) if signal.is_rotation else hidden, np.nan, levels)


def _is_lost_with(follower: Floats, leader: Floats) -> bool:
    """But for single frames, such as a row that sums a gap."""
    goes_on = lacking(leader) & ~lacking(follower)
    return bool(np.diff(spans(goes_on)).max(initial=0) <= 1)


def _drifts(turning: Turning, choice: Choice, gaps: pd.DataFrame, expected: pd.Series) -> Floats:
    """[gaps]: the degrees that the rates leave after copies of each gap, in proportion to its `expected` error."""
    copies, parts = choice.copies, []
    for one, filled in zip(copies.rounds, choice.filled[1:], strict=True):
        runs = Spans(*one.runs.T)
        parts.append(turning.errors_left(choice.filled[0], filled, runs)[one.owners])
    left, errors = np.concatenate([[], *parts]), copies.errors(choice.filled)
    sizes, ratios = size_classes(gaps["length"].to_numpy()), np.full(len(gaps), np.nan)
    for size in np.unique(sizes):
        if len(np.unique(copies.numbers[alike := copies.sizes == size])) >= FEWEST_COPIES:
            ratios[sizes == size] = rms(left[alike]) / (rms(errors[alike]) or 1)
    return ratios * expected.to_numpy()
