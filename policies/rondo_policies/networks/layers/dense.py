"""Fully connected layers, whose input may come in blocks that are never joined."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import torch
from torch import Tensor, nn

from rondo_policies.networks.layers.products import add_linear, linear, weight_gradient


def dense(layer: nn.Linear, *blocks: Tensor, rectified: bool = False) -> Tensor:
    """`layer(cat(blocks, -1))`, then a ReLU if `rectified`. Only blocks that need a gradient cost one."""
    return _Dense.apply(layer.weight, layer.bias, rectified, *blocks)


class MLP(nn.Module):
    """Its weights are named as in an `nn.Sequential` of linear layers and ReLUs."""

    def __init__(self, inputs: int, outputs: int, hidden: Sequence[int]) -> None:
        super().__init__()
        self.layers = [nn.Linear(*sizes) for sizes in pairwise([inputs, *hidden, outputs])]
        for index, layer in enumerate(self.layers):
            self.add_module(str(2 * index), layer)

    def forward(self, *blocks: Tensor) -> Tensor:
        for layer in self.layers:
            blocks = (dense(layer, *blocks, rectified=layer is not self.layers[-1]),)
        return blocks[0]


class _Dense(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, weight: Tensor, bias: Tensor, rectified: bool, *blocks: Tensor) -> Tensor:
        rows = [block.flatten(0, -2) for block in blocks]
        weights = weight.split([block.shape[-1] for block in blocks], 1)
        output = linear(rows[0], weights[0], bias, rectified and not rows[1:])
        for block, part in zip(rows[1:], weights[1:], strict=True):
            output = add_linear(output, block, part)
        output = (output.relu_() if rectified and rows[1:] else output).unflatten(0, blocks[0].shape[:-1])
        context.save_for_backward(weight, output if rectified else None, *rows)
        return output

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
        weight, output, *rows = context.saved_tensors
        if output is not None:
            gradient = torch.ops.aten.threshold_backward(gradient, output, 0)
        flat, weights = gradient.flatten(0, -2), weight.split([block.shape[-1] for block in rows], 1)
        to_blocks = [
            linear(flat, part.T).unflatten(0, gradient.shape[:-1]) if needed else None
            for part, needed in zip(weights, context.needs_input_grad[3:], strict=True)
        ]
        return torch.cat([weight_gradient(flat, block) for block in rows], 1), flat.sum(0), None, *to_blocks
