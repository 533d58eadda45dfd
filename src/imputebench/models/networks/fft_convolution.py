"""Long convolutions through the Fourier transform, written as three real matrix products."""

from functools import cache

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

BLOCK = 40  # frames of output for each transform


class FourierConv(nn.Module):
    """`nn.Conv1d` with "same" padding, on [frames, batch, channels]. `weight` is [kernel, inputs, outputs].

    With a kernel of 25 it needs a sixth of the multiplications.
    """

    def __init__(self, inputs: int, outputs: int, kernel: int) -> None:
        super().__init__()
        bound = (6 / (kernel * (inputs + outputs))) ** 0.5  # Glorot's, as in Keras
        self.weight = nn.Parameter(torch.empty(kernel, inputs, outputs).uniform_(-bound, bound))
        self.bias = nn.Parameter(torch.zeros(outputs))

    def forward(self, signals: Tensor) -> Tensor:
        frames, batch, _ = signals.shape
        kernel, inputs, outputs = self.weight.shape
        to_signal, to_kernel, back = _transforms(kernel, signals.dtype, signals.device)
        blocks = -(-frames // BLOCK)
        padded = functional.pad(signals, (0, 0, 0, 0, kernel // 2, blocks * BLOCK - frames + kernel // 2))
        within = torch.arange(to_signal.shape[1], device=signals.device)
        rows = within[:, None] + BLOCK * torch.arange(blocks, device=signals.device)
        spectra = to_signal @ padded.index_select(0, rows.flatten()).view(len(within), -1)
        responses = to_kernel @ self.weight.view(kernel, -1)
        products = spectra.view(-1, blocks * batch, inputs) @ responses.view(-1, inputs, outputs)
        result = (back @ products.flatten(1)).view(BLOCK, blocks, batch, outputs).add_(self.bias)
        return result.transpose(0, 1).flatten(0, 1)[:frames]


@cache
def _transforms(kernel: int, dtype: torch.dtype, device: torch.device) -> tuple[Tensor, ...]:
    """Matrices A, G and B with which B (A x ∘ G w) correlates a block x with a kernel w.

    Each frequency's complex product takes Gauss's three real ones: with X = a + ib and W = c + id, they are
    (a + b) c, a (d - c) and b (c + d).
    """
    size = BLOCK + kernel - 1
    waves = np.exp(2j * np.pi * np.outer(np.arange(size // 2 + 1), np.arange(size)) / size)
    a, b, c, d = waves.real, -waves.imag, waves.real[:, :kernel], waves.imag[:, :kernel]
    real, imaginary = np.fft.irfft(np.eye(len(waves)), size), np.fft.irfft(1j * np.eye(len(waves)), size)
    # The first and the last frequency are real, and need one product each.
    to_signal = np.concatenate([a + b, a[1:-1], b[1:-1]])
    to_kernel = np.concatenate([c, (d - c)[1:-1], (c + d)[1:-1]])
    back = np.concatenate([real + imaginary, imaginary[1:-1], -real[1:-1]]).T[:BLOCK]
    return tuple(torch.tensor(matrix, dtype=dtype, device=device) for matrix in (to_signal, to_kernel, back))
