"""What a robot on legs is charged in any task: for lying down, and for moving in ways that wear a real one out."""

import numpy as np
import torch
from torch import Tensor

from rondo_core.robot.legs import Legs
from rondo_sim.config.rewards import LeggedCostWeights
from rondo_sim.world.state import LeggedState

FULL_TORQUE = 0.2
"""A servo this far from its target, in radians, is taken to give all that it has."""


class LeggedCosts:
    def __init__(self, legs: Legs, weights: LeggedCostWeights, period: float, commands: Tensor) -> None:
        """`commands` are those that the robots begin with."""
        self._weights, self._period = weights, period
        self._stance = commands.new_tensor(legs.pose("stance"))
        self._stiffness = commands.new_tensor(1 - np.abs(legs.pose("freedom")))
        self._commands, self._change = commands, torch.zeros_like(commands)

    def terms(self, posture: LeggedState, commands: Tensor, fresh: Tensor) -> dict[str, Tensor]:
        """Negative rewards `[world, robot]`, for the step that these commands have just made."""
        weights = self._weights
        change = torch.where(fresh[:, None, None], 0, commands - self._commands)
        jerk = change - self._change
        self._commands, self._change = commands, change
        effort = ((commands - posture.angles) / FULL_TORQUE).clamp(-1, 1)
        awry = weights.awry * ((posture.angles - self._stance).abs() * self._stiffness).sum(-1)
        sway = weights.sway * (posture.up[..., :2].square().sum(-1) + posture.spin[..., :2].square().sum(-1) / 100)
        # Together these two cost at most what a fall does, and nothing on top of one, so it never pays to stay down.
        share = (weights.down / (awry + sway + 1e-9)).clamp(max=1) * ~posture.fallen
        rates = {
            "down": weights.down * (1 - posture.stature + posture.fallen),
            "jerk": weights.jerk * jerk.square().sum(-1),
            "effort": weights.effort * effort.square().mean(-1),
            "awry": awry * share,
            "sway": sway * share,
        }
        return {name: -self._period * rate for name, rate in rates.items()}
