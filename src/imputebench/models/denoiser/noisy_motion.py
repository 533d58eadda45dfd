"""Training pairs for a blind denoiser: clips at many speeds and rates, under noise of many kinds and levels."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.interpolate import CubicSpline
from scipy.ndimage import gaussian_filter1d

from imputebench.core.arrays import Floats
from imputebench.core.errors import InputError
from imputebench.core.recording import Recording
from imputebench.corruptions.noise import RotationNoise, correlate
from imputebench.motion import rotations
from imputebench.motion.charts import Chart
from imputebench.motion.poses import USUAL_RATE, bridge_angles, joints_of

# With the network's margin, these are lengths that the FFT is quick at.
WINDOWS = (16, 48, 80, 144, 272, 336, 464, 720)
WINDOW_SHARES = np.array((2, 5, 8, 12, 20, 15, 15, 23))
MOST_WINDOWS = 6
MOST_JOINTS = 20


@dataclass(frozen=True)
class TrainingPair:
    """Chart coordinates [frames, joints, 3] in degrees; `noisy` is NaN where a frame is lost."""

    clean: Floats
    noisy: Floats
    rate: float


class NoisyMotion:
    def __init__(self, recordings: Sequence[Recording]) -> None:
        self.recordings = recordings
        self.joints = [joints_of(recording) for recording in recordings]
        self.lengths = np.array([len(recording) for recording in recordings])
        if self.lengths.max(initial=0) < WINDOWS[0]:
            raise InputError(
                f"Training and validation each need a clip of {WINDOWS[0]} frames or more. "
                "Add longer clips, or use the shipped weights with model.pretrained=true."
            )

    def draw(self, frames: int, rng: np.random.Generator) -> list[TrainingPair]:
        """Windows of one length and one number of joints, with about `frames` frames in all."""
        shares = WINDOW_SHARES * (self.lengths.max() >= np.array(WINDOWS))
        window = int(rng.choice(WINDOWS, p=shares / shares.sum()))
        most = min(MOST_JOINTS, *(len(joints.names) for joints in self.joints))
        joints = most if rng.random() < 0.85 else int(rng.integers(1, most + 1))
        return [self._pair(window, joints, rng) for _ in range(np.clip(round(frames / window), 1, MOST_WINDOWS))]

    def _pair(self, window: int, count: int, rng: np.random.Generator) -> TrainingPair:
        stride = min(rng.choice([1, 2, 3, 4, 5], p=[0.72, 0.12, 0.03, 0.1, 0.03]), self.lengths.max() // window)
        speed = np.exp(rng.uniform(-0.8, 0.4)) if stride == 1 and rng.random() < 0.3 else 1.0
        span = min(int((window - 1) * stride * speed) + 1, self.lengths.max())
        # Clips are weighted by the root of their length, or a few long ones would crowd out the short walks and runs.
        weights = np.sqrt(self.lengths) * (self.lengths >= span)
        pick = rng.choice(len(weights), p=weights / weights.sum())
        recording, joints = self.recordings[pick], self.joints[pick]
        start = rng.integers(len(recording) - span + 1)
        chosen = rng.permutation(len(joints.names))[:count]
        orders = [joints.orders[joint] for joint in chosen]
        angles = recording.values[start : start + span : stride, joints.columns[chosen]]
        clean = Chart(bridge_angles(angles, orders), orders).coordinates
        if len(clean) != window:
            clean = CubicSpline(np.linspace(0, 1, len(clean)), clean)(np.linspace(0, 1, window))
        # Other systems smooth what they export, and leave unused joints still.
        if rng.random() < 0.2:
            smooth = gaussian_filter1d(
                np.pad(clean, ((12, 12), (0, 0), (0, 0)), "reflect", reflect_type="odd"),
                rng.uniform(0.5, 3 / stride**0.5),
                axis=0,
            )
            clean = smooth[12:-12]
        if rng.random() < 0.15:
            clean = clean * (rng.random((count, 1)) > rng.uniform(0, 0.6))
        if rng.random() < 0.25:
            clean = _mix_axes(clean, rng)
        clean = clean[:: rng.choice([1, -1], p=[0.8, 0.2])] * np.exp(rng.normal(0, 0.2))
        rate = (recording.rate or USUAL_RATE) / stride / speed ** rng.random()
        return TrainingPair(clean, clean + _noise(window, count, rng), rate)


def _noise(frames: int, joints: int, rng: np.random.Generator) -> Floats:
    level = np.exp(rng.uniform(np.log(0.018), np.log(0.3)) if rng.random() < 0.85 else rng.uniform(-6.5, -4))
    kind = rng.choice(["uniform", "gaussian", "correlated", "none"], p=[0.58, 0.15, 0.12, 0.15])
    noise = RotationNoise(level, "uniform" if kind == "uniform" else "gaussian").draw(frames, joints, rng)
    if kind == "correlated":
        noise = correlate(noise, rng.uniform(0.2, 0.88))
    # Joints near gimbal lock are charted along other axes than those that the noise came on.
    tilted = rng.random(joints) < rng.choice([0, 0.1, 0.3])
    noise[:, tilted] = _mix_axes(noise[:, tilted], rng)
    spread = rng.random()
    if kind == "none":
        noise *= 0
    elif spread < 0.12:
        noise *= rng.random((joints, 1)) < rng.uniform(0.1, 0.5)
    elif spread < 0.22:
        noise *= np.exp(rng.normal(-0.3, 0.6, (joints, 1)) + rng.normal(0, 0.3, (joints, 3)))
    others = 0.3 if kind == "none" else 0.06
    if rng.random() < others:
        noise += RotationNoise(np.exp(rng.uniform(-4, -1)), "spikes").draw(frames, joints, rng)
    if rng.random() < others:
        noise += RotationNoise(rng.uniform(0.02, 0.3), "missing").draw(frames, joints, rng)
    return noise


def _mix_axes(values: Floats, rng: np.random.Generator) -> Floats:
    """Turn each joint's three coordinates to random other axes."""
    turns = rotations.quaternion_to_matrix(rotations.normalise(rng.normal(size=(values.shape[1], 4))))
    return (values.swapaxes(0, 1) @ turns).swapaxes(0, 1)
