"""Values as they were a while ago, between the moments at which they were measured."""

import math

import torch
from torch import Tensor


class DelayLine:
    """Values are `[world, body, column]`, and come once a `period`. No delay may exceed `longest`."""

    def __init__(self, first: Tensor, period: float, longest: float) -> None:
        depth, self._period = math.ceil(longest / period) + 1, period
        self._ages = torch.arange(depth, device=first.device)[:, None, None]
        self._history = first.expand(depth, -1, -1, -1)

    def pass_through(self, now: Tensor, delays: Tensor, fresh: Tensor) -> Tensor:
        """`delays` are `[world, body]`. The bodies of the mask `fresh` `[world, body or 1]` have no past."""
        self._history = torch.cat([now[None], torch.where(fresh[..., None], now, self._history[:-1])])
        weights = (1 - (delays / self._period - self._ages).abs()).clamp(min=0)
        return (weights[..., None] * self._history).sum(0)
