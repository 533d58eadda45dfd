from dataclasses import replace

import numpy as np
import pytest
import torch
from scipy.ndimage import gaussian_filter1d
from torch.nn import functional

from imputebench.contract import check_model
from imputebench.core.errors import InputError
from imputebench.corruptions.noise import RotationNoise
from imputebench.datasets.simulated import load_simulated
from imputebench.models.delacruz2020.conditioning import ConditionedAutoencoder
from imputebench.models.delacruz2020.fft_convolution import FourierConv
from imputebench.models.delacruz2020.network import RotationAutoencoder, drop
from imputebench.models.delacruz2020.rotation_dae import RotationDae
from imputebench.models.delacruz2020.slow_changes import keep_slow_motion
from imputebench.models.delacruz2020.windows import AngleWindows, WindowSource
from imputebench.motion.poses import joints_of
from imputebench.motion.representations import REPRESENTATIONS
from imputebench.motion.rotations import geodesic
from imputebench.runs.scoring import score

NOISE = RotationNoise(0.25)
TINY = {"kernel": 9, "window": 40, "batch_size": 4, "learning_rate": 0.01}


@pytest.fixture(scope="module")
def data():
    return load_simulated("noise", subjects=4, trials=1, seconds=2)


def fitted(data, **options):
    model = RotationDae(**TINY | options)
    model.fit(data.train, data.validation, NOISE)
    return model


@pytest.fixture(scope="module")
def model(data):
    return fitted(data, steps=2)


@pytest.mark.parametrize(("frames", "kernel"), [(240, 25), (1, 25), (41, 25), (95, 3), (50, 1)])
def test_the_fourier_convolution_is_conv1d_with_the_same_gradients(frames, kernel):
    torch.manual_seed(0)
    layer = FourierConv(5, 7, kernel)
    torch.nn.init.normal_(layer.bias)
    signals, upstream = torch.randn(frames, 3, 5, requires_grad=True), torch.randn(frames, 3, 7)
    plain = functional.conv1d(signals.permute(1, 2, 0), layer.weight.permute(2, 1, 0), layer.bias, padding="same")
    ours, theirs = (
        (output, *torch.autograd.grad(output, [signals, layer.weight, layer.bias], upstream))
        for output in (torch.cat(layer(signals.split(2, dim=1)), dim=1), plain.permute(2, 0, 1))
    )
    torch.testing.assert_close(ours, theirs, atol=2e-4, rtol=1e-4)


def test_dropout_drops_its_share_in_every_position_and_keeps_the_mean():
    torch.manual_seed(0)
    dropped = drop(torch.ones(50_000, 4), 0.15)
    np.testing.assert_allclose((dropped == 0).float().mean(0), 0.15, atol=0.01)
    assert dropped.mean().item() == pytest.approx(1, abs=0.01)


@pytest.mark.parametrize("representation", REPRESENTATIONS)
def test_every_representation_learns_to_halve_heavy_noise(data, representation):
    """Unconditioned, since the conditioned network does that before it has learned anything."""
    model = fitted(data, representation=representation, steps=36, filters=32, conditioned=False, loss="mse")
    assert score(model, data.test, NOISE).scores["geodesic_deg"] < 42.7 / 2


@pytest.mark.parametrize("hidden_layers", [1, 3])
def test_conditioned_training_starts_from_a_gaussian_filter_at_each_layer(hidden_layers):
    network, signals = RotationAutoencoder(4, 10, 25, hidden_layers, 0), 5 * torch.randn(200, 2, 4)
    network.load_state_dict(ConditionedAutoencoder(network, 4, 25).plain_weights())
    expected, inner = signals.numpy(), slice(network.margin, -network.margin)
    for _ in range(hidden_layers + 1):
        expected = gaussian_filter1d(expected, 2, axis=0, radius=12)
    np.testing.assert_allclose(network(signals).detach()[inner], expected[inner], atol=1e-3)


def test_the_default_leaves_a_clean_clip_close_up_to_its_ends(data):
    clip = data.test[0]
    restored, joints = fitted(data, steps=6, learning_rate=0.002).restore(clip).values, joints_of(clip)
    errors = geodesic(joints.quaternions(restored), joints.quaternions(clip.values)).mean(axis=1)
    assert errors.mean() < 1.5 and errors.max() < 3


