"""Rewards in a unit that suits the critic, whatever unit a game pays in."""

import torch
from rsl_rl.modules import EmpiricalNormalization
from torch import Tensor

from rondo_sim.common.capture import outside

LARGEST = 10.0
"""The first rewards of a game that seldom pays would dwarf all that came before."""


class RewardScale(EmpiricalNormalization):
    """The unit is the standard deviation of discounted sums of rewards, over the whole run and all its ranks."""

    def __init__(self, discount: float) -> None:
        super().__init__(1)
        self._discount = discount
        self._sums: Tensor | float = 0.0

    def scaled(self, rewards: Tensor, acted: Tensor) -> Tensor:
        self._sums = torch.where(acted, self._discount * self._sums + rewards, 0.0)
        outside(self.update)(self._sums[:, None])  # Ranks confer in it.
        return (rewards / (self.std + 1e-8)).clamp(-LARGEST, LARGEST)
