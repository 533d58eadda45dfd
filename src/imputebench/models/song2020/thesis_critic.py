"""The critic of Song's MisGAN: three 5x5 convolutions of stride 2 and a linear layer. Most of a step is spent here."""

from functools import cache

import torch
from torch import Tensor, nn

from imputebench.models.song2020 import winograd

KERNEL = 5


class Critic(nn.Sequential):
    """Scores windows [batch, channels, frames]. Where Winograd's method does not pay, it is torch's layers in turn."""

    def __init__(self, channels: int, frames: int) -> None:
        super().__init__(nn.Unflatten(1, (1, channels)))
        for inputs, outputs in ((1, 64), (64, 128), (128, 256)):
            self.extend([nn.Conv2d(inputs, outputs, KERNEL, 2, KERNEL // 2), nn.ReLU()])
        self.extend([nn.Flatten(), nn.Linear(256 * -(-channels // 8) * -(-frames // 8), 1)])

    def forward(self, input: Tensor) -> Tensor:
        if not winograd.pays(input):
            return super().forward(input)
        last = self._activations(input)[-1]
        return (last * self._readout(last)).sum(dim=(1, 2, 3))[:, None] + self.get_parameter("8.bias")

    def slope(self, windows: Tensor) -> Tensor:
        """The score's gradient at `windows`, as a function of the weights, where Winograd's method pays.

        The critic is piecewise linear, so this is a network of its own, and needs no second derivative.
        """
        with torch.no_grad():
            activations = self._activations(windows)
        first, *others = self._convolutions()
        gradient = _gated(self._readout(activations[-1]), activations[-1])
        for layer, seen in zip(others[::-1], activations[-2::-1], strict=True):
            gradient = _gated(winograd.double(gradient, layer.weight, (seen.shape[2], seen.shape[3])), seen)
        at_patches = first.weight.flatten(1).T @ gradient.permute(2, 3, 0, 1).flatten(0, 2).T
        batch, channels, frames = windows.shape
        cells = windows.new_zeros(channels * frames + 1, batch)
        cells = cells.index_add(0, _patch_cells(channels, frames).flatten(), at_patches.view(-1, batch))
        return cells[:-1].T.reshape(windows.shape)

    def _readout(self, last: Tensor) -> Tensor:
        """The linear layer's weights, shaped and laid out like one window's `last` activations."""
        return self.get_parameter("8.weight").view(1, *last.shape[1:]).contiguous(memory_format=torch.channels_last)

    def _convolutions(self) -> list[nn.Conv2d]:
        return [layer for layer in self if isinstance(layer, nn.Conv2d)]

    def _activations(self, windows: Tensor) -> list[Tensor]:
        first, *others = self._convolutions()
        # The first layer has one channel to read, so it is a product with the windows' patches.
        cells, index = nn.functional.pad(windows.flatten(1).T, (0, 0, 0, 1)), _patch_cells(*windows.shape[1:])
        patches = cells.contiguous().index_select(0, index.flatten()).view(len(index), -1)
        images = nn.functional.linear(patches.T, first.weight.flatten(1), first.bias).relu_()
        activations = [images.view(*index.shape[1:], len(windows), -1).permute(2, 3, 0, 1)]
        for layer in others:
            assert layer.bias is not None
            activations.append(winograd.halve(activations[-1], layer.weight).add_(layer.bias[:, None, None]).relu_())
        return activations


def _gated(gradient: Tensor, activations: Tensor) -> Tensor:
    return torch.ops.aten.threshold_backward(gradient, activations, 0)


@cache
def _patch_cells(channels: int, frames: int) -> Tensor:
    """[taps, height, width]: the cell of a flattened window that each tap reads. Padding is one cell past the last."""
    cells = torch.arange(channels * frames).view(channels, frames)
    padded = nn.functional.pad(cells, (KERNEL // 2,) * 4, value=cells.numel())
    return padded.unfold(0, KERNEL, 2).unfold(1, KERNEL, 2).flatten(2).permute(2, 0, 1).contiguous()
