"""The critic's side of WGAN-GP (Gulrajani et al., 2017; Song's equation 3.17)."""

from collections.abc import Callable

import torch
from torch import Tensor

Critic = Callable[[Tensor], Tensor]


def wasserstein(critic: Critic, real: Tensor, generated: Tensor) -> Tensor:
    """The critic's estimate of the distance between two batches, from one pass over both."""
    on_real, on_generated = critic(torch.cat([real, generated])).split([len(real), len(generated)])
    return on_real.mean() - on_generated.mean()


def gradient_penalty(critic: Critic, real: Tensor, generated: Tensor) -> Tensor:
    """How far the critic's slope is from 1, at random points between the two batches."""
    between = torch.lerp(generated, real, torch.rand(len(real), 1, 1, device=real.device)).requires_grad_()
    (slope,) = torch.autograd.grad(critic(between).sum(), between, create_graph=True)
    return (torch.linalg.vector_norm(slope, dim=(1, 2)) - 1).square().mean()
