"""Values as they were a while ago, between the moments at which they were measured."""

import math

from array_api_compat import array_namespace, device

from rondo_core.tracking import Array


class DelayLine:
    """Values have three axes, and come once a `period`. No delay may exceed `longest`."""

    def __init__(self, first: Array, period: float, longest: float) -> None:
        self._xp = xp = array_namespace(first)
        depth, self._period = math.ceil(longest / period) + 1, period
        self._ages = xp.arange(depth, dtype=first.dtype, device=device(first))[:, None, None, None]
        self._history = xp.broadcast_to(first, (depth, *first.shape))

    def pass_through(self, now: Array, delays: Array, fresh: Array) -> Array:
        """`delays` and the mask `fresh`, of values that have no past, broadcast against the values."""
        xp = self._xp
        self._history = xp.concat([now[None], xp.where(fresh, now, self._history[:-1])])
        weights = (1 - abs(delays / self._period - self._ages)).clip(min=0)
        return (weights * self._history).sum(0)
