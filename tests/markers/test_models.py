import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.transform import Rotation

from imputebench import InputError, Recording, Signal, corrupt, load_dataset, make_model, score
from imputebench.corruptions.occlusions import Cluster, RealOcclusions, SingleMarkers
from imputebench.models.markers.imputer import impute
from imputebench.models.markers.kalman import _smooth
from imputebench.models.markers.kernels import Features, diagonals, kernels
from imputebench.models.markers.regression import Regression
from imputebench.motion.rigid_bodies import carry


def as_recording(positions):
    count = positions.shape[1]
    signals = [Signal(f"m{i}", "position", "mm", (3 * i, 3 * i + 1, 3 * i + 2), "position") for i in range(count)]
    channels = [f"m{i}_{axis}" for i in range(count) for axis in "xyz"]
    return Recording.from_signals(positions.reshape(len(positions), -1), channels, signals, rate=100)


def distances(filled, truth, gappy):
    return np.linalg.norm(filled - truth, axis=2)[np.isnan(gappy[..., 0])]


@pytest.mark.parametrize(
    ("gaps", "most"),
    [([(5, 150, 250)], 1), ([(5, 100, 200), (6, 150, 260), (4, 190, 195)], 3), ([(5, 0, 80), (9, 330, 400)], 1)],
    ids=["single", "overlapping", "at both ends"],
)
def test_a_marker_on_a_rigid_segment_is_found_closely(limb, hide, gaps, most):
    truth = limb()
    gappy = hide(truth, *gaps)
    assert distances(impute(gappy, 100)[0], truth, gappy).mean() < most


def test_a_whole_cluster_keeps_its_shape_and_is_known_to_be_less_certain(limb, hide):
    truth = limb()
    gappy = hide(truth, (slice(8, 12), 200, 230))
    filled, variances = impute(gappy, 100)
    sides = [np.linalg.norm(one[200:230, 8] - one[200:230, 11], axis=1) for one in (filled, truth)]
    assert_allclose(*sides, atol=3)
    error = np.sqrt(np.mean(distances(filled, truth, gappy) ** 2) / 3)
    assert 0.3 < error / np.sqrt(variances[200:230, 8:].mean()) < 3
    assert variances[200:230, 8].mean() > 4 * impute(hide(truth, (8, 200, 230)), 100)[1][200:230, 8].mean()


def test_a_fill_joins_a_marker_that_slips_on_the_skin_without_a_step(limb, hide):
    truth = limb(noise=0.02)
    truth[:, 5, 0] += 15 * np.tanh((np.arange(400) - 200) / 15)
    filled = impute(hide(truth, (5, 160, 240)), 100)[0]
    assert np.linalg.norm(filled[[160, 239], 5] - truth[[160, 239], 5], axis=1).max() < 0.3


def test_a_fill_stays_smooth_up_to_the_trials_ends(limb, hide):
    truth = limb(noise=0.02)[100:300]
    truth[:, 5] += 0.5 * np.gradient(truth[:, 4], axis=0)  # soft tissue, which trails the bone
    filled = impute(hide(truth, (5, 0, 30), (5, 170, 200)), 100)[0]
    assert np.abs(np.diff(filled[:, 5] - truth[:, 5], 2, axis=0)).max() < 0.5


def test_a_flicker_among_noisy_donors_is_filled_about_as_well_as_by_a_spline(limb, hide):
    truth, starts = limb(noise=1.0), range(20, 380, 30)
    truth[:, 5] = limb(noise=0.02)[:, 5]
    gappy = hide(truth, *((5, start, start + 2) for start in starts))
    spline = make_model("spline").restore(as_recording(gappy)).values.reshape(truth.shape)
    ours, plain = (distances(filled, truth, gappy).mean() for filled in (impute(gappy, 100)[0], spline))
    assert ours < 1.2 * plain


def test_a_bystander_who_stood_still_does_not_drag_the_fill_along(limb, hide):
    truth = np.concatenate([limb(), limb(seed=1) + np.array([400, 0, 0])], axis=1)
    truth[:, :12] = truth[0, :12]
    truth[:150, 12:], truth[250:, 12:] = truth[150, 12:], truth[150, 12:]
    truth += np.random.default_rng(0).normal(0, 0.2, truth.shape)
    gappy = hide(truth, (5, 145, 255))
    assert distances(impute(gappy, 100)[0], truth, gappy).max() < 4  # the bystander moves by half a metre


def test_the_fill_does_not_depend_on_where_the_room_s_axes_lie(limb, hide):
    gappy, turn = hide(limb(), (5, 150, 200)), Rotation.from_rotvec([0.4, -1, 2]).as_matrix()
    assert_allclose(impute(gappy @ turn + 5000, 100)[0], impute(gappy, 100)[0] @ turn + 5000, atol=0.01)


