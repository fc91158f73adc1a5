"""Where every robot, obstacle and ball is, from motion capture or from the odometry that robots share."""

import cmath
import math
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from rondo_core.errors import RondoError
from rondo_core.rules import BALL
from rondo_core.tracking import Tracks
from rondo_ros.deployment import Deployment
from rondo_ros.stream import Stream

LIFTED_METRES = 0.15
"""A ball that is this far clear of the floor is in someone's hand: no robot chases it, and it scores no goal."""


class Sighting(NamedTuple):
    position: complex
    heading: complex = 1
    height: float = 0.0
    orientation: tuple[float, ...] | None = None
    """A unit quaternion w, x, y, z. It and the height are kept in a match of humanoids or of drones."""


class Pose(NamedTuple):
    body: str
    stamp: float
    x: float
    y: float
    yaw: float
    height: float = 0.0
    orientation: tuple[float, ...] | None = None


class Bodies:
    """Arrays have a leading axis of one world, as `surroundings` takes them, and the roster's order."""

    def __init__(self, deployment: Deployment) -> None:
        self._ball_radius = deployment.pitch.rules.ball_radius if deployment.pitch else 0.0
        self.moving = [*deployment.robots, *([BALL] if deployment.pitch else [])]
        """The bodies of `tracks`: blue, red, and then the ball if there is one."""
        spatial = bool(deployment.joints or deployment.flight)
        self.streams: dict[str, Stream] = {}
        for name, source in deployment.pose_sources().items():
            if name == BALL:
                decode = partial(ball_position, radius=self._ball_radius, spatial=spatial)
            else:
                decode = partial(spatial_pose if spatial else planar_pose, origin=source.origin)
            self.streams[name] = Stream(source.topic, source.settings, decode)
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
        if self.restart_spot is not None and abs(position[0, -1] - self.restart_spot) <= 2 * self._ball_radius:
            velocity = self.tracks.velocity.copy()
            velocity[0, -1] = 0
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
        return [
            Pose(name, float(stamp), float(place.real), float(place.imag), cmath.phase(heading), height, orientation)
            for name, stamp, (place, heading, height, orientation) in rows
            if math.isfinite(stamp) and cmath.isfinite(place)
        ]


def ball_position(message: Any, radius: float, spatial: bool) -> Sighting:
    """Like `planar_pose`, and from a PointStamped too. A ball has no heading, so any orientation will do."""
    point = point_of(message)
    if not math.isfinite(point.x + point.y + point.z):
        raise RondoError("gives a position that is not finite")
    if point.z > radius + LIFTED_METRES:
        raise RondoError("has the ball in the air; put it down, or set z to zero at the floor")
    return Sighting(complex(point.x, point.y), height=point.z if spatial else 0.0)


def planar_pose(message: Any, origin: tuple[float, float, float]) -> Sighting:
    """Position and heading in the arena's frame, from a PoseStamped or an Odometry."""
    pose = pose_of(message)
    point, q = pose.position, pose.orientation
    position = complex(point.x, point.y)
    forwards = complex(q.w * q.w + q.x * q.x - q.y * q.y - q.z * q.z, 2 * (q.x * q.y + q.w * q.z))
    if not (cmath.isfinite(position) and cmath.isfinite(forwards)):
        raise RondoError("gives a pose that is not finite")
    if not 1e-6 < abs(forwards) < 1e6:
        raise RondoError("gives an orientation that has no heading")
    turn = cmath.rect(1, origin[2])
    return Sighting(complex(*origin[:2]) + turn * position, turn * forwards / abs(forwards))


def spatial_pose(message: Any, origin: tuple[float, float, float]) -> Sighting:
    """Like `planar_pose`, with the height and the whole orientation."""
    planar, pose = planar_pose(message, origin), pose_of(message)
    if not math.isfinite(pose.position.z):
        raise RondoError("gives a pose that is not finite")
    q = pose.orientation
    return planar._replace(height=pose.position.z, orientation=yawed((q.w, q.x, q.y, q.z), origin[2]))


def yawed(orientation: Sequence[float], angle: float) -> tuple[float, ...]:
    """A quaternion w, x, y, z, turned about the vertical and made a unit one."""
    (w, x, y, z), turn = orientation, cmath.rect(1 / math.hypot(*orientation), angle / 2)
    upright, tilt = turn * complex(w, z), turn * complex(x, y)
    return upright.real, tilt.real, tilt.imag, upright.imag


def pose_of(message: Any) -> Any:
    """Of a PoseStamped or an Odometry."""
    return getattr(message.pose, "pose", message.pose)


def point_of(message: Any) -> Any:
    """The position in a PoseStamped, an Odometry or a PointStamped."""
    return message.point if hasattr(message, "point") else pose_of(message).position
