"""UI-PRMD (Vakanski, Jun, Paul and Baker, 2018): exercises that a Kinect and a Vicon system recorded at once."""

import re
import zlib
from collections import defaultdict
from pathlib import Path

import numpy as np
from scipy.interpolate import make_interp_spline
from scipy.linalg import orthogonal_procrustes

from imputebench.core.arrays import Floats, Mask
from imputebench.core.errors import InputError, counted
from imputebench.core.recording import Recording
from imputebench.datasets.dataset import Dataset, Subjects, dataset_folder, how_to_get, split_by_subject
from imputebench.motion import rotations
from imputebench.motion.reference import Reference, with_reference
from imputebench.motion.skeleton import Skeleton

KINECT_RATE, VICON_RATE = 30.0, 100.0
JOINTS = (
    *("Waist", "Spine", "Chest", "Neck", "Head", "HeadTip"),
    *(side + part for side in ("Left", "Right") for part in ("Collar", "UpperArm", "Forearm", "Hand")),
    *(side + part for side in ("Left", "Right") for part in ("UpperLeg", "LowerLeg", "Foot", "Toes")),
)
PARENTS = (-1, 0, 1, 2, 3, 4, 2, 6, 7, 8, 2, 10, 11, 12, 0, 14, 15, 16, 0, 18, 19, 20)
CHANNELS = ("Xposition", "Yposition", "Zposition", "Zrotation", "Xrotation", "Yrotation")
MARKERS = 39
# The Vicon marker on each shoulder, elbow, wrist, knee and ankle, by the Kinect's joint.
MARKER_OF = {7: 9, 8: 11, 9: 13, 11: 16, 12: 18, 13: 20, 15: 28, 16: 30, 19: 34, 20: 36}
LARGEST_SHIFT = 30  # Kinect frames by which the two clocks may differ
WORST_MATCH = 0.04  # metres
EPISODE = re.compile(r"(m\d+_s\d+)_e(\d+)_")


def load_ui_prmd(
    path: str | Path = "data/ui_prmd", validation: Subjects = ("05",), test: Subjects = ("06", "07", "08")
) -> Dataset:
    """A take is one person's episodes of one movement, end to end, with Vicon's markers as its reference.

    Takes are left out if Vicon lost a marker, or if the two systems cannot be brought within 4 cm of each other.
    """
    folder = dataset_folder("ui_prmd", path)
    angles, positions, markers = (
        _episodes(folder / part) for part in ("Kinect/Angles", "Kinect/Positions", "Vicon/Positions")
    )
    if not angles:
        raise InputError(f"{folder} holds no Kinect/Angles/m01_s02_e01_angles.txt or the like. {how_to_get('ui_prmd')}")
    takes = []
    for name, episodes in angles.items():
        if episodes.keys() == positions[name].keys() == markers[name].keys():
            kinect = _kinect_take(name, _points(positions[name], len(JOINTS)), _points(episodes, len(JOINTS)))
            if take := align(kinect, _points(markers[name], MARKERS)[:, list(MARKER_OF.values())] / 1000):
                takes.append(take)
    left_out = counted(len(angles) - len(takes), "take")
    note = f"The noise is the Kinect's own. Left out for want of a sound Vicon reference: {left_out}."
    return split_by_subject("ui_prmd", takes, validation, test, notes=[note])


def align(kinect: Recording, markers: Floats) -> Recording | None:
    """The frames that both systems saw, with `markers` [Vicon's frames, 10, 3] on the Kinect's clock and axes."""
    assert kinect.skeleton
    if not markers.any(axis=-1).all():
        return None
    joints = kinect.skeleton.world_positions(kinect.values)[:, list(MARKER_OF)]
    times = np.arange(len(markers)) * KINECT_RATE / VICON_RATE
    markers_at = make_interp_spline(times, markers, k=1)

    def match(shift: float) -> tuple[float, Mask, Floats]:
        """The mean distance that is left at this shift, the shared frames, and the markers at them."""
        moments = np.arange(len(joints)) + shift
        shared = (moments >= 0) & (moments <= times[-1])
        if shared.sum() < KINECT_RATE:
            return np.inf, shared, markers
        seen, true = joints[shared], markers_at(moments[shared])
        # Whole poses fix the axes even where the movement is along one line.
        turn, _ = orthogonal_procrustes(*((path - path.mean(axis=(0, 1))).reshape(-1, 3) for path in (true, seen)))
        true = true @ turn
        true -= (true - seen).mean(axis=0)
        return float(rotations.length(true - seen).mean()), shared, true

    coarse = min(range(-LARGEST_SHIFT, LARGEST_SHIFT + 1, 3), key=lambda shift: match(shift)[0])
    fine = np.clip(coarse + np.arange(-12, 13) / 4, -LARGEST_SHIFT, LARGEST_SHIFT)
    distance, shared, true = min(map(match, fine), key=lambda found: found[0])
    if distance > WORST_MATCH:
        return None
    reference = Reference(tuple(JOINTS[joint] for joint in MARKER_OF), true)
    return with_reference(kinect.with_values(kinect.values[shared]), reference)


def _kinect_take(name: str, positions: Floats, angles: Floats) -> Recording:
    if len(positions) != len(angles):
        raise InputError(f"The Kinect's angles and positions of {name} differ in length. {how_to_get('ui_prmd')}")
    offsets = np.median(positions, axis=0)
    offsets[0] = 0
    skeleton = Skeleton(JOINTS, PARENTS, offsets, (CHANNELS,) * len(JOINTS), metres=0.01)
    values = np.dstack([positions, angles[..., [2, 0, 1]]]).reshape(len(angles), -1)
    return skeleton.recording(values, name, name.partition("_s")[2], KINECT_RATE)


def _episodes(folder: Path) -> dict[str, dict[int, Path]]:
    """Each take's files, by episode."""
    takes: dict[str, dict[int, Path]] = defaultdict(dict)
    for file in sorted([*folder.glob("*.txt"), *folder.glob("*.txt.gz")]):
        if match := EPISODE.match(file.name):
            takes[match[1]][int(match[2])] = file
    return takes


def _points(episodes: dict[int, Path], count: int) -> Floats:
    """[frames, count, 3] from the episodes, end to end."""
    parts = []
    for _, file in sorted(episodes.items()):
        try:
            rows = np.loadtxt(file, delimiter=",", ndmin=2)
            parts.append(rows.reshape(len(rows), count, 3))
        except (ValueError, OSError, EOFError, zlib.error) as error:
            raise InputError(f"{file} is not rows of {3 * count} numbers ({error}). {how_to_get('ui_prmd')}") from None
    return np.concatenate(parts)
