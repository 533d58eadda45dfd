"""Cleaning a BVH take."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from imputebench.core.arrays import Floats, Mask, run_lengths, spans
from imputebench.core.errors import InputError, ModelError, counted, listed
from imputebench.core.recording import Recording
from imputebench.formats.bvh import parse_bvh
from imputebench.models.base import Model
from imputebench.motion import rotations
from imputebench.motion.faults import CleanedTake, Fault, fault_mask
from imputebench.motion.poses import (
    check_strength,
    complete,
    joints_of,
    rate_of,
    rotating_joints,
    set_aside_t_pose,
    skeleton_of,
    varying,
    weakened,
)
from imputebench.motion.windows import feathered, frames_in
from imputebench.pages.motion_plots import plot_angles
from imputebench.repair.diagnosis.motion import Diagnosis, diagnose, with_rate
from imputebench.repair.filling.gaps import default_limit
from imputebench.repair.wildcards import matching
from imputebench.training.runtime import Runtime

RANGE_FADE = 0.05  # seconds


@dataclass(frozen=True, eq=False)
class Cleaning:
    """`write_bvh(cleaning.after, path)` saves the result, with the hierarchy and any T-pose as they were.

    `joints` has a row for each joint that rotates, the most changed first: `joint`, `noise_deg` (estimated),
    `spikes` (found), `filled_frames`, `mean_change_deg`, `largest_change_deg`, and in the world `mean_move_cm` and
    `largest_move_cm`. `mended` are the faults that were changed, and `left` those that the cleaner kept on purpose;
    their frames are those of `before`, which has no T-pose. Gaps of over `limit` frames stay NaN.
    """

    before: Recording
    after: Recording
    joints: pd.DataFrame
    method: str
    strength: float
    limit: int
    notes: tuple[str, ...]
    mended: Sequence[Fault]
    left: Sequence[Fault]
    diagnosis: Diagnosis

    @property
    def changed(self) -> pd.DataFrame:
        """The rows of `joints` that turned by more than rounding."""
        return self.joints[self.joints.largest_change_deg > 1e-4]

    @property
    def filled(self) -> Mask:
        return ~self.before.observed & self.after.observed

    @property
    def shifted(self) -> list[str]:
        """The joints whose position channels changed."""
        skeleton = skeleton_of(self.before)
        changed = (np.abs(self.after.values - self.before.values) > 1e-6).any(axis=0) & skeleton.is_position
        return [skeleton.names[joint] for joint in np.unique(skeleton.owners[changed])]

    def figure(self, count: int = 3, seconds: float = 3) -> Figure | None:
        """The most changed joints before and after, around the largest change. None if no joint rotates."""
        names = list(self.joints.joint[:count])
        if not names:
            return None
        columns = joints_of(self.before, names).columns
        change = np.nansum(np.abs(rotations.wrap(self.after.values - self.before.values))[:, columns], axis=(1, 2))
        shown = min(max(round(seconds * rate_of(self.before)), 2), len(change))
        first = np.clip(change.argmax() - shown // 2, 0, len(change) - shown)
        return plot_angles({"noisy": self.before, "restored": self.after}, names, first + np.arange(shown))

    def methods_paragraph(self) -> str:
        changed, rate = self.changed, f" at {self.before.rate:g} Hz" if self.before.rate else ""
        average = changed.mean_change_deg.sum() / max(len(changed), 1)
        return (
            f"The take ({len(self.before)} frames{rate}) was cleaned with imputebench's {self.method} at strength "
            f"{self.strength:g}. It changed the rotations of {len(changed)} of {len(self.joints)} joints, by "
            f"{average:.2f}° on average, and the position channels of {counted(len(self.shifted), 'joint')}, and "
            f"filled {counted(int(self.filled.any(axis=1).sum()), 'frame')} with missing values."
        )


def clean_bvh(
    path: str | Path,
    model: Model | None = None,
    *,
    strength: float = 1.0,
    joints: Sequence[str] | None = None,
    rate: float | None = None,
    max_gap: int | None = None,
    smoothing: float = 1.0,
    frames: tuple[int, int | None] | None = None,
    keep_root: bool = False,
    free_feet: bool = False,
    device: str = "auto",
) -> Cleaning:
    """Clean a take with `model`, or else with the shipped `blind_denoiser`.

    `strength` is the share of each change that is made, from 0 to 1. Only the `joints` named, with `*` and `?` as
    wildcards, and only the `frames` from the first to the last given, counted from 0, are changed. `keep_root` spares
    the root and all position channels. In every joint and frame, gaps of up to `max_gap` frames are filled; by
    default, of up to a second. `rate`, in Hz, overrules the frame time.

    `smoothing`, `free_feet` and `device` are for the shipped cleaner: see `BlindDenoiser`.
    """
    check_strength(strength)
    if max_gap is not None and max_gap < 0:
        raise InputError(f"--max-gap {max_gap} is negative. Give 0 or more frames.")
    recording, warnings = parse_bvh(path)
    before = set_aside_t_pose(with_rate(recording, rate))
    skeleton, names = skeleton_of(before), _chosen_joints(before, joints)
    in_range = _frame_range(path, frames, len(recording))[len(recording) - len(before) :]
    if model is None:
        from imputebench.models.denoiser.blind_denoiser import BlindDenoiser  # torch is slow to import

        model = BlindDenoiser(
            joints=names, smoothing=smoothing, keep_root=keep_root, plant_feet=not free_feet, max_gap=max_gap
        ).using(Runtime(device=device))
    elif smoothing != 1 or free_feet:
        raise InputError("--smoothing and --free-feet are for the default cleaner. Leave out them, or --model.")
    if model.task != "noise":
        raise InputError(f"{path} is a BVH take, but {type(model).__name__} fills sensor gaps. Use blind_denoiser.")
    restoration = model.restore(before.with_values(before.values.copy()))
    if not np.isfinite(restoration.values).all():
        raise ModelError(f"{type(model).__name__} returned values that are not finite. Use another model.")

    values, free = complete(before), skeleton.choose(names, keep_root)
    mended, left = (restoration.mended, restoration.left) if isinstance(restoration, CleanedTake) else ((), ())
    mended = [
        replace(fault, start=fault.start + start, stop=fault.start + stop)
        for fault in (mended if strength else ())
        for start, stop in spans(in_range[fault.frames]).tolist()
    ]
    # A channel that never moves, such as an unused finger's, has no noise to lose.
    moves, columns = varying(values), rotating_joints(before).columns
    moves[columns] = moves[columns].any(axis=1, keepdims=True)
    shares = strength * _range_shares(before, in_range, mended) * (skeleton.by_channel(free) & moves)
    cleaned = weakened(before, restoration.values, shares)

    limit = default_limit(before.rate) if max_gap is None else max_gap
    too_long = np.column_stack([run_lengths(lost) for lost in ~before.observed.T]) > limit
    too_long[:, columns] = too_long[:, columns].any(axis=-1, keepdims=True)
    after = before.with_values(np.where(too_long, before.values, cleaned))

    if len(before) < len(recording):
        warnings.append("The leading T-pose was kept as it is.")
    method, diagnosis = type(model).__module__.rpartition(".")[2], diagnose(before)
    table, notes = _joint_table(before, after, diagnosis), (*warnings, *restoration.notes)
    return Cleaning(before, after, table, method, strength, limit, notes, mended, left, diagnosis)


def _chosen_joints(take: Recording, patterns: Sequence[str] | None) -> list[str]:
    names = list(take.groups)
    if patterns is None:
        return names
    chosen = []
    for pattern in [patterns] if isinstance(patterns, str) else patterns:
        found = matching(names, pattern)
        if not found:
            raise InputError(
                f"The take {take.name} has no joint {pattern}. Its joints are {listed(names, 80)}: use those, "
                "or a wildcard in quotes, such as '*Hand*'."
            )
        chosen += found
    return list(dict.fromkeys(chosen))


def _frame_range(path: str | Path, frames: tuple[int, int | None] | None, count: int) -> Mask:
    if frames is not None and (isinstance(frames, str) or len(frames) != 2):
        raise InputError(f"frames={frames!r} is no range. Give the first and the last, as in (100, 250).")
    first, last = frames or (0, None)
    last = count - 1 if last is None else last
    if not 0 <= first <= last or first >= count:
        raise InputError(f"{path} has the frames 0 to {count - 1}. Give --frames a range that begins among them.")
    return (np.arange(count) >= first) & (np.arange(count) <= last)


def _range_shares(take: Recording, in_range: Mask, mended: Sequence[Fault]) -> Floats:
    """[frames, channels]: changes fade in and out inside the range, but a leap is mended whole up to its very ends."""
    skeleton = skeleton_of(take)
    leaps = fault_mask([fault for fault in mended if fault.kind != "jitter"], len(take), len(skeleton.names))
    fading = 1 - feathered(~in_range, frames_in(RANGE_FADE, rate_of(take)))
    return np.where(skeleton.by_channel(leaps), in_range[:, None], fading[:, None])


def _joint_table(before: Recording, after: Recording, diagnosis: Diagnosis) -> pd.DataFrame:
    skeleton, every = skeleton_of(before), rotating_joints(before)
    given, cleaned = complete(before), complete(after)
    change = rotations.geodesic(every.quaternions(given), every.quaternions(cleaned))
    move = 100 * rotations.length(skeleton.world_positions(cleaned) - diagnosis.paths)[:, every.indices]
    table = {
        "joint": every.names,
        "noise_deg": diagnosis.noise,
        "spikes": diagnosis.spikes.sum(axis=0),
        "filled_frames": (~every.observed(before) & every.observed(after)).sum(axis=0),
        "mean_change_deg": change.mean(axis=0),
        "largest_change_deg": change.max(axis=0),
        "mean_move_cm": move.mean(axis=0),
        "largest_move_cm": move.max(axis=0),
    }
    return pd.DataFrame(table).sort_values("mean_change_deg", ascending=False, kind="stable", ignore_index=True)
