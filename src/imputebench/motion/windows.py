"""Statistics of the frames around each frame. They need NumPy alone, so that `inspect` starts quickly."""

import numpy as np

from imputebench.core.arrays import Floats


def moving_mean(values: np.ndarray, half_width: int) -> Floats:
    """The mean of the frames within `half_width` of each, along the first axis. The ends are mirrored."""
    width = 2 * half_width + 1
    sums = np.cumsum(_mirrored(values, half_width + 1, half_width), axis=0, dtype=float)
    return ((sums[width:] - sums[:-width]) / width).astype(np.result_type(values, np.float32))


def moving_max(values: np.ndarray, half_width: int) -> np.ndarray:
    """The largest value within `half_width` frames of each. On a mask, it widens each run."""
    result, covered, width = _mirrored(values, half_width, half_width), 1, 2 * half_width + 1
    while covered < width:
        shift = min(covered, width - covered)
        result, covered = np.maximum(result[shift:], result[:-shift]), covered + shift
    return result


def feathered(flags: np.ndarray, half_width: int) -> Floats:
    """1 on a mask's runs, easing to 0 over twice `half_width` frames on either side."""
    half = (half_width + 1) // 2
    return moving_mean(moving_mean(moving_max(flags, 2 * half), half), half).clip(0, 1).round(6)


def middle_two(a: Floats, b: Floats, c: Floats, d: Floats) -> tuple[Floats, Floats]:
    """Of four values, the two that are neither the least nor the greatest, in either order."""
    return np.maximum(np.minimum(a, b), np.minimum(c, d)), np.minimum(np.maximum(a, b), np.maximum(c, d))


def frames_in(seconds: float, rate: float) -> int:
    return max(round(seconds * rate), 1)


def _mirrored(values: np.ndarray, before: int, after: int) -> np.ndarray:
    return values[np.pad(np.arange(len(values)), (before, after), mode="reflect")]
