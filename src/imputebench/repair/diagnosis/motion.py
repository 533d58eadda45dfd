"""What a BVH take holds, and what is wrong with it. Nothing here imports torch or SciPy."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from imputebench.core.arrays import Floats, Mask
from imputebench.core.recording import Recording
from imputebench.formats.bvh import parse_bvh
from imputebench.formats.clocks.clock import Timing
from imputebench.motion import checks
from imputebench.motion.charts import Chart
from imputebench.motion.faults import Fault, fault_mask, find_faults
from imputebench.motion.feet import Stance, find_stance
from imputebench.motion.poses import complete, rate_of, rotating_joints, set_aside_t_pose, skeleton_of
from imputebench.motion.roughness import NOISY, find_spikes, noise_deviation


@dataclass(frozen=True, eq=False)
class Diagnosis:
    """For each of the `joints` that rotate: its noise in degrees, whether that is worth naming, and [frames] spikes.

    `paths` [frames, all joints, 3] are in metres.
    """

    joints: tuple[str, ...]
    noise: Floats
    noisy: Mask
    spikes: Mask
    faults: list[Fault]
    paths: Floats
    stance: Stance | None


def diagnose(motion: Recording) -> Diagnosis:
    skeleton, joints, values = skeleton_of(motion), rotating_joints(motion), complete(motion)
    observed = joints.observed(motion)
    coordinates = Chart(values[:, joints.columns], joints.orders).coordinates
    noise = noise_deviation(coordinates, observed)
    # Brisk motion at a low rate is rough too, but unlike noise it is far rougher by differences of lower order.
    noisy = (noise > NOISY) & (noise > 0.7 * noise_deviation(coordinates, observed, order=2))
    spikes = find_spikes(coordinates, noise, rate_of(motion)) & observed
    paths = skeleton.world_positions(values)
    return Diagnosis(joints.names, noise, noisy, spikes, find_faults(motion), paths, find_stance(skeleton, paths))


def with_rate(recording: Recording, rate: float | None) -> Recording:
    """`rate`, in Hz, overrules the file's own."""
    return replace(recording, rate=Timing(rate).rate or recording.rate)


def describe_bvh(path: str | Path, rate: float | None = None) -> dict[str, Any]:
    """Facts that JSON can hold. `noisy_joints` gives degrees, worst first; `spikes` gives each joint's frames."""
    recording, warnings = parse_bvh(path)
    motion = set_aside_t_pose(with_rate(recording, rate))
    return describe_take(path, motion, diagnose(motion), rate_given=bool(rate)) | {"notes": warnings}


def describe_take(path: str | Path, motion: Recording, found: Diagnosis, *, rate_given: bool) -> dict[str, Any]:
    skeleton, lead = skeleton_of(motion), t_pose_length(motion)
    worst_first = [joint for joint in np.argsort(-found.noise) if found.noisy[joint]]
    certain = fault_mask([fault for fault in found.faults if fault.certain], len(motion), len(skeleton.names))
    return {
        "path": str(path),
        "format": "bvh",
        "format_title": "BVH",
        "frames": lead + len(motion),
        "rate_hz": motion.rate,
        "rate_source": "--rate" if rate_given else "Frame Time" if motion.rate else None,
        "missing_frames": int((~motion.observed).any(axis=1).sum()),
        "suspect_frames": int((found.spikes.any(axis=1) | certain.any(axis=(1, 2))).sum()),
        "joints": list(skeleton.names),
        "channels": len(motion.channels),
        "units": "degrees",
        "noisy_joints": {found.joints[joint]: round(float(found.noise[joint]), 2) for joint in worst_first},
        "spikes": {
            name: (np.flatnonzero(flags) + lead).tolist()
            for name, flags in zip(found.joints, found.spikes.T, strict=True)
            if flags.any()
        },
        "faults": describe_faults(motion, found.faults),
        "jitter_cm_s": round(100 * checks.jitter(found.paths, rate_of(motion)), 2),
        "up_axis": found.stance.axis if found.stance else None,
        "feet": [skeleton.names[foot] for foot in found.stance.feet] if found.stance else [],
        "leading_t_pose": lead > 0,
    }


def describe_faults(motion: Recording, faults: Sequence[Fault]) -> list[dict[str, Any]]:
    """Faults of one kind that overlap in time are told as one. Frames are the file's, counted from 0."""
    names, lead = skeleton_of(motion).names, t_pose_length(motion)
    groups: list[tuple[Fault, set[int]]] = []
    for fault in sorted(faults, key=lambda fault: (fault.kind, fault.start)):
        if groups and groups[-1][0].kind == fault.kind and fault.start <= groups[-1][0].stop:
            whole, joints = groups.pop()
            groups.append((replace(whole, stop=max(whole.stop, fault.stop)), joints | {fault.joint}))
        else:
            groups.append((fault, {fault.joint}))
    return [
        {
            "kind": fault.kind,
            "joints": [names[joint] for joint in sorted(joints)],
            "first_frame": lead + fault.start,
            "frames": fault.stop - fault.start,
        }
        for fault, joints in sorted(groups, key=lambda group: group[0].start)
    ]


def t_pose_length(motion: Recording) -> int:
    t_pose = skeleton_of(motion).t_pose
    return 0 if t_pose is None else len(t_pose)
