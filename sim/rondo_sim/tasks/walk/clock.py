"""The gait clock. A policy keeps one as an input, and `walk` keeps the same to pay for steps that are in time.

A pace is a twist `[..., 3]` over the top twist. The left foot swings while the sine of the phase is positive, and on
four legs the foot diagonally behind it too. It runs on while the robot stands, which must step again when it is pushed.
"""

import math

import torch
from torch import Tensor

from rondo_core.robot.drive import length
from rondo_core.robot.legs import Legs, feasible

PACE_SECONDS = 0.2
"""The pace follows what is asked of it with this lag."""
STILL, STEPPING = 0.02, 0.08
"""Below the first pace the feet stay down, and from the second it takes whole steps."""
SIDES = (1, -1, -1, 1)
"""For each of `Legs.feet`, the sign of that sine while it swings."""


class GaitClock:
    def __init__(self, legs: Legs, period: float) -> None:
        self._on_the_spot, self._ahead = (2 * math.pi * cadence * period for cadence in legs.cadence)
        self._period = period

    def towards(self, pace: Tensor, wanted: Tensor) -> Tensor:
        """The pace, a step later."""
        return torch.lerp(pace, feasible(wanted), self._period / PACE_SECONDS)

    def advance(self, pace: Tensor) -> Tensor:
        """Of the phase in a step, in radians, `[..., 1]`."""
        return self._on_the_spot + (self._ahead - self._on_the_spot) * pace[..., :1].relu()


def stepping(pace: Tensor) -> Tensor:
    """From 0 to 1, `[..., 1]`."""
    return ((length(pace) - STILL) / (STEPPING - STILL)).clamp(0, 1)
