from dataclasses import replace

import pytest
import torch

from imputebench import Block, corrupt, load_dataset, make_model, score
from imputebench.models.song2020 import thesis_networks
from imputebench.models.song2020.thesis_critic import Critic


@pytest.fixture(scope="module")
def data():
    return load_dataset("simulated_walk", subjects=4, trials=1, seconds=6)


def fitted(data, name="misgan", **options):
    model = make_model(name, **options)
    model.fit(data.train, data.validation, Block(32))
    return model


@pytest.mark.parametrize(
    ("name", "options"), [("conv_ae", {"width": 32}), ("misgan", {"imputer_width": 32, "adversarial": 0})]
)
def test_networks_learn_despite_nan_in_the_training_data(data, name, options):
    gappy = replace(data, train=[corrupt(one, Block(4), seed=9) for one in data.train])
    model = fitted(gappy, name, steps=80, batch_size=8, **options)
    ours, mean = (score(one, data.test, Block(32)).scores["rmse"] for one in (model, make_model("mean")))
    assert ours < 0.85 * mean


@pytest.mark.parametrize("channels", [3, 15, 18, 51])
def test_songs_networks_take_any_number_of_channels(channels):
    values = torch.zeros(2, channels, 64)
    assert thesis_networks.Autoencoder()(values, values).shape == values.shape
    assert thesis_networks.Generator(128, channels, 64)(torch.zeros(2, 128)).shape == values.shape
    assert Critic(channels, 64)(values).shape == (2, 1)
