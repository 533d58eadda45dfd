"""What the smoother sees of a take: each joint's velocity in the world and its own rate of turn, split into bands.

Bands are in Hz and features come about 30 times a second, so that one network serves every rate.
"""

from dataclasses import dataclass

import numpy as np
import torch
from scipy.fft import dct, idct, next_fast_len
from scipy.linalg import solveh_banded
from scipy.ndimage import uniform_filter1d
from torch import Tensor
from torch.nn import functional

from imputebench.core.arrays import Floats
from imputebench.motion import rotations
from imputebench.motion.windows import frames_in

EDGES = (0.6, 1.2, 2.0, 3.2, 5.0, 8.0, 13.0, 22.0)  # Hz
BANDS = len(EDGES) + 1
SLOW_BANDS = 3
TOKEN_RATE = 30.0
LEVER = 0.4  # metres for a unit of quaternion: a turn counts as it moves a point 20 cm from the joint
QUIET = 0.002  # m/s, below which all speeds look alike
CONTEXT_SECONDS = 4.0
DIRECTION_SECONDS = 0.7
ANCHOR_SECONDS = 0.8
JOINTS_COMPARED = 64
NOISE_MARGIN = 5.0
HIGH = 0.6  # metres above the lowest joint, beyond which all heights look alike
FEATURES = 8 * BANDS + 8


@dataclass(frozen=True, eq=False)
class Bands:
    """`world`, `parent` and `turn` are [joints, bands, 3 or 4, steps] in m/s, and add up to the velocity over bands.

    `stray` is the part of `world` that the rest of the body does not bear out.
    `direction` [joints, 3, 3, tokens] projects onto the ways in which the joint has lately moved, and `features` is
    [joints, tokens, FEATURES]. A step lies between two frames, and a token covers `stride` steps.
    """

    world: Tensor
    parent: Tensor
    stray: Tensor
    turn: Tensor
    direction: Tensor
    features: Tensor
    stride: int

    def part(self, joints: np.ndarray | slice, tokens: slice) -> "Bands":
        steps = slice(tokens.start * self.stride, tokens.stop * self.stride)
        world, parent, stray, turn = (
            one[joints, ..., steps] for one in (self.world, self.parent, self.stray, self.turn)
        )
        direction, features = self.direction[joints, ..., tokens], self.features[joints, tokens]
        return Bands(world, parent, stray, turn, direction, features, self.stride)


def tracks_of(positions: Floats, quaternions: Floats) -> Floats:
    """[frames, joints, 7] in metres: world positions, and local quaternions as curves that can be filtered."""
    return np.concatenate([positions, LEVER * rotations.continuous(quaternions)], axis=-1)


