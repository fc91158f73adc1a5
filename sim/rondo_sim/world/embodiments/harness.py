"""A rope at the shoulders, for training alone. A heavy robot that gets no help never finds how to get up."""

import torch
from torch import Tensor

from rondo_core.robot.legs import Legs
from rondo_sim.common import quaternions

LEVERAGE = 2.5
"""From the centre of mass to the shoulders, over the square of the radius of gyration, in heights of the stance."""


class Harness:
    """It acts by changing the trunk's velocities in each control step, which every backend can do."""

    def __init__(self, legs: Legs, qpos: Tensor, qvel: Tensor, gravity: float, generator: torch.Generator) -> None:
        """`qpos` and `qvel` are live views `[world, robot, ...]`."""
        self._legs, self._qpos, self._qvel, self._gravity = legs, qpos, qvel, gravity
        self._shares = torch.rand(qpos.shape[:2], generator=generator, device=generator.device)
        self._up = qpos.new_tensor([0, 0, 1]).expand(*qpos.shape[:2], 3)
        self.most = self._shares.new_zeros(())
        """The share of a robot's weight that the tautest rope carries. Others carry anything less."""

    def pull(self, seconds: float) -> None:
        ahead, aside, _ = quaternions.unrotate(self._qpos[..., 3:7], self._up).unbind(-1)
        lift = self.most * self._shares * (self._gravity * seconds)
        spin = lift * (LEVERAGE / self._legs.height)
        self._qvel[..., 2:5] += torch.stack([lift, -aside * spin, ahead * spin], -1)
