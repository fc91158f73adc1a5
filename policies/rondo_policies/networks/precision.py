"""Mixed precision: hidden layers in bfloat16, and weights, memory and outputs in float32."""

from contextlib import AbstractContextManager, nullcontext

import torch
from rsl_rl import modules
from torch import Tensor, nn


def has_bfloat16(device: torch.device) -> bool:
    """Whether its own instructions multiply them. Emulated, they are slower than float32."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    abilities = torch.cpu.get_capabilities()
    return bool(abilities.get("avx512_bf16") or abilities.get("amx_bf16"))


def in_float32(like: Tensor) -> AbstractContextManager:
    """Within mixed precision, this suspends it. Outside, and so in an export, it leaves no trace."""
    device = like.device.type
    return torch.autocast(device, enabled=False) if torch.is_autocast_enabled(device) else nullcontext()


class MLP(modules.MLP):
    """rsl-rl's. Its last layer is always in float32: rounded actions or values would drown what one step changes."""

    def forward(self, values: Tensor) -> Tensor:
        if values.ndim > 2:  # Or each layer would give a view, on which a ReLU in place costs two copies.
            return self(values.flatten(0, -2)).unflatten(0, values.shape[:-1])
        *hidden, last = self
        for layer in hidden:
            values = values.relu_() if isinstance(layer, nn.ReLU) else layer(values)
        if values.dtype == last.weight.dtype:
            return last(values)
        with in_float32(values), torch.no_grad():
            exact = last(values.float())
        if not torch.is_grad_enabled():
            return exact
        rounded = last(values).float()  # It gives the gradient, which need not be as exact.
        return exact + (rounded - rounded.detach())


def calmed(network: MLP) -> MLP:
    """The same network, with outputs near 0."""
    with torch.no_grad():
        network[-1].weight.mul_(0.1)
        network[-1].bias.zero_()
    return network
