"""Takes for training the smoother: clean motion of many styles, and the same as many kinds of tracker would see it."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TypeVar

import numpy as np
from scipy.interpolate import CubicSpline, make_interp_spline
from scipy.ndimage import gaussian_filter1d
from scipy.special import expit

from imputebench.core.arrays import Floats
from imputebench.core.recording import Recording
from imputebench.corruptions.noise import RotationNoise
from imputebench.corruptions.tracker import burst_frames, smoothed_noise
from imputebench.metrics.world_scores import TruePaths
from imputebench.motion import rotations
from imputebench.motion.faults import METRES_A_DEGREE
from imputebench.motion.inverse_kinematics import Goals, reach
from imputebench.motion.poses import rate_of, rotating_joints, skeleton_of, varying
from imputebench.motion.reference import Reference, reference_of, with_reference
from imputebench.motion.skeleton import Skeleton

RATES = {20.0: 0.03, 24.0: 0.07, 30.0: 0.42, 60.0: 0.2, 100.0: 0.05, 120.0: 0.23}
NOISES = {"none": 0.32, "white": 0.12, "jitter": 0.33, "root": 0.1, "world": 0.13}
SECONDS = (2.5, 8.0)
TURNS = ("Zrotation", "Xrotation", "Yrotation")

Choice = TypeVar("Choice")


def clean_take(clips: Sequence[Recording], rng: np.random.Generator) -> Recording:
    """A piece of a clip at another speed, size and rate, at times smoothed or keyed; or an invented motion."""
    rate, seconds = _pick(RATES, rng), rng.uniform(*SECONDS)
    if rng.random() < 0.1:
        return _invented(round(seconds * rate), rate, rng)
    # Clips are weighted by the root of their length, or a few long ones would crowd out the short walks and runs.
    weights = np.sqrt([len(clip) for clip in clips])
    clip = clips[rng.choice(len(clips), p=weights / weights.sum())]
    speeds = np.full(round(seconds * rate), 1.0 if rng.random() < 0.5 else np.exp(rng.uniform(-0.5, 0.6)))
    if rng.random() < 0.3:  # sudden moves amid stillness, which must not pass for bursts of noise
        speeds *= 0.02 + 1.6 * expit(5 * smoothed_noise(speeds.shape, 0.5 * rate, rng))
    moments = np.cumsum(speeds.clip(max=2.2)) * rate_of(clip) / rate
    moments = moments[moments < len(clip) - 1]
    moments += rng.integers(int(len(clip) - moments[-1]))
    first = int(moments[0])
    curves = _curves(clip.with_values(clip.values[first : int(moments[-1]) + 2]))
    style = rng.random()
    if style < 0.3:
        curves = gaussian_filter1d(curves, rng.uniform(0.005, 0.04) * rate_of(clip), axis=0, mode="nearest")
    keys = np.arange(len(curves))
    if style > 0.88:
        keys = np.unique([0, *np.cumsum(rng.integers(6, 40, len(curves))).clip(max=len(curves) - 1)])
    path = make_interp_spline(keys, curves[keys], k=1) if style > 0.93 else CubicSpline(keys, curves[keys])
    skeleton = skeleton_of(clip)
    skeleton = replace(skeleton, metres=skeleton.unit * np.exp(rng.normal(0, 0.15)), t_pose=None)
    values = _channels(clip, path(moments - first))
    if rng.random() < 0.1:  # a cycle that is played on the spot
        values[:, skeleton.position_columns[0, [0, 2]]] = 0
    if rng.random() < 0.5:
        values[:, rotating_joints(clip).columns[1:][rng.random(len(skeleton.names) - 1) < 0.15]] = 0
    return skeleton.recording(values, rate=rate)


def noisy_values(take: Recording, real_errors: Sequence[Floats], rng: np.random.Generator) -> Floats:
    """`real_errors` are paths [frames, 3] by which a real tracker missed a joint, in metres at 30 Hz."""
    kind, values, skeleton = _pick(NOISES, rng), take.values.copy(), skeleton_of(take)
    columns = rotating_joints(take).columns[1:]
    columns = columns[varying(values[:, columns]).any(axis=1) | (rng.random() < 0.3)]
    if rng.random() < 0.2:
        columns = columns[rng.random(len(columns)) < rng.uniform(0.15, 0.8)]
    if kind == "white":
        level = _between(0.01, 0.25, rng)
        noise = RotationNoise(level, str(rng.choice(["uniform", "uniform", "gaussian", "correlated"])))
        values[:, columns] += noise.draw(len(take), len(columns), rng)
    if kind == "jitter":
        values[:, columns] += _jitter((len(take), *columns.shape), rate_of(take), rng)
    if kind == "root" or (kind in ("white", "jitter") and rng.random() < 0.35):
        noise_of_root = (
            _jitter((len(take), 2, 3), rate_of(take), rng) * rng.permutation([1, rng.random() < 0.7])[:, None]
        )
        values[:, skeleton.position_columns[0]] += noise_of_root[:, 0] * METRES_A_DEGREE / skeleton.unit
        values[:, skeleton.rotation_columns([0])[0]] += noise_of_root[:, 1]
    if kind == "world":
        return _tracked_in_world(take, real_errors, rng)
    return values


def varied(take: Recording, rng: np.random.Generator) -> Recording:
    """A take with a reference at another speed, size or rate, or with bones of fixed length as most exporters give."""
    skeleton, reference = skeleton_of(take), reference_of(take)
    assert reference
    rate, speed, size = 30.0, 1.0, np.exp(rng.normal(0, 0.15))
    if rng.random() < 0.3:
        rate, speed = float(rng.choice([24.0, 30.0, 60.0])), np.exp(rng.uniform(-0.25, 0.25))
    moments = np.arange(0, len(take) - 1, speed * rate_of(take) / rate)
    curves, positions = (
        CubicSpline(np.arange(len(take)), part)(moments) for part in (_curves(take), reference.positions)
    )
    values = _channels(take, curves)
    if rng.random() < 0.2:
        values[:, skeleton.position_columns[1:]] = skeleton.offsets[1:]
    resized = replace(skeleton, metres=size * skeleton.unit)
    return with_reference(resized.recording(values, rate=rate), Reference(reference.joints, size * positions))


def polished(take: Recording) -> Recording:
    """A tracker's take with its noise smoothed away, at twice the speed. Its style is then no sign of noise."""
    curves = gaussian_filter1d(_curves(take), 0.15 * rate_of(take), axis=0)
    curves = CubicSpline(np.arange(len(take)), curves)(np.arange(0, len(take) - 1, 0.25))
    return skeleton_of(take).recording(_channels(take, curves), rate=8 * rate_of(take))


