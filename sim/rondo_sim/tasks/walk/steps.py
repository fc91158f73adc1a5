"""What `walk` pays for the way that the feet move. It says when each is off the ground, and nothing of the joints."""

import math

import torch
from torch import Tensor

from rondo_sim.tasks.task import Terms
from rondo_sim.tasks.walk.clock import SIDES, GaitClock, stepping
from rondo_sim.world.embodiments.legged import Legged
from rondo_sim.world.state import LeggedState

NARROWEST = 0.85
"""The share of the stance's width below which two feet are close."""
OVERSHOOT = 0.3
"""A swinging foot that is too high counts as missing by this share: it may have something to clear."""
UNSTEADY = (0.1, 0.18)
"""Even a robot that is told to stand is to step, as its velocity is off by between these shares of its top speed."""
CALMING_SECONDS = 1.0
"""Those steps die away over this long."""


class Steps:
    def __init__(self, body: Legged, lift: float, period: float, like: Tensor) -> None:
        """`lift` is the height of a step in metres, and `like` is `[world, 3]`."""
        self._clock, self._lift, stance = GaitClock(body.legs, period), lift, body.feet.stance
        self._sides, self._widths = (
            like.new_tensor(SIDES[: len(stance)]),
            like.new_tensor(stance[::2, 1] - stance[1::2, 1]),
        )
        self._pace, self._calming = torch.zeros_like(like), period / CALMING_SECONDS
        self._phase = self._unsteady = torch.zeros_like(like[:, :1])

    def terms(self, posture: LeggedState, pace: Tensor, off: Tensor, fresh: Tensor) -> Terms:
        """Rates `[world, 1]`, after a step at that wanted pace. It is `off` by that share of the top speed."""
        upset = ((off - UNSTEADY[0]) / (UNSTEADY[1] - UNSTEADY[0])).clamp(0, 1)
        self._unsteady = torch.maximum(upset, self._unsteady - self._calming) * ~fresh[:, None]
        self._pace = torch.where(fresh[:, None], 0, self._clock.towards(self._pace, pace))
        self._phase = torch.where(fresh[:, None], 0, self._phase + self._clock.advance(self._pace))
        _, aside, height, flatness = posture.feet[:, 0].unbind(-1)
        wanted = (self._phase.sin() * self._sides).relu() * torch.maximum(stepping(self._pace), self._unsteady)
        miss = height / self._lift - wanted
        miss = torch.where((miss > 0) & (wanted > 0.5), OVERSHOOT * miss, miss)
        closeness = (NARROWEST - (aside[:, ::2] - aside[:, 1::2]) / self._widths).relu()
        tilt = (1 - flatness.square()) * (len(self._sides) == 2)  # A quadruped's feet are round.
        # A narrow peak on a wide slope, which is 0 for standing still.
        in_time = (torch.exp(-8 * miss.square().mean(1)) + 2 * (1 - math.pi * miss.abs().mean(1))) / 3
        rates = {
            "steps": in_time,
            "foot_tilt": -tilt.sum(1),
            "close_feet": -closeness.mean(1),
        }
        return {name: rate[:, None] for name, rate in rates.items()}
