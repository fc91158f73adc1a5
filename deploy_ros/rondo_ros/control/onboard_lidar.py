"""What a robot does with its lidar: its policy's reading, and the collision monitor."""

import math

import numpy as np

from rondo_core.lidar import SCAN, by_sector
from rondo_core.readings import Readings
from rondo_ros.control.collision_monitor import CollisionMonitor
from rondo_ros.inputs.blind_zone import BlindZone
from rondo_ros.inputs.dead_reckoning import DeadReckoning
from rondo_ros.inputs.scan_stream import ScanStream
from rondo_ros.platforms.platform import Platform
from rondo_ros.platforms.plausibility.contacts import Contacts

LOGGED_SECTORS = 64
SLACK = 0.08
"""A return this near something listed is that thing's, in metres."""


class OnboardLidar:
    def __init__(self, platform: Platform) -> None:
        deployment, spec, settings = platform.deployment, platform.hardware.spec, platform.hardware.scan
        assert settings is not None
        odometry = DeadReckoning(spec.holonomic)
        platform.sensors["odometry"].watchers.append(odometry.add)
        self._bodies = platform.bodies
        self._index = self._bodies.moving.index(platform.name)
        self.stream = ScanStream(settings.resolve(platform.name), settings, self._bodies.frames.tree, odometry)
        self._blind_zone = BlindZone(self.stream, odometry)
        self.needed = spec.scan is not None
        """Its policy reads the scan, or one has been heard. Until then it plays without."""
        self._sectors = (spec.scan and spec.scan.shape[0]) or LOGGED_SECTORS
        wanted = deployment.roster.guard.collision_monitor
        self._monitor = CollisionMonitor(wanted, spec.radius, spec.holonomic) if wanted.enabled else None
        self._contacts = Contacts(deployment, self._bodies, platform.name, speed=0)

    def follow(self, in_play: bool) -> None:
        """At each control step, also out of play."""
        self.needed |= self.stream.heard > -math.inf
        self._blind_zone.follow()
        if not in_play:
            self.stream.expect_anything()

    def readings(self, now: float) -> Readings:
        return {SCAN: by_sector(self.stream.returns(now), self._sectors)} if self.stream.value else {}

    def speed_share(self, now: float, located: bool, command: np.ndarray) -> float:
        """Unless the robot is `located` in the arena, nothing counts as listed."""
        if not self._monitor:
            return 1.0
        position, heading = self._bodies.tracks.position[0, self._index], self._bodies.tracks.heading[0, self._index]

        def listed(point: complex) -> bool:
            return located and self._contacts.lists(now, position + heading * point, SLACK)

        return self._monitor.speed_share(command, self._blind_zone.returns(now), listed)

    def concerns(self, driving: bool) -> list[str]:
        if self.stream.value and not self.stream.value.returns.size:
            return [f"{self.stream.topic} has no returns; is the lidar covered?"]
        return [self._monitor.concern] if driving and self._monitor and self._monitor.concern else []
