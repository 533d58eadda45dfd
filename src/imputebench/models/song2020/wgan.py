"""The critic's side of WGAN-GP (Gulrajani et al., 2017; Song's equation 3.17)."""

import torch
from torch import Tensor, nn

from imputebench.models.song2020 import winograd
from imputebench.models.song2020.thesis_critic import Critic
from imputebench.training.loop import full_precision


def critic_gradients(critic: nn.Module, real: Tensor, generated: Tensor, penalty: float) -> Tensor:
    """Add the gradients of the critic's loss to its weights', and return its estimate of the distance."""
    real, generated = real.detach(), generated.detach()
    distance = wasserstein(critic, real, generated)
    loss = penalty * gradient_penalty(critic, real, generated) - distance
    with full_precision():
        loss.backward()
    return distance.detach()


def wasserstein(critic: nn.Module, real: Tensor, generated: Tensor) -> Tensor:
    """The critic's estimate of the distance between two batches, from one pass over both."""
    on_real, on_generated = critic(torch.cat([real, generated])).float().split([len(real), len(generated)])
    return on_real.mean() - on_generated.mean()


def gradient_penalty(critic: nn.Module, real: Tensor, generated: Tensor) -> Tensor:
    """How far the critic's slope is from 1, at random points between two batches [batch, channels, frames]."""
    between = torch.lerp(generated, real, torch.rand(len(real), 1, 1, device=real.device))
    if isinstance(critic, Critic) and winograd.pays(between):
        slope = critic.slope(between)
    else:
        score = critic(between.requires_grad_()).sum()
        with full_precision():
            (slope,) = torch.autograd.grad(score, between, create_graph=True)
    return (torch.linalg.vector_norm(slope.float(), dim=(1, 2)) - 1).square().mean()
