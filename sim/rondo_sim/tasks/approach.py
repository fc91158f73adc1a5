"""Driving to a place past walls, obstacles and teammates, from a robot's own readings."""

import torch
from array_api_compat import array_namespace
from torch import Tensor

from rondo_core.lidar import SCAN
from rondo_core.readings import Readings
from rondo_core.robot.spec import Robot
from rondo_sim.common.arrays import native, tensor
from rondo_sim.sensors.sensed_world import SensedWorld
from rondo_sim.tasks.steering import Fan


def pose(readings: Readings) -> tuple[Tensor, Tensor]:
    """The position and the heading that the walls tell of, `[world, robot]`."""
    walls = readings["walls"]
    position = torch.complex(walls[..., 2, 2] - walls[..., 0, 2], walls[..., 3, 2] - walls[..., 1, 2]) / 2
    return position, torch.complex(walls[..., 0, 0], -walls[..., 0, 1])


class Approach:
    def __init__(self, env: SensedWorld, team: int, robot: Robot) -> None:
        self._fan = Fan(robot.drive, robot.radius + 0.02, env.device)
        self._halves = native(env.size.repeat_interleave(env.scenario.teams[team], 0).T.contiguous() / 2)
        self._radii = {"obstacles": env.scenario.arena.obstacle_radius, "teammates": env.fleets[team].largest}
        self._radii |= {SCAN: 0.0} if env.scenario.area.takes_walls else {}

    def commands(self, readings: Readings, wish: Tensor, distance: Tensor) -> Tensor:
        """Along `wish`, a unit vector in the robot's frame, to a place at `distance`. Both are `[world, robot]`."""
        fan, (position, heading) = self._fan, (native(each.flatten()) for each in pose(readings))
        nearness = fan.walls(position, fan.in_arena(heading), self._halves) / 3
        for name, radius in self._radii.items():
            if name in readings and readings[name].shape[2]:
                columns = native(readings[name].flatten(0, 1)).swapaxes(0, 2)
                near = fan.discs(columns[0] + 1j * columns[1], radius, columns[-1] > 0)
                nearness = array_namespace(near).maximum(nearness, near)
        blocked = (1 - fan.free(nearness) / native(distance.flatten().clamp(0.1, 0.6))).clip(0, 1)
        score = fan.along(native(wish.flatten())) - 2 * blocked - 0.02 * fan.turn
        return tensor(fan.drive(score)).unflatten(0, wish.shape)
