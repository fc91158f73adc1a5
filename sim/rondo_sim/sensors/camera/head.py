"""A neck that carries a camera: where it has lately pointed."""

import torch
from torch import Tensor

from rondo_core.camera import Neck
from rondo_sim.common.quaternions import about, product, rotate
from rondo_sim.world.embodiments.legged import Legged
from rondo_sim.world.simulation import Simulation


class Head:
    def __init__(self, simulation: Simulation, members: slice, neck: Neck, depth: int) -> None:
        """It remembers `depth` control steps."""
        assert isinstance(simulation.embodiment, Legged)
        self._legs, self._members, self._rate = simulation.embodiment, members, simulation.robot.control_rate
        joints = [simulation.robot.drive.names.index(joint) for joint in (neck.pan, neck.tilt)]
        self._joints = torch.tensor(joints, device=simulation.device)
        self._history = self._now().expand(depth, -1, -1, -1)
        self._pivot = self._history.new_tensor(neck.pivot)
        self.pan_rate = torch.zeros_like(self._history[0, ..., 0])
        """`[world, robot]`"""

    def follow(self, fresh: Tensor) -> None:
        now = self._now()
        before = torch.where(fresh[:, None, None], now, self._history)
        self._history, self.pan_rate = torch.cat([now[None], before[:-1]]), (now - before[0])[..., 0] * self._rate

    def carry(self, mount: Tensor, weights: Tensor, worlds: slice | Tensor) -> Tensor:
        """From cameras' poses with the neck at 0 to those at a mix `[age, world, robot]` of its past."""
        angles = (weights[..., None] * self._history[:, worlds]).sum(0)
        pan, tilt = about((0, 0, 1), angles[..., :1]), about((0, -1, 0), angles[..., 1:])
        position = rotate(pan, self._pivot + rotate(tilt, mount[..., :3] - self._pivot))
        return torch.cat([position, product(product(pan, tilt), mount[..., 3:])], -1)

    def _now(self) -> Tensor:
        return self._legs.angles()[:, self._members, self._joints]
