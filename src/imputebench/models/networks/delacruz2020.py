"""The autoencoder of de la Cruz (2020), section 4.2.2."""

from itertools import pairwise

import torch
from torch import Tensor, nn

from imputebench.models.networks.fft_convolution import FourierConv


class RotationAutoencoder(nn.Module):
    """Dropout and a convolution, then ReLU, dropout and a convolution again for each hidden layer."""

    def __init__(self, channels: int, filters: int, kernel: int, hidden_layers: int, dropout: float) -> None:
        super().__init__()
        self.dropout = dropout
        sizes = [channels, *[filters] * hidden_layers, channels]
        self.layers = nn.ModuleList(FourierConv(*pair, kernel) for pair in pairwise(sizes))

    def forward(self, signals: Tensor) -> Tensor:
        """[frames, batch, channels] in and out."""
        for number, layer in enumerate(self.layers):
            signals = signals.relu() if number else signals
            signals = layer(drop(signals, self.dropout) if self.training and self.dropout else signals)
        return signals


def drop(signals: Tensor, share: float) -> Tensor:
    """Dropout that makes four decisions from each random number; on a CPU, drawing them is most of its cost."""
    draws = torch.empty(-(-signals.numel() // 4), dtype=torch.int64, device=signals.device)
    chances = draws.random_(-(2**63), None).view(torch.int16)[: signals.numel()].view(signals.shape)
    return signals * (chances >= round(share * 2**16) - 2**15).to(signals.dtype).div_(1 - share)
