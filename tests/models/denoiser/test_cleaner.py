"""The stages of blind_denoiser that deal with trackers' faults, on a skeleton and a gait that it never trained on."""

from dataclasses import replace

import numpy as np
import pytest

from imputebench.corruptions.base import corrupt
from imputebench.corruptions.noise import RotationNoise
from imputebench.datasets.simulated import load_simulated
from imputebench.datasets.ui_prmd import load_ui_prmd
from imputebench.models.baselines.butterworth import Butterworth
from imputebench.models.denoiser.blind_denoiser import BlindDenoiser
from imputebench.models.denoiser.cleaner import Cleaner
from imputebench.models.denoiser.planting import Footing, plant_feet
from imputebench.models.denoiser.smoother_network import SmootherNetwork
from imputebench.models.denoiser.smoother_training import make_examples, train_smoother
from imputebench.models.denoiser.velocity_bands import fading_displacements
from imputebench.motion import rotations
from imputebench.motion.feet import find_stance
from imputebench.motion.poses import complete, joints_of
from imputebench.motion.reference import Reference, with_reference
from imputebench.runs.scoring import score
from imputebench.training.runtime import Runtime

LEG = ("LeftUpLeg", "LeftLeg", "LeftFoot")


@pytest.fixture(scope="module")
def cleaner():
    return BlindDenoiser()


@pytest.fixture(scope="module")
def walk():
    clip = load_simulated("noise", subjects=3, trials=1, seconds=8).test[0]
    return replace(clip, values=clip.values[::8], rate=30.0)


def distances(take, values):
    """[frames, joints] in cm."""
    return 100 * rotations.length(take.skeleton.world_positions(values) - take.skeleton.world_positions(take.values))


def test_a_clean_take_comes_back_number_for_number(cleaner, walk):
    result = cleaner.restore(walk)
    np.testing.assert_array_equal(result.values, walk.values)
    assert not result.mended and not result.left


@pytest.mark.parametrize("noise", [RotationNoise(0.029, "smoothed"), RotationNoise(0.019, "root")], ids=str)
def test_a_trackers_jitter_is_cleaned_better_than_by_the_best_butterworth(cleaner, walk, noise):
    best = Butterworth(tune_on="position_cm").tune([walk], [corrupt(walk, noise)])
    assert score(cleaner, [walk], noise).scores["position_cm"] < 0.95 * best


def test_smoothing_that_would_do_harm_is_undone_without_bringing_white_noise_back(cleaner, walk, monkeypatch):
    def with_a_pop(self, take, values, *_):
        values = values.copy()
        values[100, 1] += 200
        return values

    monkeypatch.setattr(Cleaner, "_smoothed", with_a_pop)
    noisy = corrupt(walk, RotationNoise(0.055))
    before, after = (distances(walk, one)[97:104].mean() for one in (noisy.values, cleaner.restore(noisy).values))
    assert after < 0.6 * before


def test_a_flip_is_turned_back_and_no_other_frame_changes(cleaner, walk):
    values = walk.values.copy()
    values[100:115, walk.groups["LeftArm"][0]] += 130
    restored = cleaner.restore(walk.with_values(values)).values
    assert distances(walk, restored).max() < 1
    np.testing.assert_array_equal(np.delete(restored, np.s_[100:115], 0), np.delete(values, np.s_[100:115], 0))


@pytest.mark.parametrize("lost_as", [0, np.nan, "held"])
def test_a_lost_leg_takes_its_stride_and_no_straight_line(cleaner, walk, lost_as):
    values, columns = walk.values.copy(), [column for name in LEG for column in walk.groups[name]]
    values[100:125, columns] = np.nan
    straight = distances(walk, complete(walk.with_values(values))).max()
    values[100:125, columns] = values[99, columns] if lost_as == "held" else lost_as
    assert distances(walk, cleaner.restore(walk.with_values(values)).values).max() < 0.2 * straight


@pytest.mark.parametrize("frames", [1, 2])
def test_rows_of_zeros_are_refilled_in_every_joint(cleaner, walk, frames):
    values = walk.values.copy()
    values[100 : 100 + frames] = 0
    result = cleaner.restore(walk.with_values(values))
    assert {fault.kind for fault in result.mended} == {"zeroed"} and distances(walk, result.values).max() < 2


def test_a_pause_that_may_be_meant_is_kept(cleaner, walk):
    paused = walk.with_values(walk.values[np.r_[:100, [99] * 20, 100:200]])
    result = cleaner.restore(paused)
    np.testing.assert_array_equal(result.values[100:120], paused.values[100:120])
    assert {fault.kind for fault in result.left} == {"hold"} and distances(paused, result.values).max() < 3


