from dataclasses import dataclass

import numpy as np
import pytest
import torch

from imputebench import Model, Restoration, Runtime, check_model, load_model, make_model, save_model
from imputebench.contract import CHECKS, Trial
from imputebench.models.catalogue import MODELS

THESIS = {"architecture": "song2020", "window": 64, "batch_size": 2, "steps": 2}
SMALL = {
    "hmm": {"most_states": 2, "iterations": 2},
    "conv_ae": {"steps": 2, "width": 8},
    "misgan": {"steps": 2, "batch_size": 2, "imputer_width": 8, "gan_width": 8},
    "adaptive_imputer": {"steps": 1, "memory": 256},
    "pypots": {"steps": 2, "batch_size": 2},
    "rotation_dae": {"steps": 2, "batch_size": 2},
    "blind_denoiser": {"steps": 2},
}
CASES = {name: (name, SMALL.get(name, {})) for models in MODELS.values() for name in models} | {
    "conv_ae as in the thesis": ("conv_ae", THESIS | {"whole_window": True}),
    "misgan as in the thesis": ("misgan", THESIS | {"reconstruction": 0.0, "adversarial": 1.0, "critic_steps": 2}),
    "adaptive_imputer untrained": ("adaptive_imputer", {"steps": 0}),
    "pypots adapting": ("pypots", SMALL["pypots"] | {"name": "BRITS", "adapt_steps": 1, "window": 16}),
}


@pytest.fixture(scope="module", params=CASES)
def trial(request):
    name, options = CASES[request.param]
    if name == "pypots":
        pytest.importorskip("pypots")
    return Trial(lambda: make_model(name, **options))


@pytest.mark.parametrize("check", CHECKS, ids=lambda check: check.__name__)
def test_contract(trial, check):
    check(trial)


@pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no GPU")
def test_weights_trained_on_a_gpu_give_the_same_on_a_cpu(trial, tmp_path):
    model = trial.make().using(Runtime(device="cuda"))
    model.fit(trial.data.train, trial.data.validation, trial.corruption)
    save_model(model, tmp_path / "weights")
    on_cpu = trial.restore(trial.corrupted, load_model(tmp_path / "weights", "cpu"))
    assert np.median(np.abs(on_cpu - trial.restore(trial.corrupted, model))) < 0.1


@dataclass
class Forgetful(Model):
    def restore(self, recording):
        self.calls = getattr(self, "calls", 0) + (len(recording) > 200 and recording.name == "another")
        return Restoration(np.nan_to_num(recording.values, nan=self.calls))


def test_the_contract_catches_a_model_that_keeps_state():
    with pytest.raises(AssertionError, match="keeps_no_state"):
        check_model(Forgetful)