def tracker_errors(takes: Sequence[Recording]) -> list[Floats]:
    """The quick part of each referenced joint's error."""
    errors = []
    for take in takes:
        paths = TruePaths.of(take)
        error = skeleton_of(take).world_positions(take.values)[:, paths.joints] - paths.positions
        errors += list((error - gaussian_filter1d(error, 0.15 * paths.rate, axis=0)).swapaxes(0, 1))
    return errors


def _jitter(shape: tuple[int, ...], rate: float, rng: np.random.Generator) -> Floats:
    """[frames, joints, 3] degrees: smoothed or not, steady or in bursts, alike in all joints or not."""
    width = 0.1 if rng.random() < 0.3 else _between(0.5, max(0.05 * rate, 1.2), rng)
    noise = _between(0.7, 7, rng) * smoothed_noise(shape, width, rng)
    if rng.random() < 0.4:
        noise *= np.exp(rng.normal(-0.2, 0.6, (shape[1], 1)) + rng.normal(0, 0.3, shape[1:]))
    course = rng.random()
    if course < 0.25:
        noise *= 1.5 * burst_frames(shape[0], rate, rng)[:, None, None]
    elif course < 0.45:
        noise *= np.exp(0.8 * smoothed_noise((*shape[:2], 1), 0.3 * rate, rng) - 0.5)
    return noise


def _tracked_in_world(take: Recording, real_errors: Sequence[Floats], rng: np.random.Generator) -> Floats:
    """As a tracker of video gives it: the skeleton is fitted to positions that are noisy."""
    skeleton, joints, rate = skeleton_of(take), rotating_joints(take), rate_of(take)
    shape = (len(take), len(skeleton.names))
    if rng.random() < 0.35:
        noise = 0.005 * _jitter((*shape, 3), rate, rng)
    else:
        paths = [real_errors[pick] for pick in rng.integers(len(real_errors), size=shape[1])]
        paths = [np.resize(np.roll(path, rng.integers(len(path)), axis=0), (400, 3)) for path in paths]
        noise = CubicSpline(np.arange(400), np.stack(paths, axis=1))(np.arange(len(take)) * 30 / rate)
        noise *= _between(0.7, 3, rng)
    turning = np.broadcast_to(100.0 * varying(take.values[:, joints.columns]).any(axis=1), shape)
    shifting = np.broadcast_to(10.0 * varying(skeleton.translations(take.values)), (*shape, 3))
    goals = Goals(skeleton.world_positions(take.values) + noise, np.ones(shape), turning, shifting)
    given = skeleton.unit * skeleton.translations(take.values), skeleton.quaternions(take.values)
    translations, quaternions = reach(skeleton, *given, goals)
    return skeleton.with_translations(joints.put(take.values, quaternions), translations / skeleton.unit)


def _invented(frames: int, rate: float, rng: np.random.Generator) -> Recording:
    """A few joints that wander smoothly and widely, so that no motion is taken for noise because it is not human."""
    count = int(rng.integers(2, 9))
    parents = (-1, *(int(rng.integers(max(joint - 2, 0), joint)) for joint in range(1, count)))
    offsets = rng.normal(0, _between(0.1, 0.6, rng), (count, 3))
    channels = (("Xposition", "Yposition", "Zposition", *TURNS), *[TURNS] * (count - 1))
    skeleton = Skeleton(tuple(map(str, range(count))), parents, offsets, channels, metres=1)
    shape, width = (frames, 3 + 3 * count), _between(0.09, 0.5, rng) * rate
    values = smoothed_noise(shape, width, rng) + rng.uniform(0, 2) * smoothed_noise(shape, 3 * width, rng)
    if rng.random() < 0.3:
        values = np.sin(np.arange(frames)[:, None] * rng.uniform(0.5, 1.2, shape[1]) / width + values[0] * 9)
    values *= _between(8, 25, rng)
    values[:, :3] *= _between(0.003, 0.1, rng)
    return skeleton.recording(values, rate=rate)


def _curves(take: Recording) -> Floats:
    """[frames, n] that can be interpolated: translations and continuous quaternions."""
    skeleton = skeleton_of(take)
    parts = skeleton.translations(take.values), rotations.continuous(skeleton.quaternions(take.values))
    return np.concatenate(parts, axis=-1)


def _channels(take: Recording, curves: Floats) -> Floats:
    values = rotating_joints(take).put(
        np.zeros((len(curves), len(take.channels))), rotations.normalise(curves[..., 3:])
    )
    return skeleton_of(take).with_translations(values, curves[..., :3])


def _pick(shares: dict[Choice, float], rng: np.random.Generator) -> Choice:
    return list(shares)[rng.choice(len(shares), p=list(shares.values()))]


def _between(low: float, high: float, rng: np.random.Generator) -> float:
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))
