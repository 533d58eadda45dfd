"""Keeping planted feet still and out of the floor, by inverse kinematics on the legs."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from imputebench.core.arrays import Floats
from imputebench.models.denoiser.velocity_bands import fading_displacements
from imputebench.motion import rotations
from imputebench.motion.checks import added_pops
from imputebench.motion.feet import Stance, floor_heights
from imputebench.motion.inverse_kinematics import Goals, reach
from imputebench.motion.skeleton import Skeleton
from imputebench.motion.windows import feathered, frames_in, moving_max, moving_mean

HOLDING, RELEASE = 0.3, 0.06  # seconds over which a foot's correction dies away, on the ground and in the air
LIKELY = 0.2  # the probability of standing from which a foot is held
CREEP = 0.025  # m/s at which a real foot rolls and settles while it stands
FURTHEST = 0.06  # metres that a foot may be moved
NOISE_MULTIPLE = 3.0
LEG_COMPLIANCE = 40.0
KNEE_WEIGHT = 0.03  # keeps the rest of the leg near where it was


@dataclass(frozen=True, eq=False)
class Footing:
    """For the feet of `stance`, [frames, feet]: the probability of `standing`, and the `noise` that was removed (m)."""

    stance: Stance
    standing: Floats
    noise: Floats
    hinges: Mapping[int, Floats] = field(default_factory=dict)


def plant_feet(
    skeleton: Skeleton, translations: Floats, quaternions: Floats, footing: Footing, turning: Floats, rate: float
) -> Floats:
    """New local quaternions. `turning` [frames, joints] says where a joint may turn, from 0 to 1."""
    stance = footing.stance
    legs = np.flatnonzero(skeleton.subtrees[:, stance.feet].any(axis=1))
    places = {joint: place for place, joint in enumerate(legs.tolist())} | {-1: -1}
    lower_body = replace(skeleton, parents=tuple(places[skeleton.parents[joint]] for joint in legs))
    feet = [places[foot] for foot in stance.feet]
    turning = LEG_COMPLIANCE * turning[:, legs]
    if not turning.any():
        return quaternions
    shifts_of_legs, turns = translations[:, legs], quaternions[:, legs]
    before, _ = lower_body.compose(shifts_of_legs, turns)
    targets = before.copy()
    contact = moving_mean(((footing.standing - LIKELY) / 0.3).clip(0, 1), frames_in(1 / 60, rate) - 1)
    shifts = np.stack([_stilling(targets[:, foot], own, rate) for foot, own in zip(feet, contact.T, strict=True)], 1)
    heights = (targets[:, feet] + shifts) @ stance.up
    depths = (floor_heights(heights, contact > 0.9, rate) - heights).clip(min=0)
    shifts += moving_mean(depths, frames_in(1 / 60, rate) - 1)[..., None] * stance.up
    # A slide that is far larger than the noise was no noise.
    limits = (NOISE_MULTIPLE * moving_mean(footing.noise, frames_in(0.5, rate))).clip(1e-6, FURTHEST)
    targets[:, feet] += shifts * (limits / np.maximum(rotations.length(shifts), limits))[..., None]

    weights = np.full(turning.shape, KNEE_WEIGHT)
    weights[:, feet] = 1
    hinges = {places[joint]: axis for joint, axis in footing.hinges.items() if joint in places}
    goals = Goals(targets, weights, turning, np.zeros_like(targets), hinges)
    planted = quaternions.copy()
    planted[:, legs] = reach(lower_body, shifts_of_legs, turns, goals)[1]
    # A leg that is nearly straight snaps its knee to gain a little length.
    pops = added_pops(before, lower_body.compose(shifts_of_legs, planted[:, legs])[0], rate)
    if pops.any():
        kept = feathered(moving_max(np.any(pops, axis=1), frames_in(RELEASE, rate)), frames_in(RELEASE, rate))
        planted[:, legs] = rotations.part_way(planted[:, legs], turns, kept[:, None])
    return planted


def _stilling(path: Floats, contact: Floats, rate: float) -> Floats:
    """[frames, 3] shifts that cancel a foot's steps while it is in contact, and fade once it is not."""
    contact, steps = contact[:-1], np.diff(path, axis=0)
    excess = 1 - CREEP / np.maximum(rate * rotations.length(steps), CREEP)
    stiffness = ((RELEASE + (HOLDING - RELEASE) * contact) * rate) ** 2
    return fading_displacements(-(contact * excess)[:, None] * steps, stiffness)
