"""The pose that a robot's driver works out from its wheels and its gyro, and that drifts."""

import math
from dataclasses import dataclass

import torch
from torch import Tensor

from rondo_sim.common.arrays import uniform
from rondo_sim.config.imperfections import OdometryErrors
from rondo_sim.world.state import State
from rondo_sim.world.world import World


@dataclass(frozen=True)
class Poses:
    """Each `[world, robot]`, as x + iy in the arena's frame."""

    position: Tensor
    heading: Tensor


class Odometry:
    """It is right where a robot is put down. Wheels count only the way along their heading, and miss any skid."""

    def __init__(self, world: World, period: float) -> None:
        errors: OdometryErrors = world.scenario.sensors.odometry
        self._generator, self._robots = world.generator, world.alive.shape[1]
        self._most = world.size.new_tensor([errors.distance, errors.turn, errors.drift * period])[:, None, None]
        self._errors = self._most * torch.zeros(world.alive.shape, device=world.device)
        self._walk = errors.random_walk * math.sqrt(period)
        self._sideways = world.size.new_tensor([robot.holonomic for robot in world.scenario.everyone])
        self._true = self.poses = self._before = self._of(world.state)

    def update(self, state: State, placed: Tensor) -> None:
        """Once a period. The mask `placed` `[world, body or 1]` is of bodies just put in place."""
        placed, before, now = placed[:, : self._robots], self._true, self._of(state)
        draws = 2 * uniform(self._generator, 4, *now.position.shape) - 1
        self._errors = torch.where(placed, self._most * draws[:3], self._errors)
        distance, scale, drift = self._errors
        turn = (now.heading * before.heading.conj()).angle()
        way = (now.position - before.position) * (before.heading * _unit(turn / 2)).conj()
        way = torch.complex(way.real, way.imag * self._sideways) * (1 + distance)
        half = _unit((turn * (1 + scale) + drift + math.sqrt(3) * self._walk * draws[3]) / 2)
        midway = self.poses.heading * half
        after = Poses(self.poses.position + way * midway, (midway * half).sgn())
        self._before, self.poses, self._true = _where(placed, now, self.poses), _where(placed, now, after), now

    def late(self, share: Tensor) -> Poses:
        """As they were that share of a period ago."""
        now, before = self.poses, self._before
        heading = now.heading + share * (before.heading - now.heading)
        return Poses(now.position + share * (before.position - now.position), heading.sgn())

    def _of(self, state: State) -> Poses:
        return Poses(state.position[:, : self._robots].clone(), state.heading[:, : self._robots].clone())


def _unit(angle: Tensor) -> Tensor:
    return torch.complex(angle.cos(), angle.sin())


def _where(mask: Tensor, one: Poses, other: Poses) -> Poses:
    return Poses(torch.where(mask, one.position, other.position), torch.where(mask, one.heading, other.heading))