def test_nothing_is_smoothed_across_a_cut(cleaner, walk):
    joined = walk.with_values(walk.values[np.r_[120:240, :120]])
    restored = cleaner.restore(corrupt(joined, RotationNoise(0.019, "root"))).values
    assert distances(joined, restored)[117:123].max() < 10


def test_a_limb_that_spins_about_its_length_keeps_its_place(cleaner, walk):
    arm, values = joints_of(walk, ["LeftArm", "LeftForeArm"]), walk.values.copy()
    spin = rotations.rotvec_to_quaternion(150 * rotations.normalise(walk.skeleton.offsets[arm.indices[1]]))
    upper, lower = arm.quaternions(values[100:108]).swapaxes(0, 1)
    spun = np.stack([rotations.multiply(upper, spin), rotations.multiply(rotations.invert(spin), lower)], axis=1)
    values[100:108] = arm.put(values[100:108], spun)
    restored = cleaner.restore(walk.with_values(values)).values
    assert distances(walk, restored).max() < 2
    assert rotations.geodesic(arm.quaternions(restored), arm.quaternions(walk.values)).max() < 15


def test_more_smoothing_is_smoother_and_none_leaves_jitter_alone(walk):
    noisy = corrupt(walk, RotationNoise(0.029, "smoothed"))
    results = [BlindDenoiser(smoothing=amount).restore(noisy).values for amount in (0, 0.5, 1, 3)]
    roughness = [np.abs(np.diff(walk.skeleton.world_positions(values), 2, axis=0)).mean() for values in results]
    assert np.abs(results[0] - noisy.values).mean() < 0.01 and (np.diff(roughness) < 0).all()


def test_a_standing_foot_is_held_still_and_out_of_the_floor(walk):
    skeleton, values = walk.skeleton, np.tile(walk.values[0], (90, 1))
    values[:, walk.groups["LeftLeg"]] += 30 * (np.array(list(skeleton.orders[2])) == "X")
    values[:, 0] += 0.01 / skeleton.unit * np.sin(np.arange(90))
    values[44:47, 1] -= 0.04 / skeleton.unit
    translations, quaternions = skeleton.unit * skeleton.translations(values), skeleton.quaternions(values)
    stance, foot = find_stance(skeleton, skeleton.world_positions(walk.values)), skeleton.names.index("LeftFoot")
    standing = np.ones((90, 4)) * (np.abs(np.arange(90) - 45) > 4)[:, None]
    footing, turning = Footing(stance, standing, np.full((90, 4), 0.02)), np.ones((90, 21)) * (np.arange(21) > 0)
    planted = plant_feet(skeleton, translations, quaternions, footing, turning, 30)
    before, after = (skeleton.compose(translations, turns)[0][:, foot] for turns in (quaternions, planted))
    assert after[5:35, 0].std() < 0.35 * before[5:35, 0].std()
    assert before[45, 1] < before[0, 1] - 0.039 and after[45, 1] > before[0, 1] - 0.025


def test_integrating_changes_solves_its_least_squares_problem():
    rng = np.random.default_rng(0)
    changes, stiffness = rng.normal(size=(9, 2)), rng.uniform(1, 50, 9)
    design = np.vstack([np.eye(10), stiffness[:, None] ** 0.5 * np.diff(np.eye(10), axis=0)])
    wanted = np.vstack([np.zeros((10, 2)), stiffness[:, None] ** 0.5 * changes])
    np.testing.assert_allclose(fading_displacements(changes, stiffness), np.linalg.lstsq(design, wanted)[0])


def test_the_smoother_learns(cleaner, walk):
    reference = Reference(walk.skeleton.names[:5], walk.skeleton.world_positions(walk.values)[:, :5])
    tracked = with_reference(corrupt(walk, RotationNoise(0.02, "root")), reference)
    examples = make_examples(cleaner.network, [walk], [tracked], 8, seed=0)
    history = train_smoother(SmootherNetwork(), examples, examples[:3], 12, Runtime(device="cpu")).history
    assert history[-1]["validation"] < 0.9 * history[0]["validation"]


def test_real_kinect_takes_come_closer_to_vicon_than_any_filter_brings_them(cleaner, real_data):
    takes = load_ui_prmd(real_data / "ui_prmd").test
    clips = score(cleaner, takes, RotationNoise(0, "recorded")).tables["clips"]
    assert len(takes) == 27 and clips.velocity_cm_s.mean() < 6.1 and clips.position_cm.mean() < 1.71
