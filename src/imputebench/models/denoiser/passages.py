"""Which passages of a take are jittery, and so may be changed."""

import numpy as np

from imputebench.core.arrays import Mask, spans
from imputebench.models.denoiser.smoother import Smoothed, SmootherInput
from imputebench.models.denoiser.velocity_bands import LEVER
from imputebench.motion import rotations
from imputebench.motion.roughness import smallest_spike
from imputebench.motion.windows import frames_in, moving_mean

SURE, LIKELY = 0.9, 0.3  # probabilities of noise
CALM_SHARE = 0.3  # of the frames
LIVELIER, LEAST_SPEED = 2.5, 0.4  # times the speed of the calm frames, and m/s
SMALL_SPIKE, SPIKY_SHARE = 0.04, 0.004
WHITENESS = 1.0  # second differences over the noise itself, which is 2.4 for white noise


def noisy_passages(evidence: SmootherInput, smoothed: Smoothed, rate: float) -> Mask:
    """[frames, joints, 2] the stretches in which noise is likely throughout, and sure for a fifth of a second."""
    likely = moving_mean(np.dstack([smoothed.noisy_rotation, smoothed.noisy_position]), frames_in(0.1, rate))
    end_to_end = np.pad(np.moveaxis(likely, 0, -1), ((0, 0), (0, 0), (0, 1)))
    stretches = np.cumsum(end_to_end <= LIKELY)
    is_sure = np.bincount(stretches, end_to_end.ravel() > SURE)[stretches].reshape(end_to_end.shape) > 0
    noisy = np.moveaxis((is_sure & (end_to_end > LIKELY))[..., :-1], -1, 0)
    return noisy & ~_sudden_moves(np.any(noisy, axis=(1, 2)), evidence, smoothed, rate)[:, None, None]


def spiked_frames(evidence: SmootherInput, rate: float) -> Mask:
    """[frames, joints] where the angle stage took out a spike. Small ones count only in a take with many large ones."""
    sizes = np.degrees(2 * evidence.removed[..., 1] / LEVER) / smallest_spike(rate)
    return sizes > (SMALL_SPIKE if (sizes > 1).mean() > SPIKY_SHARE else 1)


def _sudden_moves(suspect: Mask, evidence: SmootherInput, smoothed: Smoothed, rate: float) -> Mask:
    """[frames] the suspect passages of an otherwise clean take in which the body also moves far more than elsewhere.

    Noise does not wait for a jump, but the shock of a landing does. White noise is noise wherever it is.
    """
    moves = np.zeros_like(suspect)
    if (~suspect).mean() < CALM_SHARE or not suspect.any():
        return moves
    speeds = rate * rotations.length(np.gradient(smoothed.positions, axis=0)).mean(axis=1)
    least = max(LIVELIER * speeds[~suspect].mean(), LEAST_SPEED)
    for start, stop in spans(suspect):
        noise = (evidence.tracks[..., :3] - smoothed.positions)[start:stop]
        roughness = rotations.length(np.diff(noise, 2, axis=0)).sum() + 2 * evidence.removed[start:stop, :, 0].sum()
        is_white = roughness > WHITENESS * rotations.length(noise).sum()
        moves[start:stop] = speeds[start:stop].mean() > least and not is_white
    return moves
