"""The tilt that a gap's fill misses, from gravity: it points the same way in the seconds before and after."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from imputebench.core.arrays import Floats, Indices, Mask, interpolate_linearly, spans
from imputebench.motion import rotations
from imputebench.motion.strapdown import Spans, shortest_turn

SHORTEST_GAP = 0.08  # seconds; a shorter one leaves less error than these measures have
SHORTEST_WINDOW, LONGEST_WINDOW = 0.5, 4.0  # seconds
RIVAL = 0.6  # of a gap's length, from which another gap ends its window
FEWEST_COPIES = 3
# Degrees a second in one unit of a gyroscope: radians, degrees, and the counts of 16 bits at the usual ranges.
GYROSCOPE_UNITS = (np.degrees(1), 1, *(limit / 32768 for limit in (250, 500, 1000, 2000)))
SAMPLED_WINDOWS = 24


@dataclass(frozen=True, eq=False)
class Surroundings:
    """Some `gaps`, and the frames of `room` [gaps, 2] before and after each that no like gap interrupts."""

    gaps: Spans
    room: Indices

    @classmethod
    def of(cls, lost: Mask, rate: float) -> "Surroundings":
        """Of the gaps in `lost` [frames] that are long enough to matter, and have room on both sides."""
        runs = spans(lost)
        runs = runs[np.diff(runs)[:, 0] >= RIVAL * SHORTEST_GAP * rate]
        lengths, room = np.diff(runs)[:, 0], np.zeros(runs.shape, np.intp)
        for number in np.flatnonzero(lengths >= SHORTEST_GAP * rate):
            (start, stop), rivals = runs[number], lengths >= RIVAL * lengths[number]
            room[number, 0] = start - runs[:number, 1][rivals[:number]].max(initial=0)
            room[number, 1] = runs[number + 1 :, 0][rivals[number + 1 :]].min(initial=len(lost)) - stop
        roomy = (room >= SHORTEST_WINDOW * rate).all(axis=1)
        return cls(Spans(*runs[roomy].T), room[roomy].clip(max=round(LONGEST_WINDOW * rate)))

    def probes(self, rate: float) -> "Surroundings":
        """Single frames in the middle of this room. Nothing is lost there, so what is measured is noise."""
        halves = self.room // 2
        frames = np.column_stack([self.gaps.start - halves[:, 0], self.gaps.stop + halves[:, 1] - 1]).ravel()
        roomy = halves.ravel() > SHORTEST_WINDOW * rate
        return Surroundings(Spans(frames, frames + 1)[roomy], np.repeat(halves.reshape(-1, 1) - 1, 2, axis=1)[roomy])

    @property
    def noisiness(self) -> Floats:
        """[gaps]: in proportion to the variance of what is measured."""
        return (1 / self.room**2).sum(axis=1)

    def missed_tilts(self, attitude: Floats, world: Floats) -> Floats:
        """[gaps, 3]: the turn that would align gravity after each gap with that before it, in the axes before it.

        `attitude` is the gyroscope's integral, and `world` the acceleration in the axes that that gives.
        """
        means = [
            (_parabola(after) @ world[stop : stop + after], _parabola(before) @ world[start - before : start])
            for start, stop, (before, after) in zip(self.gaps.start, self.gaps.stop, self.room, strict=True)
        ]
        tilts = shortest_turn(*np.reshape(means, (-1, 2, 3)).swapaxes(0, 1))
        return rotations.rotate(rotations.invert(attitude[self.gaps.start - 1]), tilts)


def missed_tilts(
    lost: Sequence[Mask], attitudes: Sequence[Floats], forces: Sequence[Floats], rate: float
) -> list[tuple[Spans, Floats]]:
    """For each version's `lost` frames: its gaps, and the tilts that they miss, shrunk by the measure's noise.

    Version 0 is intact where the others have copies, so those show how large a true miss is. The errors of fills
    have long tails, so a miss far above both that and the noise is believed the more.
    """
    worlds = list(map(rotations.rotate, attitudes, forces))

    def measure(around: Surroundings, version: int) -> Floats:
        return around.missed_tilts(attitudes[version], worlds[version])

    surroundings = [Surroundings.of(own, rate) for own in lost]
    misses = [measure(own, version) for version, own in enumerate(surroundings)]
    probes = surroundings[0].probes(rate)
    noise = [rotations.length(measure(probes, 0)) ** 2 / probes.noisiness]
    errors = [np.empty(0)]
    for own, missed in zip(surroundings[1:], misses[1:], strict=True):
        copies = np.array(
            [lost[0][a:b].mean() < 0.25 for a, b in zip(own.gaps.start, own.gaps.stop, strict=True)], bool
        )
        intact = measure(own, 0)
        errors.append((rotations.length(missed - intact) / own.gaps.lengths)[copies] ** 2)
        noise.append((rotations.length(intact) ** 2 / own.noisiness)[copies])
    all_errors, all_noise = np.concatenate(errors), np.concatenate(noise)
    if len(all_noise) < FEWEST_COPIES:
        return [(own.gaps, 0 * missed) for own, missed in zip(surroundings, misses, strict=True)]
    believed: list[tuple[Spans, Floats]] = []
    for own, missed in zip(surroundings, misses, strict=True):
        noise_here = all_noise.mean() * own.noisiness
        error = all_errors.sum() / max(len(all_errors), 1) * own.gaps.lengths**2
        error = np.maximum(error, rotations.length(missed) ** 2 - noise_here)
        believed.append((own.gaps, (error / (error + noise_here + 1e-300))[:, None] * missed))
    return believed


def learn_gyroscope_unit(rates: Floats, force: Floats, rate: float) -> float | None:
    """The one of `GYROSCOPE_UNITS` under which gravity keeps stillest, if it keeps stiller than without turning."""
    length = round(2 * rate)
    if not 20 <= length <= len(rates):
        return None
    starts = np.linspace(0, len(rates) - length, SAMPLED_WINDOWS).astype(np.intp)
    windows = Spans(starts, starts + length)
    rates, force = (interpolate_linearly(own)[windows.frames] for own in (rates, force))

    def steadiness(unit: float) -> float:
        """The mean of a turning vector is longest in the axes in which it stands still."""
        world = rotations.rotate(windows.integrate(rates * unit / rate), force).reshape(len(starts), -1, 3)
        return float(np.median(rotations.length(_parabola(length) @ world)))

    return max((0, *GYROSCOPE_UNITS), key=steadiness) or None


def _parabola(length: int) -> Floats:
    """The weights under which a mean acceleration is the slope of a line fitted to the velocity."""
    weights = np.arange(1.0, length + 1) * np.arange(length, 0, -1)
    return weights / weights.sum()
