"""The ways in which two frames can be alike. Their weighted sum is the covariance of the hidden marker's position.

The constants were chosen on ACCAD's Male1 and Female. The weights are only a start: each gap's regression fits its own.
"""

from dataclasses import dataclass

import numpy as np

from imputebench.core.arrays import Floats, squared_distances
from imputebench.models.markers.context import Context
from imputebench.models.markers.references import View

WEIGHTS = {
    "linear in posture": 1.9,
    "smooth in posture": 0.75,
    "linear in acceleration": 0.1,
    "smooth in posture and motion": 0.16,
    "linear in posture, drifting": 0.045,
    "smooth in posture, drifting": 0.047,
    "jitter": 0.27,
    "wobble": 0.018,
    "sway": 0.007,
    "slip": 0.04,
    "noise": 0.012,
}
POSTURE_SCALE, MOTION_SCALE = 1.4, 1.0  # in deviations of the features
DRIFT, JITTER, WOBBLE, SWAY, SLIP = 0.6, 0.012, 0.05, 0.45, 2.5  # seconds
LEAST_MOVEMENT = 0.6  # mm; a donor that moves less shows mostly noise
GAP_SHARE = 0.3  # of a feature's variance that is taken in the gap
# A donor's weight falls with these powers of its distance, its spread, and its variance in the frame of reference.
LINEAR_POWERS, SMOOTH_POWERS = (1.1, 0.6, 0.47), (1.1, 0.5, 0.3)


@dataclass(frozen=True, eq=False)
class Features:
    """`seconds` [frames], and four sets of [references, frames, features] of unit total variance."""

    seconds: Floats
    linear: Floats
    acceleration: Floats
    posture: Floats
    motion: Floats


class Scaler:
    """Centres and weighs the donors' motion.

    Its variance counts in the gap too, so that a donor which only begins to move there cannot throw the fill.
    """

    def __init__(self, training: View, gap: View, context: Context) -> None:
        self._centres, self._weights = [], []
        for (trained, powers), (wanted, _) in zip(_parts(training), _parts(gap), strict=True):
            centre, count = trained.mean(axis=1, keepdims=True), trained.shape[2]
            variances = [np.square(part - centre).sum(axis=3).mean(axis=1) for part in (trained, wanted)]
            variance = (1 - GAP_SHARE) * variances[0] + GAP_SHARE * variances[1] + LEAST_MOVEMENT**2
            distances = np.maximum(context.distances[:count], 1)
            weights = distances ** -powers[0] * context.spreads[:count] ** -powers[1] * variance ** -powers[2]
            weights /= np.sqrt((weights**2 * variance).sum(axis=1, keepdims=True))
            self._centres.append(centre)
            self._weights.append(weights[:, None, :, None])

    def features(self, view: View, seconds: Floats) -> Features:
        linear, acceleration, posture, *motion = (
            ((part - centre) * weights).reshape(*part.shape[:2], -1)
            for (part, _), centre, weights in zip(_parts(view), self._centres, self._weights, strict=True)
        )
        return Features(seconds, linear, acceleration, posture, np.concatenate(motion, axis=2))


def _parts(view: View) -> list[tuple[Floats, tuple[float, float, float]]]:
    return [
        (view.posture, LINEAR_POWERS),
        (view.accelerations, LINEAR_POWERS),
        (view.posture, SMOOTH_POWERS),
        (view.posture_change, SMOOTH_POWERS),
        (view.velocities, SMOOTH_POWERS),
    ]


def kernels(first: Features, second: Features) -> Floats:
    """[references, kernels, frames of the first, frames of the second], in the order of `WEIGHTS`."""
    lag = np.abs(first.seconds[:, None] - second.seconds)
    linear, drift = first.linear @ second.linear.mT, np.exp(-lag / DRIFT)
    posture = squared_distances(first.posture, second.posture)
    smooth = _matern_3(np.sqrt(posture) / POSTURE_SCALE)
    parts = (
        linear,
        smooth,
        first.acceleration @ second.acceleration.mT,
        _matern_3(np.sqrt(posture + squared_distances(first.motion, second.motion)) / MOTION_SCALE),
        linear * drift,
        smooth * drift,
        _matern_3(lag / JITTER),
        _matern_5(lag / WOBBLE),
        _matern_5(lag / SWAY),
        np.exp(-lag / SLIP),
        lag == 0,
    )
    return np.stack(np.broadcast_arrays(*parts), axis=1)


def diagonals(features: Features) -> Floats:
    """[references, kernels, frames]: each frame's `kernels` with itself."""
    values = np.ones((len(features.linear), len(WEIGHTS), len(features.seconds)))
    values[:, 0] = values[:, 4] = np.square(features.linear).sum(axis=2)
    values[:, 2] = np.square(features.acceleration).sum(axis=2)
    return values


def _matern_3(distance: Floats) -> Floats:
    return (1 + distance) * np.exp(-distance)


def _matern_5(distance: Floats) -> Floats:
    return (1 + distance + distance**2 / 3) * np.exp(-distance)
