"""The frames of reference in which a hidden marker may lie almost still, and the donors' motion as seen from each."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from imputebench.core.arrays import Floats, Indices
from imputebench.models.markers.context import CLOSE_DONORS, Context
from imputebench.motion.rigid_bodies import triad_axes

TRIADS = 7
REUSE_PENALTY = 1.5  # on a triad's score, for each use of one of its markers in a better triad
MOTION_SECONDS = 0.025  # half the time over which velocity and acceleration are taken
MOVING_DONORS = 4  # the closest, whose own velocity and acceleration shake the skin


@dataclass(frozen=True, eq=False)
class View:
    """Some frames, from each reference. The last four are [references, frames, donors, 3], along its `axes`.

    `posture` is where the donors are, and `posture_change` how that changes. The `velocities` and `accelerations`
    are of the closest donors through the room.
    """

    origins: Floats  # [references, frames, 3]
    axes: Floats  # [references, frames, 3, 3]
    posture: Floats
    posture_change: Floats
    velocities: Floats
    accelerations: Floats

    def to_local(self, path: Floats) -> Floats:
        return np.einsum("rfi,rfij->rfj", path - self.origins, self.axes)

    def to_room(self, local: Floats) -> Floats:
        return np.einsum("rfij,rfj->rfi", self.axes, local) + self.origins


class References:
    """The best few triads of close donors; the closest donor with the room's axes; and the room itself."""

    def __init__(self, positions: Floats, context: Context, rate: float) -> None:
        self.positions, self.donors = positions, context.donors
        self.step = max(1, round(MOTION_SECONDS * rate))
        self.triads = _steadiest_triads(positions[context.frames], context)

    def view(self, frames: Indices) -> View:
        around = self._donors_at(frames[:, None] + np.arange(-self.step, self.step + 1))
        earlier, now, later = _last(around[:, ::-1]), around[:, self.step], _last(around)
        origins, axes, posture = self._place(now)
        # Where a donor is unknown on both sides, nothing is taken to change.
        change = np.nan_to_num(self._place(later)[2] - self._place(earlier)[2])
        velocities = np.nan_to_num((later - earlier)[:, :MOVING_DONORS])
        accelerations = np.nan_to_num((later - 2 * now + earlier)[:, :MOVING_DONORS])
        return View(origins, axes, posture, change, velocities @ axes, accelerations @ axes)

    def _donors_at(self, frames: Indices) -> Floats:
        inside = frames.clip(0, len(self.positions) - 1)
        return np.where((inside == frames)[..., None, None], self.positions[inside[..., None], self.donors], np.nan)

    def _place(self, donors: Floats) -> tuple[Floats, Floats, Floats]:
        """The references' origins and axes, and the `donors` [frames, donors, 3] in them."""
        triads = donors[:, self.triads].swapaxes(0, 1)
        unturned = np.concatenate([donors[:, :1].swapaxes(0, 1), np.zeros((1, len(donors), 3))])
        origins = np.concatenate([triads[:, :, 0], unturned])
        axes = np.concatenate([triad_axes(triads), np.broadcast_to(np.eye(3), (*unturned.shape, 3))])
        return origins, axes, (donors - origins[:, :, None]) @ axes


def _last(around: Floats) -> Floats:
    """[frames, donors, 3]: the last positions of the windows `around` [frames, window, donors, 3] the frames.

    A path that ends sooner, as all do with the trial, goes on as its own mirror image through its end. Its velocity
    and acceleration then change smoothly up to there, and so does the fill that follows them.
    """
    last, step = around[:, -1].copy(), around.shape[1] // 2
    frames, donors = np.nonzero(np.isnan(last[..., 0]))
    paths, each = around[frames, :, donors], np.arange(len(frames))
    ahead = np.isnan(paths[:, step + 1 :, 0]).argmax(axis=1)
    last[frames, donors] = 2 * paths[each, step + ahead] - paths[each, 2 * ahead]
    return last


def _steadiest_triads(positions: Floats, context: Context) -> Indices:
    """[triads, 3] donors in whose frame the marker moves least during a gap's time, and which differ among them."""
    close = min(CLOSE_DONORS, len(context.donors))
    triads = np.array(list(combinations(range(close), 3)), np.intp).reshape(-1, 3)
    corners = positions[:, context.donors[triads]]
    axes = triad_axes(corners)
    local = np.einsum("fti,ftij->ftj", positions[:, context.marker, None] - corners[:, :, 0], axes)
    lag = max(1, context.replay_length // 2)
    movement = np.square(local[lag:] - local[:-lag]).sum(axis=(0, 2))
    movement[(np.abs(np.linalg.det(axes) - 1) > 1e-3).any(axis=0)] = np.inf  # three in a line fix no frame
    chosen, uses = [], np.zeros(close)
    for _ in range(min(TRIADS, np.isfinite(movement).sum())):
        chosen.append(int(np.argmin(movement * REUSE_PENALTY ** uses[triads].sum(axis=1))))
        uses[triads[chosen[-1]]] += 1
        movement[chosen[-1]] = np.inf
    return triads[chosen]
