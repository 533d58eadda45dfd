"""A network's weights as plain arrays, for a model's state."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import torch
from torch import nn

PREFIX = "network."


def weights_of(network: nn.Module) -> dict[str, np.ndarray]:
    return {PREFIX + name: value.cpu().numpy() for name, value in network.state_dict().items()}


def load_weights(network: nn.Module, state: Mapping[str, Any]) -> None:
    """Load the entries of `state` that `weights_of` made, and switch to evaluation."""
    own = {name.removeprefix(PREFIX): value for name, value in state.items() if name.startswith(PREFIX)}
    network.load_state_dict({name: torch.tensor(value) for name, value in own.items()})
    network.eval()
