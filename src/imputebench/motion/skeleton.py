"""A hierarchy of joints, where its channels are in a recording, and forward kinematics."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from imputebench.core.arrays import Floats, Indices, Mask, lacking
from imputebench.core.errors import InputError, listed
from imputebench.core.recording import Recording
from imputebench.core.signals import Signal
from imputebench.motion import rotations


@dataclass(frozen=True, eq=False)
class Skeleton:
    """Joints in file order, so that a parent comes before its children. A root's parent is -1.

    `offsets` is [joints, 3] and `channels` holds each joint's BVH channels, such as "Zrotation". `tips` are the
    End Sites, as (joint, offset). `metres` is the length of one unit, where that is known.

    Three fields let a file be written back as it came: `header` and `trailer`, its bytes (as Latin-1) before and
    after the rows, and `t_pose`, the first rows if they are no part of the motion (see `poses.set_aside_t_pose`).
    """

    names: tuple[str, ...]
    parents: tuple[int, ...]
    offsets: Floats
    channels: tuple[tuple[str, ...], ...]
    tips: tuple[tuple[int, tuple[float, ...]], ...] = ()
    metres: float | None = None
    header: str | None = None
    t_pose: Floats | None = None
    trailer: str = ""

    @cached_property
    def columns(self) -> tuple[dict[str, int], ...]:
        """Each joint's channels, and the column of each."""
        counter = iter(range(sum(map(len, self.channels))))
        return tuple({channel: next(counter) for channel in own} for own in self.channels)

    @cached_property
    def orders(self) -> tuple[str, ...]:
        """Each joint's axes of rotation, such as "ZYX"; shorter if it has fewer than three."""
        return tuple("".join(name[0] for name in own if name.endswith("rotation")) for own in self.channels)

    @cached_property
    def position_columns(self) -> Indices:
        """[joints, 3] the columns of X, Y and Z, and -1 where a joint has no such channel."""
        return np.array([[own.get(f"{axis}position", -1) for axis in "XYZ"] for own in self.columns])

    @cached_property
    def owners(self) -> Indices:
        """[channels] the joint that each belongs to."""
        return np.repeat(np.arange(len(self.names)), list(map(len, self.channels)))

    @cached_property
    def is_position(self) -> Mask:
        """[channels]."""
        return np.array([channel.endswith("position") for own in self.channels for channel in own])

    def downwards(self, values: np.ndarray) -> np.ndarray:
        """[frames, joints] the largest of `values` in each joint and all that carry it."""
        spread = values.T.copy()
        for joint, parent in enumerate(self.parents):
            if parent >= 0:
                spread[joint] = np.maximum(spread[joint], spread[parent])
        return spread.T

    def upwards(self, values: np.ndarray) -> np.ndarray:
        """[frames, joints] the largest of `values` in each joint and all that hang from it."""
        spread = values.T.copy()
        for joint, parent in reversed(list(enumerate(self.parents))):
            if parent >= 0:
                spread[parent] = np.maximum(spread[parent], spread[joint])
        return spread.T

    def choose(self, names: Sequence[str], keep_root: bool = False) -> Mask:
        """[joints, 2] the named joints' rotations and positions; with `keep_root`, no root and no position."""
        if absent := [name for name in names if name not in self.names]:
            raise InputError(f"The skeleton has no joint {listed(absent)}. Use some of {listed(self.names, 80)}.")
        chosen = np.isin(self.names, list(names))
        return np.stack([chosen & ~(self.roots & keep_root), chosen & (not keep_root)], axis=1)

    def by_channel(self, values: np.ndarray) -> np.ndarray:
        """[..., joints, 2], for each joint's rotation and its position, as [..., channels]."""
        return values[..., self.owners, self.is_position.astype(int)]

    @cached_property
    def subtrees(self) -> Mask:
        """[joints, joints]: each row marks a joint and all that hang from it."""
        below = np.eye(len(self.names), dtype=bool)
        for joint in reversed(range(len(self.names))):
            if self.parents[joint] >= 0:
                below[self.parents[joint]] |= below[joint]
        return below

    @cached_property
    def roots(self) -> Mask:
        """[joints] those that place the whole body: the root, and hips that travel below a fixed reference joint."""
        roots = np.array(self.parents) < 0
        for joint, parent in enumerate(self.parents):
            travels = (self.position_columns[joint] >= 0).any() and self.subtrees[joint].mean() > 0.8
            roots[joint] |= roots[parent] and travels
        return roots

    @cached_property
    def unit(self) -> float:
        """Metres in a unit. Where that is not known, the figure at rest is taken to span 1.7 m."""
        rest = np.zeros_like(self.offsets, dtype=float)
        for joint, parent in enumerate(self.parents):
            rest[joint] = rest[parent] + self.offsets[joint] if parent >= 0 else 0
        return self.metres or 1.7 / (float(np.ptp(rest, axis=0).max()) or 1.7)

    def rotation_columns(self, joints: Sequence[int]) -> Indices:
        """[joints, 3] for joints that have three rotation channels."""
        found = [[self.columns[joint][f"{axis}rotation"] for axis in self.orders[joint]] for joint in joints]
        return np.array(found, dtype=np.intp).reshape(-1, 3)

    def recording(
        self, values: Floats, name: str = "recording", subject: str = "", rate: float | None = None
    ) -> Recording:
        """A recording of this skeleton, from [frames, channels]; channels are `<joint>_Zrotation` and so on."""
        joints = list(zip(self.names, self.columns, strict=True))
        channels = tuple(f"{joint}_{channel}" for joint, own in joints for channel in own)
        groups = {joint: tuple(own.values()) for joint, own in joints if own}
        return Recording(values, channels, groups, name, subject, rate, self._sized(values), tuple(self._signals()))

    def _sized(self, values: Floats) -> "Skeleton":
        """Some exporters write offsets of zero, and give the bones in position channels. Those then set the unit."""
        if self.metres or self.offsets[~self.roots].any() or values.shape[1:] != self.owners.shape:
            return self
        whole = values[~lacking(values)]
        if not len(whole):
            return self
        bones = np.median(self.translations(whole), axis=0) * ~self.roots[:, None]
        return replace(self, metres=replace(self, offsets=bones).unit)

    def _signals(self) -> Iterator[Signal]:
        for joint, own, order in zip(self.names, self.columns, self.orders, strict=True):
            if positions := tuple(column for channel, column in sorted(own.items()) if channel.endswith("position")):
                yield Signal(joint, "position", "", positions, "position")
            angles = tuple(own[f"{axis}rotation"] for axis in sorted(order))
            if len(angles) == 3:
                yield Signal(joint, "rotation", "deg", angles, "euler", order)
            else:
                yield from (Signal(joint, "rotation", "deg", (column,), "angle") for column in angles)

    def world_positions(self, values: Floats) -> Floats:
        """[frames, joints, 3] in metres."""
        return self.unit * self.forward_kinematics(values)[0]

    def forward_kinematics(self, values: Floats) -> tuple[Floats, Floats]:
        """World positions [frames, joints, 3] and quaternions [frames, joints, 4], from [frames, channels]."""
        return self.compose(self.translations(values), self.quaternions(values))

    def translations(self, values: Floats) -> Floats:
        """[frames, joints, 3] each joint's place in its parent's frame: its offset, or its position channels."""
        offsets = self.offsets.astype(np.result_type(values, np.float32))
        return np.where(self.position_columns >= 0, values[:, self.position_columns], offsets)

    def with_translations(self, values: Floats, translations: Floats) -> Floats:
        """A copy of `values` whose position channels are taken from `translations`."""
        changed, present = values.copy(), self.position_columns >= 0
        changed[:, self.position_columns[present]] = translations[:, present]
        return changed

    def quaternions(self, values: Floats) -> Floats:
        """[frames, joints, 4] each joint's rotation in its parent's frame."""
        orders = ["".join(dict.fromkeys(order + "XYZ")) for order in self.orders]
        joints = zip(self.columns, orders, strict=True)
        columns = np.array([[own.get(f"{axis}rotation", -1) for axis in order] for own, order in joints])
        return angles_to_quaternions(np.where(columns >= 0, values[:, columns], 0.0), orders)

    def compose(self, translations: Floats, quaternions: Floats) -> tuple[Floats, Floats]:
        """World positions and quaternions from those in the parents' frames."""
        # With the frames innermost in memory, each component of each joint is one contiguous run.
        positions, turns = (part.transpose(1, 2, 0).copy().transpose(0, 2, 1) for part in (translations, quaternions))
        for joint, parent in enumerate(self.parents):
            if parent >= 0:
                positions[joint] = positions[parent] + rotations.rotate(turns[parent], positions[joint])
                turns[joint] = rotations.multiply(turns[parent], turns[joint])
        return positions.swapaxes(0, 1), turns.swapaxes(0, 1)


def angles_to_quaternions(angles: Floats, orders: Sequence[str]) -> Floats:
    """[..., joints, 3] Euler angles, each joint in its own order, as [..., joints, 4]."""
    quaternions = np.empty((*angles.shape[:-1], 4), np.result_type(angles, np.float32))
    for order, joints in _by_order(orders):
        quaternions[..., joints, :] = rotations.euler_to_quaternion(angles[..., joints, :], order)
    return quaternions


def quaternions_to_angles(quaternions: Floats, orders: Sequence[str], near: Floats) -> Floats:
    """The inverse of `angles_to_quaternions` that is closest to the angles `near`."""
    angles = np.empty(near.shape)
    for order, joints in _by_order(orders):
        angles[..., joints, :] = rotations.quaternion_to_euler(quaternions[..., joints, :], order, near[..., joints, :])
    return angles


def _by_order(orders: Sequence[str]) -> Iterator[tuple[str, Indices | slice]]:
    distinct = set(orders)
    for order in distinct:
        yield order, slice(None) if len(distinct) == 1 else np.flatnonzero(np.array(orders) == order)
