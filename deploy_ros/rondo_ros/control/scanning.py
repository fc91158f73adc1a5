"""What a robot does with its lidar: its policy's reading, and the collision monitor."""

import numpy as np

from rondo_core.lidar import SCAN, by_sector, is_scan
from rondo_core.readings import VELOCITY, Readings
from rondo_ros.control.collision_monitor import CollisionMonitor
from rondo_ros.inputs.dead_reckoning import DeadReckoning
from rondo_ros.inputs.scan_stream import ScanStream
from rondo_ros.platforms.platform import Platform
from rondo_ros.platforms.plausibility.contacts import Contacts

LOGGED_SECTORS = 64
SLACK = 0.08
"""A return this near something listed is that thing's, in metres."""


class Scanning:
    def __init__(self, platform: Platform) -> None:
        deployment, spec, settings = platform.deployment, platform.hardware.spec, platform.hardware.scan
        assert settings is not None
        holonomic = spec.outputs[0].columns == VELOCITY.columns
        odometry = DeadReckoning(holonomic)
        platform.sensors["odometry"].watchers.append(odometry.add)
        self._bodies, self._index = platform.bodies, platform.bodies.moving.index(platform.name)
        self.stream = ScanStream(settings.resolve(platform.name), settings, self._bodies.frames.tree, odometry)
        signal = next(filter(is_scan, spec.readings), None)
        self.needed = signal is not None
        """Its policy reads the scan. Any other plays without one."""
        self._sectors = (signal and signal.shape[0]) or LOGGED_SECTORS
        wanted = deployment.roster.guard.collision_monitor
        self.monitor = CollisionMonitor(wanted, spec.radius, holonomic) if wanted else None
        self._contacts = Contacts(deployment, self._bodies, platform.name, speed=0)
        self._timeout = deployment.timeout
        self._returns, self._now, self._located = np.empty(0, complex), 0.0, False

    def look(self, now: float, located: bool) -> Readings:
        """Before a step of the policy. Unless the robot is `located` in the arena, nothing counts as listed."""
        fresh, self._now, self._located = self.stream.age(now) <= self._timeout, now, located
        self._returns = self.stream.returns(now) if fresh else np.empty(0, complex)
        return {SCAN: by_sector(self._returns, self._sectors)} if fresh else {}

    def speed_share(self, command: np.ndarray) -> float:
        return self.monitor.speed_share(command, self._returns, self._listed) if self.monitor else 1.0

    def _listed(self, point: complex) -> bool:
        tracks = self._bodies.tracks
        place = tracks.position[0, self._index] + tracks.heading[0, self._index] * point
        return self._located and self._contacts.lists(self._now, place, SLACK)
