"""The smoother's network. Every joint shares its weights, so it fits any skeleton."""

from functools import lru_cache

import torch
from torch import Tensor, nn
from torch.nn import functional

from imputebench.models.denoiser.network import convolve
from imputebench.models.denoiser.velocity_bands import BANDS, FEATURES, Bands

WIDTH = 48
DILATIONS = (1, 3, 8)
OVERVIEW = 20  # tokens on either side
VERDICTS = ("noisy position", "noisy rotation", "standing")


class BodyMixer(nn.Module):
    """Mixes each token with its neighbours in time, and with the whole body at that moment and over a second."""

    def __init__(self, dilation: int) -> None:
        super().__init__()
        self.dilation = dilation
        self.nearby = nn.Linear(3 * WIDTH, WIDTH)
        self.body = nn.Linear(2 * WIDTH, WIDTH, bias=False)
        self.merge = nn.Linear(WIDTH, WIDTH)

    def forward(self, features: Tensor) -> Tensor:
        body = features.mean(1, keepdim=True)
        overview = _averaging(body.shape[2]) @ body
        hidden = convolve(features, self.nearby, self.dilation) + self.body(torch.cat([body, overview], dim=-1))
        return features + self.merge(hidden.relu_())


@lru_cache(maxsize=4)
def _averaging(tokens: int) -> Tensor:
    """A moving mean as a matrix, which is several times faster than pooling."""
    near = torch.ones(tokens, tokens).triu(-OVERVIEW).tril(OVERVIEW)
    return near / near.sum(1, keepdim=True)


class SmootherNetwork(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.embed = nn.Linear(FEATURES, WIDTH)
        self.blocks = nn.Sequential(*map(BodyMixer, DILATIONS))
        self.head = nn.Linear(WIDTH, 5 * BANDS + len(VERDICTS))
        nn.init.zeros_(self.head.weight)

    def forward(self, features: Tensor) -> tuple[Tensor, Tensor]:
        """From [batch, joints, tokens, FEATURES]: gains [batch, joints, 5 * bands, tokens], and verdicts' logits."""
        gains, verdicts = self.head(self.blocks(self.embed(features))).mT.split([5 * BANDS, len(VERDICTS)], dim=2)
        return gains, verdicts


def velocity_changes(bands: Bands, gains: Tensor) -> Tensor:
    """[joints, 7, steps] in m/s.

    A share of each band is removed, and of what strays from the body's own patterns.
    In its place the network may put some of the parent's velocity, and the part of the
    joint's own that lies along its recent path, since noise points every way and a limb does not.
    """
    world, turn, parent, along, stray = gains.chunk(5, dim=1)
    world, turn = torch.sigmoid(world - 2), torch.sigmoid(turn - 2)

    def per_step(values: Tensor) -> Tensor:
        if bands.stride == 1:
            return values
        spread = functional.interpolate(values.flatten(1, -2), scale_factor=bands.stride, mode="linear")
        return spread[..., : bands.world.shape[-1]].unflatten(1, values.shape[1:-1])

    def mixed(shares: Tensor, parts: Tensor) -> Tensor:
        return (per_step(shares)[:, :, None] * parts).sum(1)

    kept = (per_step(bands.direction) * mixed(world * along.tanh(), bands.world)[:, None]).sum(2)
    position = kept + mixed(world * parent.tanh(), bands.parent) - mixed(world, bands.world)
    position = position - mixed(1.5 * torch.sigmoid(stray - 2), bands.stray)
    return torch.cat([position, -mixed(turn, bands.turn)], dim=1)
