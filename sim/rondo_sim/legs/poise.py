"""What a humanoid is charged in any game: for lying down, and for moving in ways that wear a real one out."""

import numpy as np
import torch
from torch import Tensor

from rondo_sim.legs.skeleton import Posture
from rondo_sim.legs.spec import Legs
from rondo_sim.rewards import PoiseCosts

FULL_TORQUE = 0.2
"""A servo this far from its target, in radians, is taken to give all that it has."""


class Poise:
    def __init__(self, legs: Legs, costs: PoiseCosts, period: float, commands: Tensor) -> None:
        self._costs, self._period = costs, period
        self._stance, self._stiffness = map(
            commands.new_tensor, (legs.pose("stance"), 1 - np.abs(legs.pose("freedom")))
        )
        self._commands, self._change = commands, torch.zeros_like(commands)

    def cost(self, posture: Posture, commands: Tensor, fresh: Tensor) -> Tensor:
        """`[world, robot]`, for the step that these commands have just made."""
        costs, change = self._costs, torch.where(fresh[:, None, None], 0, commands - self._commands)
        jerk, self._commands, self._change = change - self._change, commands, change
        effort = ((commands - posture.angles) / FULL_TORQUE).clamp(-1, 1)
        awry = ((posture.angles - self._stance).abs() * self._stiffness).sum(-1)
        sway = posture.up[..., :2].square().sum(-1) + posture.spin[..., :2].square().sum(-1) / 100
        rate = costs.down * (1 - posture.stature) + costs.jerk * jerk.square().sum(-1)
        rate += costs.effort * effort.square().mean(-1)
        # Capped, and charged in full while it is down, so that it never pays to stay there.
        rate += torch.where(posture.fallen, costs.down, (costs.awry * awry + costs.sway * sway).clamp(max=costs.down))
        return rate * self._period
