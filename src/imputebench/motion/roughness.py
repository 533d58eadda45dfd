"""How noisy each joint is, and where it has spikes, judged from one clip's chart coordinates."""

import math

import numpy as np

from imputebench.core.arrays import Floats, Mask, run_lengths
from imputebench.motion.poses import USUAL_RATE
from imputebench.motion.rotations import continuous, length
from imputebench.motion.windows import middle_two, moving_mean

SMALLEST_SPIKE = 3.0  # degrees, at 120 Hz or more
SHORTEST_BURST = 12  # frames
NOISY = 0.5  # degrees of deviation on a channel


def noise_deviation(coordinates: Floats, observed: Mask, order: int = 4) -> Floats:
    """[joints] standard deviation of white noise on a channel, from [frames, joints, 3] and [frames, joints].

    Differences of a high `order` hold little of a movement, and a known multiple of the noise. The largest of
    them, which impacts and spikes make, are clipped.
    """
    if len(coordinates) <= order:
        return np.zeros(coordinates.shape[1])
    power = length(np.diff(coordinates, order, axis=0)) ** 2 / (3 * math.comb(2 * order, order))
    usable = np.logical_and.reduce(_neighbours(observed, order + 1))
    count = usable.sum(axis=0)
    ranked = np.sort(np.where(usable, power, np.inf), axis=0)
    median = np.where(count > 0, ranked[count // 2, np.arange(len(count))], 0)
    return np.sqrt((np.minimum(power, 6 * median) * usable).sum(axis=0) / np.maximum(count, 1))


def smallest_spike(rate: float) -> float:
    """In degrees. At a low rate, a real flick of a wrist or a toe lasts one frame too."""
    return SMALLEST_SPIKE * max(USUAL_RATE / rate, 1) ** 1.5


def find_spikes(coordinates: Floats, deviation: Floats, rate: float) -> Mask:
    """[frames, joints] where a joint leaps away for a frame or two, by far more than its noise or its speed."""
    if len(coordinates) < 5:
        return np.zeros(coordinates.shape[:2], bool)
    around = _neighbours(np.pad(coordinates, ((2, 2), (0, 0), (0, 0)), mode="reflect"), 5)
    a, b, _, c, d = around
    # The middle two of the four neighbours: a second spike among them changes neither much.
    one, other = middle_two(a, b, c, d)
    leap = length(coordinates - (one + other) / 2)
    speed = np.minimum(np.maximum(length(a - b), length(c - d)), length(b - c) + length(a - d))
    return leap > smallest_spike(rate) + 6 * deviation + 1.5 * np.maximum(length(one - other), speed / 2)


def find_bursts(quaternions: Floats, rate: float) -> Mask:
    """[frames] the long passages in which many joints of [frames, joints, 4] have white noise, and elsewhere none."""
    if len(quaternions) < 2 * SHORTEST_BURST:
        return np.zeros(len(quaternions), bool)
    differences = length(np.diff(continuous(quaternions), 4, axis=0)) / (3 * math.comb(8, 4)) ** 0.5
    deviations = np.pad(np.degrees(2 * np.percentile(differences, 60, axis=1)), 2, "edge")
    is_rough = moving_mean(deviations > max(2 * NOISY, 3 * np.median(deviations)), 2) > 0.5
    return run_lengths(is_rough) >= max(SHORTEST_BURST, 0.3 * rate)


def _neighbours(values: np.ndarray, count: int) -> list[np.ndarray]:
    return [values[shift : len(values) - count + 1 + shift] for shift in range(count)]