@pytest.mark.parametrize("points", [np.eye(3)[[0, 0, 0, 0]] * [[1], [2], [3], [4]], np.ones((4, 3)), np.eye(4, 3)])
def test_markers_without_noise_in_a_line_or_in_one_place_are_filled(points, hide):
    truth = 100 * points + np.arange(60)[:, None, None] * [0, 2, 0]
    filled, variances = impute(hide(truth, (1, 20, 30)), 100)
    assert_allclose(filled, truth, atol=0.01)
    assert np.isfinite(variances).all()


def test_the_replay_equals_fitting_without_the_hidden_frames():
    rng = np.random.default_rng(0)
    seconds, parts, path = np.arange(20) / 50, rng.normal(0, 0.5, (4, 1, 20, 6)), rng.normal(size=(1, 20, 3))
    features, kept = Features(seconds, *parts), np.r_[:4, 8:20]
    assert_allclose(np.diagonal(kernels(features, features), axis1=2, axis2=3), diagonals(features), atol=1e-6)
    # Each fit takes off its own mean, so both get the same one.
    level = path[:, kept].mean(axis=1) - path.mean(axis=1)
    path[:, 4:8] += 5 * level
    frames, errors, variances = Regression(features, path, updates=0).replay(4)
    assert_array_equal(frames[8:12], range(4, 8))
    without = Regression(Features(seconds[kept], *parts[:, :, kept]), path[:, kept], updates=0)
    predicted, predicted_variances = without.predict(Features(seconds[4:8], *parts[:, :, 4:8]))
    assert_allclose(errors[:, 8:12], path[:, 4:8] - predicted, atol=1e-6)
    assert_allclose(variances[:, 8:12], predicted_variances, atol=1e-6)


def test_a_point_is_carried_by_the_rigid_motion_and_not_its_mirror_image():
    reference, turns = np.eye(3), Rotation.random(20, random_state=0)
    moved = np.stack([turns.apply(corner) + 7 for corner in reference], axis=1)
    assert_allclose(carry(np.array([1.0, 2, 3]), reference, moved), turns.apply([1, 2, 3]) + 7)


def test_the_kalman_smoother_solves_its_least_squares_problem():
    rng = np.random.default_rng(0)
    axes, values, root = rng.normal(size=(4, 2)), rng.normal(size=(6, 4)), rng.normal(size=(2, 2))
    values[2:4, :3] = np.nan
    seen = ~np.isnan(values).ravel()
    design = np.vstack([np.kron(np.eye(6), axes)[seen] / 0.5, np.kron(np.diff(np.eye(6), axis=0), np.linalg.inv(root))])
    expected = np.linalg.lstsq(design, np.append(values.ravel()[seen] / 0.5, np.zeros(10)))[0]
    assert_allclose(_smooth(values, axes, root @ root.T, 0.25).ravel(), expected, atol=1e-8)


@pytest.mark.parametrize(
    ("name", "most"), [("rigid_body", 2), ("marker_pca", 20), ("marker_kalman", 20), ("repair", 1)]
)
def test_the_benchmark_s_models_are_far_better_than_a_line(limb, hide, name, most):
    truth = limb()
    gappy = hide(truth, (5, 150, 220))
    filled = make_model(name).restore(as_recording(gappy)).values.reshape(truth.shape)
    assert distances(filled, truth, gappy).mean() < most
    line = make_model("linear").restore(as_recording(gappy)).values.reshape(truth.shape)
    assert distances(line, truth, gappy).mean() > 40


def test_the_masks(limb, hide):
    recording = as_recording(hide(limb(), (0, 10, 20), (1, 15, 45)))

    def hidden(mask):
        return (recording.observed & ~corrupt(recording, mask).observed)[:, ::3]

    assert sorted(hidden(SingleMarkers()).sum(axis=0)) == [0] * 7 + [100] * 5
    assert not hidden(SingleMarkers())[:46].any()
    assert sorted(set(hidden(Cluster(2, 0.5)).sum(axis=1))) == [0, 2]
    frames, markers = np.nonzero(hidden(RealOcclusions()))
    assert_array_equal(frames[markers == 1], frames[0] + np.arange(5, 35))
    assert_array_equal(frames[markers == 0], frames[0] + np.arange(10))
    with pytest.raises(InputError, match="optical markers"):
        SingleMarkers()(Recording.from_sensors(np.ones((9, 3)), ["foot"]), np.random.default_rng(0))


def test_on_real_trials_the_error_is_half_the_rigid_body_s_and_the_intervals_hold(real_data):
    data = load_dataset("accad", path=real_data / "accad", gap_free=True)
    assert [len(part) for part in (data.train, data.validation, data.test)] == [44, 29, 30]
    ours, rigid = (
        score(make_model(name), data.validation[::2], SingleMarkers()).scores for name in ("repair", "rigid_body")
    )
    assert ours["distance"] < min(2.7, rigid["distance"] / 2)
    assert 0.85 < ours["coverage"] < 0.95
