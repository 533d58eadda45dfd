"""Two-dimensional convolutions of stride 2 by Winograd's method, which needs a third of the multiplications.

Along each axis, such a convolution is the sum of two short ones of stride 1: one over the even taps, one over the odd.
It takes a *large* image to a *small* one, and its transpose goes back. Both keep [height, width, batch, channels] in
memory, and have first derivatives only.
"""

from functools import cache
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

TILE = 4  # outputs along an axis for each transform
POINTS = (0, 1, -1, 2, -0.5)  # and infinity; small ones keep the rounding small


def pays(tensor: Tensor) -> bool:
    """Not on a GPU, where launches cost more than products, nor in bfloat16, which rounds the transforms badly."""
    return tensor.is_cpu and not torch.is_autocast_enabled("cpu")


def halve(images: Tensor, weight: Tensor) -> Tensor:
    """`conv2d` of stride 2 and a kernel of 4 or 5, padded so that it halves [batch, channels, height, width]."""
    large, small, taps = _transforms(*images.shape[2:], weight.shape[-1], images.dtype)
    return _Convolution.apply(images, weight.transpose(0, 1), large, small, taps)


def double(images: Tensor, weight: Tensor, size: tuple[int, int]) -> Tensor:
    """The transpose of `halve`, back to images of this height and width."""
    large, small, taps = _transforms(*size, weight.shape[-1], images.dtype)
    return _Convolution.apply(images, weight, small, large, taps)


class Side(NamedTuple):
    """The transform of one of the two images: `across` is [products x tiles, width], and `down` [products, height]."""

    across: Tensor
    down: Tensor

    def rows(self, images: Tensor) -> Tensor:
        """The images transformed across: [height, products x tiles, batch x channels]."""
        return torch.bmm(self.across.expand(images.shape[2], -1, -1), images.permute(2, 3, 0, 1).flatten(2))

    def images(self, rows: Tensor, batch: int) -> Tensor:
        """The transpose of `rows`."""
        return torch.bmm(self.across.T.expand(len(rows), -1, -1), rows).unflatten(2, (batch, -1)).permute(2, 3, 0, 1)


class _Convolution(torch.autograd.Function):
    """From one side to the other, with a `weight` of [inputs, outputs, kernel, kernel].

    Each product across is finished before the next begins, so that its intermediate results stay in the cache.
    """

    @staticmethod
    def forward(context: Any, images: Tensor, weight: Tensor, source: Side, target: Side, taps: Tensor) -> Tensor:
        batch, inputs, outputs = len(images), *weight.shape[:2]
        kernels = (taps @ weight.reshape(inputs * outputs, -1).T).view(-1, len(source.down), inputs, outputs)
        given = source.rows(images)
        result = given.new_empty(target.down.shape[1], given.shape[1], batch * outputs)
        for kernel, rows, into in zip(kernels, *_by_product(len(kernels), given, result), strict=True):
            products = torch.bmm((source.down @ rows).view(len(kernel), -1, inputs), kernel)
            torch.mm(target.down.T, products.flatten(1), out=into)
        context.save_for_backward(given, kernels)
        context.transforms, context.weight_shape = (source, target, taps), weight.shape
        return target.images(result, batch).detach()  # no view, so that it may be changed in place

    @staticmethod
    @torch.autograd.function.once_differentiable
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
        (given, kernels), (source, target, taps) = context.saved_tensors, context.transforms
        of_images, of_weight = context.needs_input_grad[:2]
        at_rows, at_kernels, (down, inputs, outputs) = (
            torch.empty_like(given),
            torch.empty_like(kernels),
            kernels.shape[1:],
        )
        parts = _by_product(len(kernels), given, target.rows(gradient), at_rows)
        for kernel, at_kernel, rows, at_result, into in zip(kernels, at_kernels, *parts, strict=True):
            at_products = (target.down @ at_result).view(down, -1, outputs)
            if of_images:
                torch.mm(source.down.T, torch.bmm(at_products, kernel.mT).flatten(1), out=into)
            if of_weight:
                torch.bmm((source.down @ rows).view(down, -1, inputs).mT, at_products, out=at_kernel)
        at_images = source.images(at_rows, len(gradient)) if of_images else None
        at_weight = (taps.T @ at_kernels.view(len(taps), -1)).T.view(context.weight_shape) if of_weight else None
        return at_images, at_weight, None, None, None


def _by_product(count: int, *transformed: Tensor) -> list[tuple[Tensor, ...]]:
    return [rows.view(len(rows), count, -1).unbind(1) for rows in transformed]


@cache
def _transforms(height: int, width: int, kernel: int, dtype: torch.dtype) -> tuple[Side, Side, Tensor]:
    """Those of the large image, which has this size, of the small one, and of the taps."""
    down, across = _axis(height, kernel), _axis(width, kernel)
    # Only the tiles across share their kernels. The height is short, and seldom has a second tile.
    down[1] = down[1].repeat(down[0].shape[1], axis=0)
    large, taps, small = (
        [torch.tensor(matrix, dtype=dtype).flatten(0, -2) for matrix in pair] for pair in zip(across, down, strict=True)
    )
    return Side(*large), Side(*small), torch.einsum("ax,dy->adyx", *taps).flatten(2).flatten(0, 1)


def _axis(length: int, kernel: int) -> list[np.ndarray]:
    """What enters each product: [products, tiles, length] inputs, [products, kernel] taps, and outputs likewise.

    Of inputs, taps and outputs, two are evaluated as polynomials and the third is interpolated. That is the inputs,
    unless an axis is so short that most of them are padding.
    """
    padding, outputs = (kernel - 1) // 2, -(-length // 2)
    tile = min(outputs, TILE)
    starts = np.arange(0, outputs, tile)[:, None]
    written = (starts + np.arange(tile))[..., None] == np.arange(outputs)
    phases = []
    for phase in (0, 1):
        taps, inputs = np.eye(kernel)[phase::2], np.arange((phase - padding) % 2, length, 2)
        if 0 < len(inputs) < len(taps):
            count = tile + len(inputs) - 1
            used = (inputs[0] + padding + 2 * (np.arange(count) - tile + 1))[:, None] == np.arange(kernel)
            read = inputs[None, :, None] == np.arange(length)
            sides = _powers(count, len(inputs)) @ read, _interpolation(count) @ used, _powers(count, tile)[:, ::-1]
        else:
            count = tile + len(taps) - 1
            read = (2 * (starts + np.arange(count)) + phase - padding)[..., None] == np.arange(length)
            sides = _interpolation(count) @ read, _powers(count, len(taps)) @ taps, _powers(count, tile)
        phases.append((sides[0].swapaxes(0, 1), sides[1], (sides[2] @ written).swapaxes(0, 1)))
    return [np.concatenate(matrices) for matrices in zip(*phases, strict=True)]


def _interpolation(points: int) -> np.ndarray:
    return np.linalg.inv(_powers(points, points)).T


def _powers(points: int, terms: int) -> np.ndarray:
    """Evaluates a polynomial of so many `terms` at so many `points`, of which the last is infinity."""
    return np.vstack([np.vander(POINTS[: points - 1], terms, increasing=True), np.eye(terms)[-1]])
