"""The adapter of a robot in the tracking game. Its sensor looks ahead, so it sees and acts in its own frame."""

from collections.abc import Mapping
from dataclasses import dataclass

import torch
from torch import Tensor

from rondo_core.games.tracking import TrackingRules
from rondo_core.readings import Readings
from rondo_core.robot.drive import length
from rondo_core.robot.spec import Robot
from rondo_policies.adapters.adapter import Adapter
from rondo_policies.adapters.features import OWN, flatten
from rondo_policies.common.constants import constant
from rondo_policies.common.vectors import bearing
from rondo_policies.config.settings import Training
from rondo_sim.env.scenario import Scenario
from rondo_sim.tasks.tracking.beliefs import ERRORS, TARGETS
from rondo_sim.tasks.tracking.trackers import keep_clear

NO_ONE = 100.0
"""The distance to a teammate that is not there, in sensor ranges."""
LOG_DET = 15.0
"""The unit of a belief's log det."""


@dataclass(frozen=True)
class TrackingAdapter(Adapter):
    """An action is a twist, where 1 is the limit. Distances are in units of the sensor's range, and squashed."""

    robot: Robot
    sensor_range: float
    blind_steps: int

    @staticmethod
    def of(scenario: Scenario, settings: Training, team: int) -> "TrackingAdapter":
        assert isinstance(scenario.game, TrackingRules)
        return TrackingAdapter(scenario.kit(team)[0], scenario.game.sensor_range, settings.barrier.blind_steps)

    @property
    def body(self) -> Robot:
        return self.robot

    @property
    def state_size(self) -> int:
        return 0

    def features(self, readings: Readings, state: Tensor) -> dict[str, Tensor]:
        unit, top = self.sensor_range, constant(self.robot.drive.top_twist, state)
        mate, mate_velocity, mate_present = readings["teammates"].split([2, 2, 1], -1)
        target, velocity, log_det, seen, present = readings[TARGETS].split([2, 2, 1, 1, 1], -1)
        mate, target, own = mate / unit, target / unit, readings["odometry"] / top
        direction, distance = bearing(target), length(target)
        x, y = direction.split(1, -1)
        relative = velocity / top[0] - (own * constant([1, 0], own))[:, None]
        closing, passing = (relative * direction).sum(-1, keepdim=True), x * relative[..., 1:] - y * relative[..., :1]
        # The edges between targets and teammates: whether a target is this robot's or another's to follow.
        between = length(target[:, :, None] - mate[:, None])[..., 0] + NO_ONE * (1 - mate_present.mT)
        rival = torch.cat([between, distance * 0 + NO_ONE], -1).amin(-1, keepdim=True)
        to_others = torch.cat([between + NO_ONE * (1 - present), between[:, :1] * 0 + NO_ONE], 1)
        lead = (between - to_others.amin(1, keepdim=True)) + between  # A teammate with a nearer target is busy.
        free_rival = torch.cat([lead, distance * 0 + NO_ONE], -1).amin(-1, keepdim=True)
        claims = [torch.tanh(5 * (rival - distance)), torch.tanh(free_rival - distance), torch.exp(-rival)]
        rates = [closing, passing / (unit * distance).clamp(min=1)]
        about = [*rates, torch.tanh(3 * y), log_det / LOG_DET, seen, *claims]

        towards, to_wall = readings["walls"].split([2, 1], -1)
        walls = (towards * torch.exp(-to_wall.clamp(min=0) / unit * 3)).sum(-2)
        return {
            OWN: torch.cat([own, readings["last_command"] / top, walls], -1),
            "teammates": _members(mate, [mate_velocity / top[0]], mate_present),
            TARGETS: _members(target, about, present),
        }

    def privileged(self, truth: Readings, state: Tensor, features: Mapping[str, Tensor]) -> Tensor:
        return torch.cat(
            [flatten(self.features(truth, state)), torch.tanh(truth[ERRORS] / self.sensor_range).flatten(1)], -1
        )

    def command(self, action: Tensor, readings: Readings, state: Tensor) -> tuple[Tensor, Tensor]:
        """It never reverses."""
        drive = self.robot.mover
        twist = action.clamp(constant([0, -1], action), constant([1, 1], action)) * constant(drive.top_twist, action)
        if self.blind_steps:
            return keep_berth(drive.feasible(twist), readings["teammates"], self.robot, self.blind_steps), state
        return keep_clear(drive.feasible(twist), readings["teammates"], self.robot), state

    def action(self, twist: Tensor, readings: Readings, state: Tensor) -> Tensor:
        return twist / constant(self.robot.drive.top_twist, twist)


def keep_berth(twist: Tensor, teammates: Tensor, robot: Robot, blind_steps: int) -> Tensor:
    """Slow a twist `[robot, 2]` down so that, over its whole arc, it takes at most a third of the room to any teammate.

    A teammate whose pose is lost is not sensed, so the room leaves out what `blind_steps` at full speed would cover.
    """
    offset, _, present = teammates.split([2, 2, 1], -1)
    (speed, turn), period = twist.split(1, -1), 1 / robot.control_rate
    berth = 3 * robot.radius + blind_steps * robot.drive.max_speed * period
    allowed = (length(offset) - berth).clamp(min=0) / (3 * period)
    (x, y), angle = bearing(offset).split(1, -1), period * turn[:, None]
    closing = torch.maximum(x, x * angle.cos() + y * angle.sin()) * present
    limits = torch.where(closing > 0, allowed / closing.clamp(min=1e-3), robot.drive.max_speed)
    return torch.cat([torch.cat([limits[..., 0], speed], -1).amin(-1, keepdim=True), turn], -1)


def _members(offset: Tensor, details: list[Tensor], present: Tensor) -> Tensor:
    distance = length(offset)
    weight = present / (distance + 0.3) ** 2
    columns = [bearing(offset), torch.tanh(distance / 3), 2 * torch.exp(-2 * distance), *details]
    return torch.cat([*columns, weight / (weight.sum(-2, keepdim=True) + 1e-6)], -1) * present
