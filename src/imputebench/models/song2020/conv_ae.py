"""Song's convolutional autoencoder (section 4.3): gaps set to zero in, the complete window out."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import nn

from imputebench.core.errors import InputError
from imputebench.models.gap_networks.base import BatchSource, GapNetwork, StepFunction
from imputebench.models.song2020 import temporal, thesis_networks
from imputebench.training.loop import Losses, adam, gradient_step


@dataclass
class ConvAe(GapNetwork):
    """`whole_window` is the thesis's loss, MSE on every cell; without it, only hidden cells count.

    Each training window is given the gaps of `mask_layers` others.
    """

    window: int = 128
    remounting: float = 0.15
    batch_size: int = 32
    steps: int | None = 1500
    width: int = 96
    skips: bool = False
    learning_rate: float = 2e-3
    whole_window: bool = False
    mask_layers: int = 2

    def build(self, channels: int) -> nn.Module:
        if self.architecture == "temporal":
            return temporal.Hourglass(channels, self.width, self.skips)
        if self.window % 8:
            raise InputError(f"model.window={self.window} must be a multiple of 8.")
        return thesis_networks.Autoencoder()

    def prepare(self, batches: BatchSource) -> tuple[Sequence[torch.optim.Optimizer], StepFunction]:
        optimiser = adam(self.network.parameters(), self.learning_rate)

        def step(index: int, rng: np.random.Generator) -> Losses:
            truth, known, shown = batches.draw_gappy(self.batch_size, rng, self.mask_layers)
            estimate = self.impute(truth * shown, shown)
            if self.whole_window:
                loss = ((estimate - truth) * known).square().sum() / known.sum().clamp(min=1)
            else:
                loss = self.hidden_error(estimate, truth, known & ~shown)
            gradient_step(optimiser, loss)
            return {"loss": loss}

        return [optimiser], step
