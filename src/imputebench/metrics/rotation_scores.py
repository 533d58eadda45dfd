"""How far restored motion is from the truth, over the joints that noise was added to.

| Score | Meaning |
|---|---|
| `geodesic_deg` | mean angle of the rotation from the true joint to the restored one |
| `rmse`, `mse` | of the Euler channels' wrapped differences, in degrees |
| `position_cm` | mean distance between true and restored joints |
| `velocity_cm_s`, `acceleration_m_s2` | the same for their velocities and accelerations |
| `jitter` | mean size of the restored joints' jerk, in m/s³ |
| `foot_slide` | mean speed of the restored feet while the true ones stand, in cm/s |
| `channel_mae` | mean absolute difference over all channels, the root's too: the "RMSE" of de la Cruz |

A take with a reference is scored against that, on its joints, and has no scores of angles.
"""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from imputebench.core.arrays import Floats
from imputebench.core.errors import InputError, ModelError
from imputebench.core.recording import Recording
from imputebench.metrics.world_scores import DERIVATIVES, TruePaths
from imputebench.motion import rotations
from imputebench.motion.feet import STANDING_SPEED
from imputebench.motion.poses import joints_of, rotating_joints, skeleton_of

FOOT = re.compile("foot|toe|ankle", re.IGNORECASE)
MEASURES = ("geodesic_deg", "rmse", "mse", *DERIVATIVES, "jitter", "foot_slide", "channel_mae")


def score_rotations(
    truths: Sequence[Recording], restored: Sequence[Recording]
) -> tuple[dict[str, float], pd.DataFrame, pd.DataFrame]:
    """The scores over everything, by clip and by joint. Every frame counts alike, whatever its clip."""
    if not truths:
        raise InputError("There are no recordings to score. Name some test subjects.")
    clips, joints = [], []
    for truth, answer in zip(truths, restored, strict=True):
        by_joint, whole = _score_clip(truth, answer)
        joints.append(by_joint)
        means = by_joint.drop(columns=["joint", "frames"]).mean().to_dict()
        clips.append({"recording": truth.name, "subject": truth.subject, **means, **whole})
    by_clip = pd.DataFrame(clips)
    if "mse" in by_clip:
        by_clip["rmse"] = np.sqrt(by_clip.mse)
    by_clip = by_clip.filter(["recording", "subject", "frames", *MEASURES])
    groups = pd.concat(joints).groupby("joint", sort=False)
    by_joint = pd.DataFrame([{"joint": joint, **_pool(rows)} for joint, rows in groups])
    return _pool(by_clip), by_clip, by_joint


def _pool(rows: pd.DataFrame) -> dict[str, float]:
    means = {name: float(np.average(rows[name], weights=rows.frames)) for name in MEASURES if name in rows}
    if "mse" in means:
        means["rmse"] = means["mse"] ** 0.5
    return {name: means[name] for name in MEASURES if name in means}


def _score_clip(truth: Recording, answer: Recording) -> tuple[pd.DataFrame, dict[str, float]]:
    """The scores of each joint, and those that only the whole clip has."""
    if answer.values.shape != truth.values.shape or not np.isfinite(answer.values).all():
        raise ModelError(
            f"The model's answer for {truth.name} is not a finite array of shape {truth.values.shape}, "
            "so it cannot be scored. Check the model's restore()."
        )
    skeleton, joints = skeleton_of(truth), joints_of(truth)
    known = truth.observed.all(axis=1)
    if not known.any() or not joints.names:
        raise InputError(f"{truth.name} has no whole frame of rotations to score against. Leave it out.")
    paths, path = TruePaths.of(truth), skeleton.world_positions(answer.values)
    jerk = rotations.length(np.diff(path[:, paths.joints], 3, axis=0)) * paths.rate**3
    by_joint = {
        "joint": [skeleton.names[joint] for joint in paths.joints],
        "frames": known.sum(),
        **{score: paths.error(score, path) for score in DERIVATIVES},
        "jitter": jerk.sum(axis=0) / max(len(jerk), 1),
    }
    feet = [place for place, joint in enumerate(paths.joints) if FOOT.search(skeleton.names[joint])]
    slide = _slide(paths.positions[:, feet], path[:, paths.joints][:, feet], paths.rate)
    whole = {"frames": int(known.sum()), "foot_slide": 100 * slide}
    if not paths.from_markers:
        true, given = truth.values[known], answer.values[known]
        difference, turning = given - true, rotating_joints(truth).columns
        difference[:, turning] = rotations.wrap(difference[:, turning])
        by_joint["geodesic_deg"] = rotations.geodesic(joints.quaternions(true), joints.quaternions(given)).mean(axis=0)
        by_joint["mse"] = np.square(difference[:, joints.columns]).mean(axis=(0, 2))
        columns = [column for group in truth.groups.values() for column in group]
        whole["channel_mae"] = float(np.abs(difference[:, columns]).mean())
    return pd.DataFrame(by_joint), whole


def _slide(true_feet: Floats, feet: Floats, rate: float) -> float:
    """In m/s; 0 for a clip in which no foot stands."""
    true_speed, speed = (rate * rotations.length(np.diff(path, axis=0)) for path in (true_feet, feet))
    standing = true_speed < STANDING_SPEED
    return float(speed[standing].mean()) if standing.any() else 0.0
