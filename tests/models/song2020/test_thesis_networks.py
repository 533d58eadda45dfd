"""The fast layers against torch's own."""

import pytest
import torch
from torch import nn

from imputebench.models.song2020 import thesis_networks
from imputebench.models.song2020.thesis_critic import Critic
from imputebench.models.song2020.wgan import critic_gradients


def results(forward, layer, images):
    output = forward(layer, images)
    return output, *torch.autograd.grad(output.sin().sum(), [images, layer.weight, layer.bias])


@pytest.mark.parametrize(("dtype", "tolerance"), [(torch.float64, 1e-10), (torch.float32, 1e-4)])
@pytest.mark.parametrize(
    ("make", "plain", "size"),
    [
        (lambda _: thesis_networks.MergingConv2d(4), nn.Conv2d, (15, 16)),
        (lambda _: thesis_networks.TransposedConv2d(4, 6, (3, 2), 2), nn.ConvTranspose2d, (1, 8)),
        (lambda _: thesis_networks.TransposedConv2d(4, 6, 4, 2, 1), nn.ConvTranspose2d, (2, 8)),
    ],
)
def test_a_layer_and_its_gradients_are_torchs(make, plain, size, dtype, tolerance):
    torch.manual_seed(0)
    layer, images = make(size).to(dtype), torch.randn(3, 4, *size, dtype=dtype, requires_grad=True)
    ours, expected = (results(kind.forward, layer, images) for kind in (type(layer), plain))
    torch.testing.assert_close(ours, expected, atol=tolerance, rtol=tolerance)


@pytest.mark.parametrize("size", [(15, 64), (15, 45), (18, 64), (9, 16), (3, 8), (1, 1), (6, 13), (51, 24)])
def test_a_critics_step_is_the_textbooks(monkeypatch, size):
    monkeypatch.setattr(torch, "rand", lambda *shape, device: torch.full(shape, 0.25, dtype=torch.double))
    torch.manual_seed(0)
    critic, (real, generated) = Critic(*size).double(), torch.randn(2, 5, *size, dtype=torch.double)
    distance = critic_gradients(critic, real, generated, penalty=10)

    critic = nn.Sequential(*critic)
    between = (0.25 * real + 0.75 * generated).requires_grad_()
    (slope,) = torch.autograd.grad(critic(between).sum(), between, create_graph=True)
    expected = critic(real).mean() - critic(generated).mean()
    loss = 10 * (slope.flatten(1).norm(dim=1) - 1).square().mean() - expected
    assert distance.item() == pytest.approx(expected.item(), abs=1e-6)
    gradients = list(torch.autograd.grad(loss, list(critic.parameters())))
    torch.testing.assert_close([one.grad for one in critic.parameters()], gradients, atol=1e-6, rtol=1e-5)


def test_a_critic_passes_torchs_gradient_to_a_generator():
    torch.manual_seed(0)
    critic, windows = Critic(15, 64).requires_grad_(False), torch.randn(4, 15, 64, requires_grad=True)
    ours, expected = (torch.autograd.grad(one(windows).sum(), windows) for one in (critic, nn.Sequential(*critic)))
    torch.testing.assert_close(ours, expected, atol=1e-6, rtol=1e-4)
