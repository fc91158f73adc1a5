"""The scripted players of the tracking game."""

import math

import torch
from torch import Tensor

from rondo_core.games.tracking import TrackingRules
from rondo_core.robot.spec import Robot
from rondo_core.rules import BLUE, RED
from rondo_sim.sensors.sensed_world import SensedWorld
from rondo_sim.tasks.tracking.beliefs import TARGETS

STAND_OFF = 2.0
"""It follows a target from this far, in metres: near enough for a fine bearing, and too far to lose it sideways."""


def keep_clear(twist: Tensor, teammates: Tensor, robot: Robot) -> Tensor:
    """Slow a twist `[..., 2]` down so that it takes at most a third of the gap to any teammate in one step."""
    offset, _, present = teammates.split([2, 2, 1], -1)
    distance = torch.linalg.vector_norm(offset, dim=-1, keepdim=True).clamp(min=1e-3)
    allowed = (distance - 3 * robot.radius).clamp(min=0) * (robot.control_rate / 3)
    speed, turn = twist.split(1, -1)
    closing = offset[..., :1] / distance * present
    limits = torch.where(closing > 0, allowed / closing.clamp(min=1e-3), robot.drive.max_speed)
    return torch.cat([torch.cat([limits[..., 0], speed], -1).amin(-1, keepdim=True), turn], -1)


class GreedyTrackers:
    """Each drives at the belief that is nearest to it, and turns on the spot there if it finds no target."""

    def __init__(self, env: SensedWorld, robot: Robot) -> None:
        self._env, self._robot = env, robot

    def act(self) -> Tensor:
        env, drive, readings = self._env, self._robot.drive, self._env.readings(BLUE)
        x, y, vx, vy, _, seen, _ = readings[TARGETS][:, :, 0].unbind(-1)
        ahead = torch.complex(x + env.period * vx, y + env.period * vy)
        distance, bearing = ahead.abs(), ahead.angle()
        speed = (distance - STAND_OFF) / (2 * env.period)
        searching = (seen == 0) & (distance < 1.25 * STAND_OFF)
        speed = speed.clamp(0, drive.max_speed) * bearing.cos().clamp(min=0) * ~searching
        turn = torch.where(searching, math.inf, 0.8 * bearing / env.period)
        twist = drive.feasible(torch.stack([speed, turn.clamp(-drive.max_turn_rate, drive.max_turn_rate)], -1))
        return keep_clear(twist, readings["teammates"], self._robot)


class DriftingTargets:
    """Double integrators under white acceleration, which bounce off the walls."""

    def __init__(self, env: SensedWorld, robot: Robot) -> None:
        assert isinstance(env.scenario.game, TrackingRules)
        self._env, self._drive, self._kick = env, robot.drive, math.sqrt(env.scenario.game.target_noise * env.period)
        self._bounds = torch.tensor(env.scenario.arena.size, device=env.device) / 2 - 2 * robot.radius
        self._velocity = torch.zeros(env.worlds, env.scenario.teams[RED], 2, device=env.device)

    def act(self) -> Tensor:
        env, members = self._env, self._env.teams[RED]
        kick = torch.randn(self._velocity.shape, generator=env.simulation.generator, device=env.device)
        velocity = self._drive.feasible(self._velocity * ~env.newcomers[:, members, None] + self._kick * kick)
        then = torch.view_as_real(env.state.position[:, members]) + velocity * env.period
        self._velocity = torch.where((then.abs() > self._bounds) & (then * velocity > 0), -velocity, velocity)
        return torch.view_as_real(torch.view_as_complex(self._velocity) * env.state.heading[:, members].conj())