def split(tracks: Floats, removed: Floats, heights: Floats, parents: np.ndarray, rate: float) -> Bands:
    """`removed` [frames, joints, 2] is how far earlier stages moved each track, and `heights` is [frames, joints]."""
    rate = float(rate)  # a NumPy double would widen the bands
    stride = frames_in(1 / TOKEN_RATE, rate)
    bands = torch.from_numpy(_band_pass(np.diff(tracks, axis=0).astype(np.float32).transpose(1, 2, 0) * rate, rate))
    world, turn = bands[:, :, :3], bands[:, :, 3:]
    parent = world[np.where(parents >= 0, parents, np.arange(len(parents)))]
    stray = torch.cat([_stray(some) for some in world.tensor_split(-(-len(world) // JOINTS_COMPARED))])

    def per_token(values: Tensor) -> Tensor:
        pooled = functional.avg_pool1d(values.flatten(0, -2), stride, ceil_mode=True) if stride > 1 else values
        return pooled.reshape(*values.shape[:-1], -1)

    def averaged(values: Tensor, seconds: float) -> Tensor:
        return torch.from_numpy(
            uniform_filter1d(values.numpy(), 2 * frames_in(seconds, rate / stride) + 1, mode="mirror")
        )

    slow = per_token(world[:, :SLOW_BANDS].sum(1))
    spread = averaged(slow[:, :, None] * slow[:, None], DIRECTION_SECONDS)
    direction = spread / (spread.diagonal(dim1=1, dim2=2).sum(-1)[:, None, None] + QUIET**2)
    velocity = per_token(world.sum(1))
    along = (direction * velocity[:, None]).sum(2)

    now = _level(per_token(torch.cat([_power(part) for part in (world, world - parent, stray, turn)], dim=1)))
    given = np.dstack([removed, heights])[1:].transpose(1, 2, 0)
    removal, height = torch.tensor(given, dtype=torch.float32).split([2, 1], dim=1)
    bones = np.median(rotations.length(tracks[::stride, :, :3] - tracks[::stride, parents, :3]), axis=0)
    constants = np.broadcast_arrays(parents < 0, np.sqrt(bones.clip(max=1)) * (parents >= 0), np.log(rate / 60))
    features = [
        now,
        averaged(now, CONTEXT_SECONDS),
        _level(torch.stack([along, velocity - along], dim=1).square().sum(2)),
        _level(per_token((10 * removal).square())),
        2 * per_token(height.clamp(0, HIGH)) / HIGH - 1,
        torch.tensor(np.stack(constants, axis=1).clip(-1, 1), dtype=torch.float32)[..., None].expand_as(velocity),
    ]
    return Bands(world, parent, stray, turn, direction, torch.cat(features, dim=1).mT.contiguous(), stride)


def fading_displacements(changes: Floats, stiffness: Floats) -> Floats:
    """[frames, n] displacements whose steps are near `changes` [steps, n], and that die away between them.

    They minimise the sum of their own squares and of `stiffness` [steps] times the squared misses of their steps. The
    root of the stiffness is the number of frames over which a displacement dies away.
    """
    sides = np.pad(stiffness, 1)
    matrix = np.stack([-sides[:-1], 1 + sides[:-1] + sides[1:]])
    forces = -np.diff(stiffness[:, None] * changes, axis=0, prepend=0, append=0)
    return solveh_banded(matrix, forces, check_finite=False)


def anchored(changes: Floats, rate: float) -> Floats:
    """Changes of steps as displacements that do not drift from the input."""
    return fading_displacements(changes, np.full(len(changes), (ANCHOR_SECONDS * rate) ** 2))


def _stray(world: Tensor) -> Tensor:
    """A Wiener estimate of each band's noise. Slow bands show how joints move together, and quick ones noise."""
    by_band = world.transpose(0, 1).flatten(1, 2)
    slow, quick = by_band[:SLOW_BANDS].sum(0), by_band[SLOW_BANDS : SLOW_BANDS + 2].sum(0)
    motion, noise = ((part @ part.T).double() / part.shape[1] for part in (slow, quick))
    noise = NOISE_MARGIN * (noise + torch.diag(noise.diag() + 1e-6 * motion.diag() + 4 * QUIET**2)) / 2
    projection = torch.linalg.solve(motion + noise, noise).T.float()
    return (projection @ by_band).unflatten(1, (-1, 3)).transpose(0, 1)


def _band_pass(velocities: Floats, rate: float) -> Floats:
    """[joints, n, steps] -> [joints, bands, n, steps], by differences of zero-phase Butterworth filters."""
    steps = velocities.shape[-1]
    length = next_fast_len(steps, real=True)
    spectrum = dct(np.pad(velocities, ((0, 0), (0, 0), (0, length - steps)), "symmetric"))
    frequencies = np.arange(length) * rate / (2 * length)
    below = 1 / (1 + (frequencies / np.array(EDGES)[:, None]) ** 4)
    responses = np.diff(below, axis=0, prepend=0, append=1).astype(np.float32)
    return idct(spectrum[:, None] * responses[:, None], overwrite_x=True)[..., :steps]


def _power(bands: Tensor) -> Tensor:
    """The squared length along the third axis, without a temporary as large as `bands`."""
    first, *others = bands.unbind(2)
    power = first * first
    for component in others:
        power.addcmul_(component, component)
    return power


def _level(power: Tensor) -> Tensor:
    """Squared speeds as logarithms of about unit size, with 0 at 5 cm/s."""
    return (power + QUIET**2).log_().add_(6).mul_(0.25)