@pytest.mark.parametrize("options", [{"filters": 32}, {"dropout": 0.15}, {"window": 16}])
def test_a_network_that_cannot_be_conditioned_says_so(data, options):
    model = fitted(data, steps=1, inputs="matched", **options)
    assert "not conditioned" in model.restore(data.test[0]).notes[0]


@pytest.mark.parametrize("absolute", [False, True])
@pytest.mark.parametrize("name", REPRESENTATIONS)
def test_a_batch_is_encoded_as_its_windows_are_alone(data, name, absolute):
    windows = [AngleWindows.of(clip, joints_of(clip).names).cut(7, 30) for clip in data.train]
    windows[1] = replace(windows[1], orders=["XZY"] * 21)
    alone = np.concatenate([one.encode(REPRESENTATIONS[name], absolute) for one in windows], axis=1)
    np.testing.assert_allclose(AngleWindows.stack(windows).encode(REPRESENTATIONS[name], absolute), alone, atol=1e-5)


def test_mixed_noise_spares_the_root_and_has_a_level_for_each_window(data):
    source = WindowSource(data.train, joints_of(data.train[0]).names, 40, 1)
    noisy, clean = source.draw(200, np.random.default_rng(0), "mixed", NOISE)
    bounds = np.abs(noisy.angles - clean.angles).max(axis=(0, 2, 3))
    assert not noisy.angles[:, :, 0].any()
    assert bounds.min() < 1 and 50 < bounds.max() <= 54


def test_the_side_experiments_keep_the_contract():
    options = {"inputs": "clean", "centre": "scalar", "dropout": 0.15, "placement": "absolute", "hidden_layers": 2}
    check_model(lambda: RotationDae(**TINY, **options, steps=2))


def test_the_default_network_has_the_thesis_size(data):
    model = RotationDae(steps=1)
    model.fit(data.train, data.validation, NOISE)
    assert [tuple(layer.weight.shape) for layer in model.network.layers] == [(25, 84, 256), (25, 256, 84)]


def test_an_epoch_is_a_pass_over_half_overlapping_windows(data):
    assert fitted(data, steps=None, epochs=1, batch_size=23).log.windows == 2 * ((480 - 40) // 20 + 1)


def test_bone_lengths_change_no_rotation(data, model):
    clip = data.test[0]
    stretched = replace(clip.skeleton, offsets=clip.skeleton.offsets * np.linspace(0.5, 2, 21)[:, None])
    np.testing.assert_array_equal(model.restore(replace(clip, skeleton=stretched)).values, model.restore(clip).values)


def test_joints_are_matched_by_name(data, model):
    clip, names = data.test[0], data.test[0].skeleton.names
    turned = replace(clip.skeleton, names=(names[0], *names[:0:-1])).recording(clip.values.copy())
    columns = joints_of(turned, names[1:]).columns.ravel()
    turned.values[:, columns] = clip.values[:, 6:]
    np.testing.assert_allclose(model.restore(turned).values[:, columns], model.restore(clip).values[:, 6:])
    with pytest.raises(InputError, match="no joint RightHandIndex1"):
        model.restore(replace(clip.skeleton, names=(*names[:-1], "Tail")).recording(clip.values))


def test_clips_shorter_than_the_window_are_refused_before_training(data):
    with pytest.raises(InputError, match="window of 500 frames"):
        fitted(data, window=500)


@pytest.mark.parametrize("options", [{"kernel": 24}, {"inputs": "noisy"}, {"filters": 0}, {"dropout": 1.0}])
def test_bad_options_are_refused(options):
    with pytest.raises(InputError, match=f"model.{next(iter(options))}"):
        RotationDae(**options)


def test_a_slow_motion_that_the_network_lost_is_given_back_and_noise_is_not():
    wave, noise = np.sin(np.arange(2000) / 40)[:, None], np.random.default_rng(0).normal(0, 0.1, (2000, 2))
    truth = wave * [1, 1] + 2
    kept = keep_slow_motion(truth + noise, truth * [1, 0])
    assert np.abs(kept - truth)[:, 0].max() < 0.01 and np.abs(kept - truth)[:, 1].mean() < 0.04
