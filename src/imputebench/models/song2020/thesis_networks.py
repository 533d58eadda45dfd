"""Song's networks, which see a window [batch, channels, frames] as a one-colour image.

At 64 frames and 15 channels the layers are the thesis's. Other sizes are padded on the way in, or cropped on
the way out. The thesis has time running down the image. Here it runs across, with each kernel turned to match,
because convolutions are much faster along long rows.
"""

from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn.functional import pad

from imputebench.models.song2020 import winograd


def _eighth(size: int) -> int:
    return -(-size // 8)


class TransposedConv2d(nn.ConvTranspose2d):
    """Adds its bias itself: on a CPU, torch spends longer on that than on the convolution."""

    def forward(self, input: Tensor, output_size: list[int] | None = None) -> Tensor:
        assert self.bias is not None and not isinstance(self.padding, str)
        if self.kernel_size == (4, 4) and winograd.pays(input):
            images = winograd.double(input, self.weight, (2 * input.shape[2], 2 * input.shape[3]))
        else:
            images = input.contiguous(memory_format=torch.channels_last)
            images = torch.conv_transpose2d(images, self.weight, None, self.stride, self.padding)
        return images.add_(self.bias[:, None, None])


class FirstConv2d(nn.Conv2d):
    """A convolution from one channel, whose result has its channels last in memory."""

    def forward(self, input: Tensor) -> Tensor:
        return super().forward(input.to(memory_format=torch.channels_last))


class MergingConv2d(nn.Conv2d):
    """A 3x3 convolution to one channel, as the transpose of one from a single channel, which torch does faster."""

    def __init__(self, inputs: int) -> None:
        super().__init__(inputs, 1, 3, padding=1)

    def forward(self, input: Tensor) -> Tensor:
        assert self.bias is not None
        return torch.conv_transpose2d(input, self.weight.flip(2, 3).transpose(0, 1), padding=1) + self.bias


class Autoencoder(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.layers = nn.Sequential()
        for kind, inputs, outputs in ((FirstConv2d, 1, 32), (nn.Conv2d, 32, 16), (nn.Conv2d, 16, 8)):
            # Pooling before the ReLU gives the same values as after it, from a quarter of the work.
            self.layers.extend([kind(inputs, outputs, 3, padding=1), nn.MaxPool2d(2), nn.ReLU()])
        for inputs, outputs in pairwise((8, 8, 16, 32)):
            self.layers.extend([TransposedConv2d(inputs, outputs, (3, 2), stride=2), nn.ReLU(inplace=True)])
        self.layers.append(MergingConv2d(32))

    def forward(self, values: Tensor, observed: Tensor) -> Tensor:
        channels = values.shape[1]
        image = pad(values, (0, 0, 0, max(15 - channels, (7 - channels) % 8))).unsqueeze(1)
        return self.layers(image)[:, 0, :channels]


class Generator(nn.Module):
    def __init__(self, latent: int, channels: int, frames: int) -> None:
        super().__init__()
        self.channels, self.frames = channels, frames
        start = (256, _eighth(channels + 1), _eighth(frames))
        self.layers = nn.Sequential(
            nn.Linear(latent, start[0] * start[1] * start[2]),
            nn.ReLU(inplace=True),
            nn.Unflatten(1, start),
            TransposedConv2d(256, 128, 4, 2, 1),
            nn.ReLU(inplace=True),
            TransposedConv2d(128, 64, 4, 2, 1),
            nn.ReLU(inplace=True),
            TransposedConv2d(64, 1, (3, 4), 2, 1),
        )

    def forward(self, noise: Tensor) -> Tensor:
        return self.layers(noise)[:, 0, : self.channels, : self.frames].float()


class Imputer(nn.Module):
    def __init__(self, channels: int, frames: int) -> None:
        super().__init__()
        self.layers = nn.Sequential(nn.Flatten())
        for inputs, outputs in pairwise((channels * frames, 512, 512, 512)):
            self.layers.extend([nn.Linear(inputs, outputs), nn.ReLU()])
        self.layers.append(nn.Linear(512, channels * frames))

    def forward(self, values: Tensor, observed: Tensor) -> Tensor:
        return self.layers(values).view(values.shape).float()
