from dataclasses import replace

import numpy as np
import pytest
import torch
from torch.nn.utils import parameters_to_vector

from imputebench import Block, InputError, Runtime, corrupt, load_dataset, make_model
from imputebench.training.loop import seeded

TINY = {"steps": 3, "batch_size": 2, "imputer_width": 8, "gan_width": 8}


@pytest.fixture(scope="module")
def data():
    return load_dataset("simulated_walk", subjects=4, trials=1, seconds=6)


def fitted(data, **options):
    model = make_model("misgan", **options).using(Runtime(device="cpu"))
    model.fit(data.train, data.validation, Block(32))
    return model


def moved_parts(model):
    with seeded(0):
        start = model.build(15).state_dict()
    # Parameters only: batch normalisation's running statistics move without any training.
    return {name.split(".")[0] for name, value in model.network.named_parameters() if not value.equal(start[name])}


def test_no_part_counts_as_trained_at_a_learning_rate_of_zero(data):
    assert moved_parts(fitted(data, **TINY, learning_rate=0.0)) == {"imputer"}
    assert moved_parts(fitted(data, **TINY, learning_rate=0.0, imputer_learning_rate=0.0)) == set()


@pytest.mark.parametrize("options", [{}, {"reconstruction": 0.0, "real_side": "observed"}])
def test_misgan_never_sees_the_hidden_training_values(data, options):
    poisoned = [one.with_values(np.where(corrupt(one, Block(32)).observed, one.values, 1e6)) for one in data.train]
    clean, dirty = (fitted(one, **TINY, **options).state() for one in (data, replace(data, train=poisoned)))
    np.testing.assert_equal(clean, dirty)


def test_each_of_misgans_terms_trains_its_own_networks(data):
    assert len(moved_parts(fitted(data, **TINY))) == 7
    assert len(moved_parts(fitted(data, **TINY, reconstruction=0.0))) == 6
    assert moved_parts(fitted(data, **TINY, adversarial=0.0)) == {"imputer"}
    with pytest.raises(InputError, match="not both 0"):
        make_model("misgan", adversarial=0, reconstruction=0)


@pytest.mark.parametrize(("real_side", "depends"), [("generated", True), ("observed", False)])
def test_the_imputer_depends_on_the_data_generator_only_if_that_gives_the_real_side(data, real_side, depends):
    models = [fitted(data, **TINY, reconstruction=0.0, real_side=real_side, beta=beta) for beta in (0.0, 50.0)]
    first, second = (parameters_to_vector(model.part("imputer").parameters()) for model in models)
    assert "imputer" in moved_parts(models[0])
    assert first.equal(second) != depends


def test_one_sum_gives_the_gradients_of_the_three_objectives(data):
    model = fitted(data, **TINY, residual=False)
    windows, masks, imputed = (torch.rand(4, 15, 64, requires_grad=True) for _ in range(3))
    data_loss = -model.part("data_critic")(windows * masks).mean()
    mask_loss = -model.part("mask_critic")(masks).mean()
    imputation_loss = model.part("imputation_critic")(windows).mean() - model.part("imputation_critic")(imputed).mean()
    objectives = [data_loss + 0.1 * imputation_loss, mask_loss + 0.2 * data_loss, imputation_loss]
    inputs = [windows, masks, imputed]
    expected = [torch.autograd.grad(*pair, retain_graph=True)[0] for pair in zip(objectives, inputs, strict=True)]
    torch.testing.assert_close(
        list(torch.autograd.grad(model._generators_objective(windows, masks, windows, imputed), inputs)), expected
    )
