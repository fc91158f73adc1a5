"""Where every robot, obstacle and ball is, from motion capture or from the odometry that robots share."""

import cmath
import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from rondo_core.tracking import Tracks
from rondo_ros.config.deployment import Deployment
from rondo_ros.inputs.arena_frame import ArenaFrame
from rondo_ros.inputs.pose_stream import PoseStream
from rondo_ros.inputs.rotations import Transform
from rondo_ros.inputs.sightings import Sighting, ball_sighting, bystander_sighting, marker_sighting, robot_sighting


class Pose(NamedTuple):
    body: str
    stamp: float
    x: float
    y: float
    yaw: float
    height: float = 0.0
    orientation: tuple[float, ...] | None = None
    """A unit quaternion w, x, y, z. It and the height are kept in a match of humanoids or of drones."""


class Bodies:
    """Arrays have a leading axis of one world, as `surroundings` takes them, and the roster's order."""

    def __init__(self, deployment: Deployment, robot: str | None = None) -> None:
        """A `robot` corrects its own odometry, and everyone else takes the pose that it announces."""
        self._area = deployment.area
        self.moving = deployment.moving
        """The bodies of `tracks`: blue, red, and then any ball or objects."""
        self._spatial = deployment.kind.spatial
        self.frames = ArenaFrame(deployment.roster.mocap.frame)
        sights: dict[str, Callable[[Any, Transform], Sighting]] = dict.fromkeys(deployment.robots, bystander_sighting)
        sights |= {robot.name: robot_sighting for robot in deployment.lineup.driven}
        for each in self._area.movables:
            sights[each.name] = (
                partial(ball_sighting, radius=each.radius) if each.shape == "ball" else bystander_sighting
            )
        self.streams = {
            name: PoseStream(
                source if name == robot else source.as_heard(deployment.period),
                self.frames,
                sights.get(name, marker_sighting),
            )
            for name, source in deployment.pose_sources().items()
        }
        self.restart_spot: complex | None = None
        """Where the ball is about to be put. The way there is no velocity of its own."""
        self._obstacles = dict(zip(deployment.arena.obstacle_names, deployment.roster.obstacles, strict=True))
        self.forget()

    def forget(self) -> None:
        for stream in self.streams.values():
            stream.forget()
        zeros = np.zeros((1, len(self.moving)), complex)
        self.tracks = Tracks(zeros, zeros + 1, zeros, np.full(zeros.shape, -math.inf))
        self.update()

    def update(self) -> None:
        """Once a control period, as in training, so that velocities are smoothed alike."""
        streams = [self.streams[name] for name in self.moving]
        self._sightings = [stream.value or Sighting(0j) for stream in streams]
        position, heading = np.array([sighting[:2] for sighting in self._sightings]).T[:, None]
        self.tracks = self.tracks.update(position, heading, np.array([[stream.stamp for stream in streams]]))
        body, spot = -len(self._area.movables), self.restart_spot
        if spot is not None and any(abs(position[0, body] - spot) <= 2 * each.reach for each in self._area.equipment):
            velocity = self.tracks.velocity.copy()
            velocity[0, body] = 0
            self.tracks, self.restart_spot = replace(self.tracks, velocity=velocity), None
        # An obstacle that motion capture loses is still where it was. One never seen is NaN.
        places = [
            complex(*obstacle.position) if obstacle.position else (self.streams[name].value or [math.nan])[0]
            for name, obstacle in self._obstacles.items()
        ]
        self.obstacles = np.array([places], complex)

    def ages(self, now: float) -> np.ndarray:
        return now - self.tracks.stamp[0]

    @property
    def heights(self) -> np.ndarray:
        return np.array([sighting.height for sighting in self._sightings])

    def poses(self, now: float) -> list[Pose]:
        """Of every body that has been seen."""
        rows = [*zip(self.moving, self.tracks.stamp[0], self._sightings, strict=True)]
        rows += [(name, now, Sighting(place)) for name, place in zip(self._obstacles, self.obstacles[0], strict=True)]
        poses = []
        for name, stamp, (place, heading, height, orientation) in rows:
            if math.isfinite(stamp) and cmath.isfinite(place):
                pose = Pose(name, float(stamp), float(place.real), float(place.imag), cmath.phase(heading))
                poses.append(pose._replace(height=height, orientation=orientation) if self._spatial else pose)
        return poses
