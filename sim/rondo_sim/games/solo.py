"""What the games of one robot alone share."""

import math

import torch
from torch import Tensor

from rondo_core.log.format import Event
from rondo_core.readings import Readings
from rondo_sim.simulation import Layout, Simulation


class Solo:
    """It begins in the middle of an open floor, facing anywhere."""

    removes_robots = False

    def __init__(self, simulation: Simulation) -> None:
        self._simulation, self._period = simulation, 1 / simulation.robot.control_rate

    def starts(self, worlds: int) -> Layout:
        heading = torch.exp(2j * math.pi * self._uniform(worlds, 1))
        return Layout(0 * heading, heading, obstacles=heading[:, :0], velocity=0 * heading)

    scatter = starts

    def potential(self, layout: Layout, alive: Tensor) -> Tensor:
        return torch.zeros_like(layout.position.real)

    def intervene(self) -> bool:
        return False

    def events(self, world: int) -> list[Event]:
        return []

    def readings(self, true: bool) -> Readings:
        return {}

    def _uniform(self, *shape: int) -> Tensor:
        return torch.rand(shape, generator=self._simulation.generator, device=self._simulation.device)
