"""The reading `scan`, as a robot's node makes it from its lidar and its odometry."""

import torch
from torch import Tensor

from rondo_core.lidar import SCAN
from rondo_core.readings import Readings
from rondo_core.rules import BLUE, RED
from rondo_sim.sensors.lidar.lidars import SimulatedLidars
from rondo_sim.sensors.sensor import Sensor
from rondo_sim.world.world import World


class LidarSensor(Sensor):
    """Odometry carries each return from when it was taken to now. A teacher is told the same scan."""

    def __init__(self, world: World, odometer: Sensor, sectors: int) -> None:
        super().__init__(world)
        self._odometer, self._sectors = odometer, sectors
        self._lidars = SimulatedLidars(world)
        self._holonomic = torch.tensor([robot.holonomic for robot in world.scenario.everyone], device=world.device)
        self._pose = torch.zeros(*world.alive.shape, 3, device=world.device)
        """x, y and yaw, by odometry."""
        self._twist = torch.zeros_like(self._pose)

    def update(self, placed: Tensor) -> None:
        anew = placed[:, : self._pose.shape[1], None]
        ahead, second = torch.cat([self._odometer.read(team, True)["odometry"] for team in (BLUE, RED)], 1).unbind(-1)
        twist = torch.stack([ahead, second * self._holonomic, second * ~self._holonomic], -1)
        forward, left, turn = ((twist + self._twist) * (self.world.period / 2)).unbind(-1)
        yaw = self._pose[..., 2] + turn / 2
        way = [forward * yaw.cos() - left * yaw.sin(), forward * yaw.sin() + left * yaw.cos(), turn]
        poses = torch.where(anew[..., None], 0.0, torch.stack([self._pose, self._pose + torch.stack(way, -1)], 2))
        self._pose, self._twist = poses[:, :, 1], twist
        believed = torch.cat([poses[..., :2], poses[..., 2:].cos(), poses[..., 2:].sin()], -1)
        self._lidars.update(placed, believed)
        self._scan = self._lidars.scan(believed[:, :, 1], self._sectors)

    def read(self, team: int, noisy: bool) -> Readings:
        return {SCAN: self._scan[:, self.world.teams[team]]}
