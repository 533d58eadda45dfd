"""Song's networks, which see a window as a one-colour image of frames by channels.

At 64 frames and 15 channels the layers are the thesis's. Other sizes are padded on the way in, or cropped on
the way out.
"""

from itertools import pairwise

from torch import Tensor, nn
from torch.nn.functional import pad


def _eighth(size: int) -> int:
    return -(-size // 8)


def _image(values: Tensor) -> Tensor:
    return values.mT.unsqueeze(1)


class Autoencoder(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.layers = nn.Sequential()
        for inputs, outputs in pairwise((1, 32, 16, 8)):
            # Pooling before the ReLU gives the same values as after it, from a quarter of the work.
            self.layers.extend([nn.Conv2d(inputs, outputs, 3, padding=1), nn.MaxPool2d(2), nn.ReLU()])
        for inputs, outputs in pairwise((8, 8, 16, 32)):
            self.layers.extend([nn.ConvTranspose2d(inputs, outputs, (2, 3), stride=2), nn.ReLU()])
        self.layers.append(nn.Conv2d(32, 1, 3, padding=1))

    def forward(self, values: Tensor, observed: Tensor) -> Tensor:
        channels = values.shape[1]
        image = pad(_image(values), (0, max(15 - channels, (7 - channels) % 8)))
        return self.layers(image)[:, 0, :, :channels].mT


class Generator(nn.Module):
    def __init__(self, latent: int, channels: int, frames: int) -> None:
        super().__init__()
        self.channels, self.frames = channels, frames
        start = (256, _eighth(frames), _eighth(channels + 1))
        self.layers = nn.Sequential(
            nn.Linear(latent, start[0] * start[1] * start[2]),
            nn.ReLU(),
            nn.Unflatten(1, start),
            nn.ConvTranspose2d(256, 128, 4, 2, 1),
            nn.ReLU(),
            nn.ConvTranspose2d(128, 64, 4, 2, 1),
            nn.ReLU(),
            nn.ConvTranspose2d(64, 1, (4, 3), 2, 1),
        )

    def forward(self, noise: Tensor) -> Tensor:
        return self.layers(noise)[:, 0, : self.frames, : self.channels].mT


class Critic(nn.Module):
    def __init__(self, channels: int, frames: int) -> None:
        super().__init__()
        self.layers = nn.Sequential()
        for inputs, outputs in pairwise((1, 64, 128, 256)):
            self.layers.extend([nn.Conv2d(inputs, outputs, 5, 2, 2), nn.ReLU()])
        self.layers.extend([nn.Flatten(), nn.Linear(256 * _eighth(frames) * _eighth(channels), 1)])

    def forward(self, values: Tensor) -> Tensor:
        return self.layers(_image(values))


class Imputer(nn.Module):
    def __init__(self, channels: int, frames: int) -> None:
        super().__init__()
        self.layers = nn.Sequential(nn.Flatten())
        for inputs, outputs in pairwise((channels * frames, 512, 512, 512)):
            self.layers.extend([nn.Linear(inputs, outputs), nn.ReLU()])
        self.layers.append(nn.Linear(512, channels * frames))

    def forward(self, values: Tensor, observed: Tensor) -> Tensor:
        return self.layers(values).view(values.shape)
