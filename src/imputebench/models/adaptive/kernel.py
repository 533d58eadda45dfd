"""Predicting one sensor from the others, by kernel ridge regression under a learned metric.

The metric is the average outer product of a first fit's gradients, as in the recursive feature machines of
Radhakrishnan et al. (2024).
"""

import numpy as np
from scipy.linalg import cho_factor, cho_solve

from imputebench.recording import Floats, Indices, Mask

# In steps of about 1/60 s.
LAGS = np.array([-16, -11, -8, -6, -4, -3, -2, -1, 0, 1, 2, 3, 4, 6, 8, 11, 16])
FADE, SPREAD, FOLD = 3.5, 4, 48
FEWEST_FRAMES = 100
DIRECTIONS = 96
BANDWIDTH, RIDGE = 1.0, 0.015
ROWS_AT_ONCE = 128
PW = 0.25


def regress(inputs: Floats, targets: Floats, known: Mask, step: int, memory: int) -> Floats:
    """An estimate of `targets` [frames, axes] from `inputs` [frames, channels], both standardised and complete.

    It learns from at most `memory` of the `known` frames. Its estimate at a known frame comes from a fit that
    left that stretch out, so that it errs there as it does in a gap.
    """
    features = _lagged(inputs, LAGS * step) * np.repeat(np.exp(-np.abs(LAGS) / FADE / 2), inputs.shape[1]).astype("f4")
    features = _unit_spread(features)
    remembered = np.random.default_rng(0).permutation(np.flatnonzero(known))[:memory]
    few = remembered[: max(memory // 3, FEWEST_FRAMES)]
    features = _unit_spread(features @ _metric(features[few], targets[few]))
    # Each frame also predicts its neighbours, and their votes are averaged: several fits for the price of one.
    shifts = np.arange(-SPREAD, SPREAD + 1) * step
    answers = _lagged(targets, shifts)
    folds = np.arange(len(known)) // min(FOLD * step, len(known) // 8) % 2
    remembered = remembered[np.argsort(folds[remembered], kind="stable")]
    half = int((folds[remembered] == 0).sum())
    gram = _kernel(features[remembered], features[remembered])
    votes = np.zeros(answers.shape, dtype=np.float32)
    for fold, part in ((1, slice(half)), (0, slice(half, None)), (None, slice(None))):
        asked = np.flatnonzero(~known if fold is None else known & (folds == fold))
        if len(remembered[part]):
            weights = _solve(gram[part, part] if fold is None else gram[part, part].copy(), answers[remembered[part]])
            votes[asked] = _predict(features[asked], features[remembered[part]], weights)
    return _count_votes(votes.reshape(len(known), len(shifts), -1), shifts, np.where(known, folds, 2))


def _count_votes(votes: Floats, shifts: Indices, fits: Indices) -> Floats:
    """A vote counts only within one fit's frames: next to its edge, that fit has seen the answer."""
    total, weight = np.zeros(votes[:, 0].shape), np.zeros((len(votes), 1))
    for index, shift in enumerate(shifts):
        voters = np.clip(np.arange(len(votes)) - shift, 0, len(votes) - 1)
        counts = ((fits[voters] == fits) & (voters + shift == np.arange(len(votes))))[:, None] * np.exp(
            -abs(index - SPREAD) / 2
        )
        total += counts * votes[voters, index]
        weight += counts
    return total / weight


def _metric(features: Floats, targets: Floats) -> Floats:
    """[features, directions]: stretches the directions along which the targets change, and drops the idle ones."""
    distances = _distances(features, features)
    gram = np.exp(-0.7 * distances)
    pulls = np.where(distances > 1e-2, gram / np.maximum(distances, 1e-2), 0)
    outer = np.zeros(2 * features.shape[1:])
    for weights in _solve(gram, targets.astype(np.float32)).T[:, :, None]:
        gradients = pulls @ (weights * features) - (pulls @ weights) * features
        outer += gradients.T @ gradients
    strengths, directions = np.linalg.eigh(outer)
    return (directions * np.maximum(strengths, 0) ** PW)[:, -DIRECTIONS:].astype(np.float32)


def _lagged(values: Floats, lags: Indices) -> Floats:
    frames = np.clip(np.arange(len(values))[:, None] + lags, 0, len(values) - 1)
    return values.astype(np.float32)[frames].reshape(len(values), -1)


def _unit_spread(features: Floats) -> Floats:
    return features / np.float32(np.sqrt(features[:: -(-len(features) // 4096)].var(axis=0).sum()) + 1e-6)


def _distances(first: Floats, second: Floats) -> Floats:
    squares = (-2 * first) @ second.T
    squares += np.einsum("ij,ij->i", first, first)[:, None]
    squares += np.einsum("ij,ij->i", second, second)
    return np.sqrt(np.abs(squares, out=squares), out=squares)


def _kernel(first: Floats, second: Floats) -> Floats:
    """Matérn 3/2."""
    scaled = _distances(first * np.float32(BANDWIDTH), second * np.float32(BANDWIDTH))
    for rows in np.array_split(scaled, -(-len(scaled) // ROWS_AT_ONCE)):
        decay = np.exp(-rows)
        rows += 1
        rows *= decay
    return scaled


def _predict(features: Floats, remembered: Floats, weights: Floats) -> Floats:
    batches = range(0, len(features), 4 * ROWS_AT_ONCE)
    parts = [_kernel(features[start : start + 4 * ROWS_AT_ONCE], remembered) @ weights for start in batches]
    return np.concatenate([weights[:0], *parts])


def _solve(gram: Floats, targets: Floats) -> Floats:
    """Overwrites `gram`."""
    gram[np.diag_indices_from(gram)] += RIDGE
    return cho_solve(cho_factor(gram.T, overwrite_a=True, check_finite=False), targets, check_finite=False)
