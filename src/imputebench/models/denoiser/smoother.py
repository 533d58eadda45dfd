"""The stage that takes a tracker's jitter out of a take, by where its joints are in the world."""

from dataclasses import dataclass

import numpy as np
import torch

from imputebench.core.arrays import Floats, blocks
from imputebench.models.denoiser.smoother_network import SmootherNetwork, velocity_changes
from imputebench.models.denoiser.velocity_bands import HIGH, LEVER, anchored, split, tracks_of
from imputebench.motion import rotations
from imputebench.motion.feet import Stance, find_stance
from imputebench.motion.skeleton import Skeleton
from imputebench.motion.windows import frames_in

BLOCK_SECONDS, MARGIN_SECONDS = 20, 2


@dataclass(frozen=True, eq=False)
class SmootherInput:
    """The smoother's input: `tracks` [frames, joints, 7], and what `velocity_bands.split` takes beside them."""

    tracks: Floats
    removed: Floats
    heights: Floats
    stance: Stance | None

    @classmethod
    def of(cls, skeleton: Skeleton, given: Floats, tracks: Floats) -> "SmootherInput":
        """`given` are the tracks before the angle stage, and `tracks` those after it."""
        positions = tracks[..., :3]
        turned = np.minimum(*(rotations.length(tracks[..., 3:] + sign * given[..., 3:]) for sign in (1, -1)))
        removed = np.stack([rotations.length(positions - given[..., :3]), turned], axis=-1)
        heights = np.full(positions.shape[:2], HIGH)
        if stance := find_stance(skeleton, positions):
            heights = positions @ stance.up
            heights -= heights[:, stance.feet].min(axis=1, keepdims=True)
        return cls(tracks, removed, heights, stance)


@dataclass(frozen=True, eq=False)
class Smoothed:
    """World `positions` in metres and local `quaternions`, and three probabilities, each [frames, joints]."""

    positions: Floats
    quaternions: Floats
    noisy_position: Floats
    noisy_rotation: Floats
    standing: Floats


def skeleton_tracks(skeleton: Skeleton, values: Floats) -> Floats:
    """Rotations are in single precision, which is ample and far faster. Positions may be far from the origin."""
    quaternions = skeleton.quaternions(values.astype(np.float32))
    positions, _ = skeleton.compose(skeleton.unit * skeleton.translations(values), quaternions)
    return tracks_of(positions, quaternions)


@torch.no_grad()
def smooth(network: SmootherNetwork, evidence: SmootherInput, parents: np.ndarray, rate: float) -> Smoothed:
    """A take of two frames or more."""
    frames, joints = evidence.heights.shape
    changes, verdicts = np.empty((frames - 1, joints, 7)), np.empty((3, frames - 1, joints))
    margin = frames_in(MARGIN_SECONDS, rate)
    for block in blocks(frames - 1, frames_in(BLOCK_SECONDS, rate)):
        wider = slice(max(block.start - margin, 0), block.stop + margin + 1)
        inner = slice(block.start - wider.start, block.stop - wider.start)
        bands = split(evidence.tracks[wider], evidence.removed[wider], evidence.heights[wider], parents, rate)
        gains, logits = network(bands.features[None])
        changes[block] = velocity_changes(bands, gains[0]).numpy().transpose(2, 0, 1)[inner]
        verdicts[:, block] = logits[0].sigmoid().numpy().transpose(1, 2, 0).repeat(bands.stride, axis=1)[:, inner]
    tracks = evidence.tracks + anchored(changes.reshape(frames - 1, -1) / rate, rate).reshape(frames, joints, 7)
    verdicts = np.pad(verdicts, ((0, 0), (0, 1), (0, 0)), "edge")
    return Smoothed(tracks[..., :3], rotations.normalise(tracks[..., 3:] / LEVER), *verdicts)
