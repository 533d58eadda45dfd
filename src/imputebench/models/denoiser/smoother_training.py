"""Training the smoother, on synthetic noise over clean clips and on a real tracker's takes against their reference."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from imputebench.core.recording import Recording
from imputebench.metrics.world_scores import TruePaths
from imputebench.models.denoiser.angle_stage import denoise_angles
from imputebench.models.denoiser.muon import Muon
from imputebench.models.denoiser.network import BandDenoiser
from imputebench.models.denoiser.smoother import SmootherInput, skeleton_tracks
from imputebench.models.denoiser.smoother_network import SmootherNetwork, velocity_changes
from imputebench.models.denoiser.tracked_motion import clean_take, noisy_values, polished, tracker_errors, varied
from imputebench.models.denoiser.velocity_bands import HIGH, Bands, anchored, split
from imputebench.motion import rotations
from imputebench.motion.feet import STANDING_SPEED
from imputebench.motion.poses import rate_of, rotating_joints, skeleton_of
from imputebench.motion.reference import reference_of
from imputebench.motion.windows import frames_in, moving_mean
from imputebench.training.loop import Losses, TrainingJob, adam, train
from imputebench.training.runtime import FitLog, Runtime

JOINTS, TOKENS = 14, 64  # of a window
SYNTHETIC_WINDOWS, REAL_WINDOWS = 5, 3  # in a batch
REAL_SHARE = 0.12  # of the examples
NOISY_SPEED = 0.04  # m/s of error, from which a track counts as noisy
PLACE_WEIGHTS = (10.0, 25.0)  # a second, for positions and rotations: an error of 1 cm weighs as one of 10 cm/s
SHARES, REAL_SHARES = (1.0, 0.8), (3.0, 0.1)  # of the loss, for positions and rotations
LEARNING_RATE = 0.003


@dataclass(frozen=True, eq=False)
class Example:
    """`errors` [joints, 7, frames] of the tracks, and `labels` [joints, 3, tokens] for the network's verdicts.

    `weights` [joints, 2] of position and rotation are 0 where the truth is unknown. A real take's errors have offsets.
    """

    bands: Bands
    errors: Tensor
    labels: Tensor
    weights: Tensor
    rate: float
    is_real: bool


def make_examples(
    angle_network: BandDenoiser, clips: Sequence[Recording], real: Sequence[Recording], count: int, seed: int
) -> list[Example]:
    """From clean `clips`, and from `real` takes that have a reference."""
    rng, errors, examples = np.random.default_rng(seed), tracker_errors(real), []
    exercises = list(map(polished, real))
    for index in range(count):
        if index < REAL_SHARE * count:
            take = varied(real[index % len(real)], rng)
            examples.append(_example(angle_network, take, take.values, rng))
        else:
            take = clean_take(exercises if rng.random() < 0.08 else clips, rng)
            examples.append(_example(angle_network, take, noisy_values(take, errors, rng), rng))
    return examples


def _example(angle_network: BandDenoiser, truth: Recording, noisy: np.ndarray, rng: np.random.Generator) -> Example:
    skeleton, rate, joints = skeleton_of(truth), rate_of(truth), rotating_joints(truth)
    moving = joints.moving(noisy)
    observed = np.ones((len(truth), moving.sum()), bool)
    denoised = denoise_angles(angle_network, noisy, joints.only(moving), observed, rate, only_rough=True)
    given, tracks, true = (skeleton_tracks(skeleton, values) for values in (noisy, denoised, truth.values))
    for other in given, true:
        other[..., 3:] *= np.sign((other[..., 3:] * tracks[..., 3:]).sum(axis=-1, keepdims=True))
    evidence = SmootherInput.of(skeleton, given, tracks)
    heights = evidence.heights if rng.random() < 0.9 else np.full_like(evidence.heights, HIGH)
    bands = split(tracks, evidence.removed, heights, np.array(skeleton.parents), rate)

    weights, order = np.ones((len(moving), 2)), rng.random(len(moving))
    wrong = np.diff(given - true, axis=0) * rate
    wrong_speeds = np.stack([rotations.length(wrong[..., :3]), rotations.length(wrong[..., 3:])], axis=-1)
    noisy_labels = (2 * moving_mean(wrong_speeds, frames_in(0.15, rate)) / NOISY_SPEED - 1).clip(0, 1)
    if is_real := reference_of(truth) is not None:
        paths = TruePaths.of(truth)
        # Where the reference has no answer, a low-pass stands in for one, at little weight.
        true = moving_mean(moving_mean(tracks, frames_in(0.07, rate)), frames_in(0.07, rate))
        true[:, paths.joints, :3] = paths.positions
        weights *= 0.1
        weights[paths.joints, 0], order[paths.joints] = 1, -1
        noisy_labels[..., 0], noisy_labels[..., 1] = 1, moving
    standing = rotations.length(np.diff(true[..., :3], axis=0)) * rate < STANDING_SPEED
    labels = functional.avg_pool1d(_tensor(np.dstack([noisy_labels, standing])), bands.stride, ceil_mode=True)
    kept = np.resize(np.argsort(order), JOINTS)
    bands = bands.part(kept, slice(0, len(truth)))
    return Example(
        bands, _tensor(tracks - true)[kept], labels[kept], torch.tensor(weights[kept]).float(), rate, is_real
    )


def train_smoother(
    network: SmootherNetwork, training: Sequence[Example], validation: Sequence[Example], steps: int, runtime: Runtime
) -> FitLog:
    matrices = [value for name, value in network.named_parameters() if value.ndim == 2 and "head" not in name]
    others = [value for name, value in network.named_parameters() if value.ndim < 2 or "head" in name]
    optimisers = [Muon(matrices, 2 * LEARNING_RATE), adam(others, LEARNING_RATE, (0.9, 0.98))]
    real, synthetic = ([one for one in training if one.is_real == is_real] for is_real in (True, False))

    def step(index: int, rng: np.random.Generator) -> Losses:
        windows = [
            _window(examples[pick], rng)
            for examples, count in ((real, REAL_WINDOWS), (synthetic, SYNTHETIC_WINDOWS))
            for pick in rng.integers(len(examples), size=count)
        ]
        loss = _loss(network, windows)
        network.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        for optimiser in optimisers:
            optimiser.step()
        return {"loss": loss}

    def validate() -> float:
        return float(np.mean([_loss(network, [example]).item() for example in validation]))

    return train(TrainingJob(network, optimisers, step, validate, steps, REAL_WINDOWS + SYNTHETIC_WINDOWS), runtime)


def _window(example: Example, rng: np.random.Generator) -> Example:
    bands, stride = example.bands, example.bands.stride
    first = int(rng.integers(max(bands.world.shape[-1] // stride - TOKENS, 0) + 1))
    tokens, steps = slice(first, first + TOKENS), slice(first * stride, (first + TOKENS) * stride)
    bands = bands.part(slice(None), tokens)
    errors = example.errors[..., steps.start : steps.stop + 1]
    return Example(bands, errors, example.labels[..., tokens], example.weights, example.rate, example.is_real)


def _loss(network: SmootherNetwork, windows: Sequence[Example]) -> Tensor:
    """Errors of velocity and position, as a logarithm so that all levels of noise weigh alike; and of the verdicts."""
    losses = []
    for tokens in {window.labels.shape[-1] for window in windows}:
        alike = [window for window in windows if window.labels.shape[-1] == tokens]
        outputs = network(torch.stack([window.bands.features for window in alike]))
        for window, gains, verdicts in zip(alike, *outputs, strict=True):
            error = _track_error(window, velocity_changes(window.bands, gains))
            losses.append(error + functional.binary_cross_entropy_with_logits(verdicts, window.labels))
    return torch.stack(losses).mean()


def _track_error(window: Example, changes: Tensor) -> Tensor:
    errors, stride = window.errors + changes @ _integrator(changes.shape[-1], window.rate), window.bands.stride
    speeds = _sizes(errors.diff() * window.rate).mean(-1)
    if window.is_real:
        sizes, shares = speeds + _sizes(errors - errors.mean(-1, keepdim=True)).mean(-1), REAL_SHARES
    else:
        # At a high rate, steps between tokens matter most: those between frames hold the truth's own jitter.
        coarse = _sizes(errors[..., ::stride].diff() * window.rate / stride)
        # A joint that slides while it should stand is seen more than one that is as far off in flight.
        sliding = (coarse * (1 + window.labels[:, 2:, : coarse.shape[-1]])).mean(-1)
        sizes, shares = 0.2 * speeds + 0.4 * sliding + torch.tensor(PLACE_WEIGHTS) * _sizes(errors).mean(-1), SHARES
    by_track = (sizes * window.weights).sum(0) / (JOINTS * window.weights.mean())
    return torch.log1p(by_track / 0.03) @ torch.tensor(shares)


def _sizes(errors: Tensor) -> Tensor:
    """[joints, 2, frames] lengths of the errors in position and in rotation."""
    return (torch.block_diag(torch.ones(1, 3), torch.ones(1, 4)) @ errors.square() + 1e-8).sqrt()


@cache
def _integrator(steps: int, rate: float) -> Tensor:
    """`anchored` as a matrix [steps, frames], for changes in m/s."""
    return torch.tensor(anchored(np.eye(steps) / rate, rate).T, dtype=torch.float32)


def _tensor(values: np.ndarray) -> Tensor:
    """[frames, joints, n] as [joints, n, frames]."""
    return torch.from_numpy(values.transpose(1, 2, 0).astype(np.float32, order="C"))
