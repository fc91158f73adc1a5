"""What scripted players share: a fan of directions, how far each is free, and driving along one.

Robots are the last axis here, flattened over worlds, because torch is fast along a long last axis.
"""

import math

import torch
from torch import Tensor

from rondo_core.readings import Readings
from rondo_sim.drive import TURN_GAIN
from rondo_sim.holonomic import Holonomic
from rondo_sim.robot import Drive

DIRECTIONS = 24
FAR = 100.0


def by_column(reading: Tensor) -> Tensor:
    """`[world, robot, row, column]` to `[column, row, 1, world × robot]`, ready to broadcast over a fan."""
    return reading.flatten(0, 1).permute(2, 1, 0).contiguous()[:, :, None]


class Fan:
    """Directions around a robot, `[direction, 1]`, each driven forwards or in reverse, whichever turns less."""

    def __init__(self, drive: Drive, radius: float, device: torch.device) -> None:
        self._drive, self._radius = drive, radius
        angle = torch.arange(DIRECTIONS, device=device)[:, None] * (2 * math.pi / DIRECTIONS)
        self.x, self.y = angle.cos(), angle.sin()
        self.turn = torch.remainder(angle + math.pi / 2, math.pi) - math.pi / 2
        """The angle to turn through."""
        if isinstance(drive, Holonomic):
            self.turn = 0 * self.turn

    def to_walls(self, readings: Readings) -> Tensor:
        """How far each robot can go in each direction, `[direction, robot]`."""
        x, y, distance = by_column(readings["walls"])
        room = (distance - self._radius).clamp(min=1e-3)
        return (room / (x * self.x + y * self.y).clamp(min=1e-6)).amin(0)

    def to_discs(self, x: Tensor, y: Tensor, radius: Tensor | float, present: Tensor) -> Tensor:
        """The same, until it meets one of some discs, `[disc, 1, robot]`."""
        along, aside = x * self.x + y * self.y, x * self.y - y * self.x
        overlap = (radius + self._radius) ** 2 - aside * aside
        hit = (along > 0) & (overlap > 0) & (present > 0)
        distance = torch.where(hit, along - overlap.abs().sqrt(), FAR).clamp(min=0)
        return distance.amin(0) if len(distance) else distance.new_full(distance.shape[1:], FAR)

    def drive(self, score: Tensor) -> Tensor:
        """The twist `[robot, 2]` that follows each robot's best direction of `score`, `[direction, robot]`."""
        best = score.max(0).indices
        along = self.x[best, 0]
        if isinstance(self._drive, Holonomic):
            return torch.stack([along, self.y[best, 0]], -1) * self._drive.max_speed
        twist = torch.stack([along * along.abs() * self._drive.max_speed, TURN_GAIN * self.turn[best, 0]], -1)
        return self._drive.feasible(twist)
