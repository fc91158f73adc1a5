"""The adapter in navigation. The networks see the scan, and give their course, in axes that point at the goal."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import pad

from rondo_core.lidar import SCAN
from rondo_core.readings import AT_THE_GOAL, GOAL, Readings
from rondo_core.robot.drive import length
from rondo_core.robot.spec import Robot
from rondo_core.robot.unicycle import Unicycle
from rondo_policies.adapters.adapter import Adapter, Features
from rondo_policies.adapters.features import LENGTH, OWN, REACH
from rondo_policies.adapters.headway import HEADWAY_SIZE, follow_headway, headway_features
from rondo_policies.adapters.scan import from_the_axis, nearness
from rondo_policies.adapters.scan_barrier import braked, closing_speeds, narrowness, speed_share
from rondo_policies.common.constants import constant
from rondo_policies.common.vectors import axes, bearing, own_velocity
from rondo_policies.config.settings import BarrierSettings, Training
from rondo_sim.config.imperfections import ScanSettings
from rondo_sim.env.scenario import Scenario
from rondo_sim.tasks.navigation.task import ROUTE

PARK = 0.06
"""A robot stops this near its goal by its own reckoning, in metres, and stays while it is `AT_THE_GOAL`."""
ALIGNED, TURN_GAIN = 0.05, 2.0
"""It then turns on the spot to within this many radians of any heading that the goal has, at this rate for each."""
TRACE_SECONDS = 0.7
"""The time constant of the fading trace of what is narrow, from which the networks can tell how others move."""
KNOWN_TEAMMATES = 4


class State(NamedTuple):
    """The last three are in the goal's axes, and the two of what is narrow have half as many sectors."""

    axis: Tensor
    """The unit vector towards the goal."""
    parked: Tensor
    headway: Tensor
    allowed: Tensor
    """For each sector of the scan, the barrier's speed of approach."""
    nearness: Tensor
    narrow: Tensor
    trace: Tensor


