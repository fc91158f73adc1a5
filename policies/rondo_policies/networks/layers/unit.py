"""Vectors scaled to unit length."""

from typing import Any

import torch
from torch import Tensor


def unit(vectors: Tensor) -> Tensor:
    """`normalize(vectors, dim=-1)`."""
    return _Unit.apply(vectors)


class _Unit(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, vectors: Tensor) -> Tensor:
        scale = torch.linalg.vector_norm(vectors, dim=-1, keepdim=True).clamp(min=1e-12).reciprocal()
        units = vectors * scale
        context.save_for_backward(units, scale)
        return units

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> Tensor:
        units, scale = context.saved_tensors
        return torch.addcmul(gradient, units, (gradient * units).sum(-1, keepdim=True), value=-1).mul_(scale)