@dataclass(frozen=True)
class NavigationAdapter(Adapter):
    robot: Robot
    scan: ScanSettings
    barrier: BarrierSettings

    reads_the_scan: ClassVar[bool] = True

    @staticmethod
    def of(scenario: Scenario, settings: Training, team: int) -> "NavigationAdapter":
        assert scenario.sensors.lidar is not None
        return NavigationAdapter(scenario.kit(team)[0], scenario.sensors.lidar, settings.barrier)

    @property
    def body(self) -> Robot:
        return self.robot

    @property
    def state_size(self) -> int:
        return sum(self._sizes)

    def follow(self, state: Tensor, readings: Readings) -> Tensor:
        before, goal = self._unpacked(state), readings[GOAL.name]
        to_goal = length(goal[:, :2])
        axis = torch.where(to_goal > 1e-3, bearing(goal[:, :2]), constant([1, 0], state))
        parked = (to_goal < torch.where(before.parked > 0, AT_THE_GOAL, PARK)) | (goal[:, -1:] < 0.5)
        x, y, present = readings[SCAN].permute(2, 0, 1).contiguous().unbind()
        distance = (x * x + y * y).sqrt()
        narrow, near = narrowness(x, y, distance, present), nearness(distance, self.scan.range) * present
        allowed = closing_speeds(distance, present, narrow, self.robot, self.barrier.margin)
        near, narrow = from_the_axis(axis, near, narrow * near)
        narrow = narrow[:, : 2 * self._sizes[-1]].unflatten(1, (-1, 2))
        narrow = narrow[..., 0].maximum(narrow[..., 1])
        trace = torch.lerp(before.trace, narrow, min(1.0, 1 / (TRACE_SECONDS * self.robot.control_rate)))
        velocity = own_velocity(readings["odometry"], self.robot.holonomic)
        headway = follow_headway(before.headway, goal[:, :2], axis, velocity, 1 / self.robot.control_rate)
        return torch.cat(State(axis, parked.to(state.dtype), headway, allowed, near, narrow, trace), 1)

    def features(self, readings: Readings, state: Tensor) -> Features:
        own, drive, to_goal = self._unpacked(state), self.robot.drive, length(readings[GOAL.name][:, :2])
        turn, ahead = axes(own.axis), own.axis * constant([1, -1], state)
        motion = torch.stack([readings["odometry"], readings["last_command"]], 1)
        if drive.holonomic:  # Which way it faces makes no difference to it.
            body = [(motion @ turn).flatten(1) / drive.max_speed]
        else:
            speed, turn_rate = (motion / constant(drive.top_twist, state)).split(1, -1)
            top = constant([drive.max_speed, 0], state).expand(ahead.shape)
            forwards, backwards = (speed_share(way * top, readings[SCAN], own.allowed) for way in (1, -1))
            body = [ahead, ahead[:, :1] * ahead, (speed * ahead[:, None]).flatten(1), turn_rate.flatten(1)]
            body += [(forwards - backwards) * ahead, forwards + backwards - 1]
        far = [nearness(to_goal, self.scan.range), torch.tanh(to_goal / (2 * LENGTH))]
        far += headway_features(own.headway, drive.max_speed)
        return {OWN: torch.cat([*body, *far, own.nearness - 0.4, own.narrow, 2 * (own.narrow - own.trace)], 1)}

    def privileged(self, truth: Readings, state: Tensor, features: Mapping[str, Tensor]) -> Tensor:
        own = self._unpacked(state)
        turn, (ways, left, trips) = axes(own.axis), truth[ROUTE].split([4, 1, 1], 1)
        mates = pad(truth["teammates"], (0, 0, 0, KNOWN_TEAMMATES))[:, :KNOWN_TEAMMATES]
        offset, velocity, present = mates.split([2, 2, 1], -1)
        weight = 2 * present * torch.exp(length(offset) / (-2 * REACH))
        around = weight * torch.cat([bearing(offset) @ turn, velocity @ turn / self.robot.drive.max_speed, present], -1)
        detour = torch.tanh((left - length(truth[GOAL.name][:, :2])) / LENGTH)
        route = [
            (ways.unflatten(1, (2, 2)) @ turn).flatten(1),
            detour,
            torch.tanh(left / (2 * LENGTH)),
            (trips > 1).to(state.dtype),
        ]
        return torch.cat([features[OWN], *route, own.parked, around.flatten(1)], 1)

    def command(self, action: Tensor, readings: Readings, state: Tensor) -> tuple[Tensor, Tensor]:
        own, drive = self._unpacked(state), self.robot.mover
        twist = drive.steer(drive.max_speed * (axes(own.axis) * action[:, None]).sum(-1))
        if self.barrier.enabled:
            twist = braked(twist, readings[SCAN], own.allowed, self.robot)
        return torch.where(own.parked > 0, self._turning(readings[GOAL.name]), twist), state

    def action(self, twist: Tensor, readings: Readings, state: Tensor) -> Tensor:
        velocity = self.robot.mover.course(twist) / self.robot.drive.max_speed
        return (velocity[:, None] @ axes(self._unpacked(state).axis))[:, 0]

    def _turning(self, goal: Tensor) -> Tensor:
        """The twist of a robot that has parked. A car's is zeros, as it cannot turn on the spot."""
        drive, (_, _, ahead, left, present) = self.robot.mover, goal.split(1, 1)
        error = torch.where(ahead < 0, 1 - 2 * (left < 0).to(goal.dtype), left) * present
        twist = torch.cat([0 * error, TURN_GAIN * error * (error.abs() > ALIGNED)], 1)
        return drive.feasible(twist) if isinstance(drive, Unicycle) else 0 * twist

    @property
    def _sizes(self) -> list[int]:
        sectors = self.scan.sectors
        return [2, 1, HEADWAY_SIZE, sectors, sectors, sectors // 2, sectors // 2]

    def _unpacked(self, state: Tensor) -> State:
        return State(*state.split(self._sizes, 1))
