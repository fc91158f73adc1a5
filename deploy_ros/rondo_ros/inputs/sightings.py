"""From a message with one pose to where a body is in the arena."""

import math
from typing import Any, NamedTuple

from rondo_core.errors import RondoError
from rondo_ros.inputs.rotations import UNTURNED, Quaternion, Transform, Vector, forwards

LIFTED_METRES = 0.15
"""A ball that is this far clear of the floor is in someone's hand: no robot chases it, and it scores no goal."""


class Sighting(NamedTuple):
    position: complex
    heading: complex = 1
    height: float = 0.0
    orientation: Quaternion = UNTURNED

    @property
    def point(self) -> Vector:
        return self.position.real, self.position.imag, self.height


def robot_sighting(message: Any, frame: Transform) -> Sighting:
    """From a PoseStamped or an Odometry, whose frame has the pose `frame` in the arena's."""
    (x, y, z), orientation = frame @ transform_of(pose_of(message))
    ahead = forwards(orientation)
    if abs(ahead) < 1e-6:
        raise RondoError("gives an orientation that has no heading")
    return Sighting(complex(x, y), ahead / abs(ahead), z, orientation)


def marker_sighting(message: Any, frame: Transform) -> Sighting:
    """Of what needs no heading, so that one marker will do. From a PointStamped too."""
    point = point_of(message)
    if not math.isfinite(point.x + point.y + point.z):
        raise RondoError("gives a position that is not finite")
    x, y, z = (frame @ Transform((point.x, point.y, point.z))).position
    return Sighting(complex(x, y), height=z)


def bystander_sighting(message: Any, frame: Transform) -> Sighting:
    """Of a robot that no policy drives. motion_capture_tracking gives NaN for the orientation of a single marker."""
    single_marker = math.isnan(pose_of(message).orientation.w)
    return (marker_sighting if single_marker else robot_sighting)(message, frame)


def ball_sighting(message: Any, frame: Transform, radius: float) -> Sighting:
    sighting = marker_sighting(message, frame)
    if sighting.height > radius + LIFTED_METRES:
        raise RondoError("has the ball in the air; put it down, or set z to zero at the floor")
    return sighting


def transform_of(pose: Any) -> Transform:
    point, q = pose.position, pose.orientation
    length = math.hypot(q.w, q.x, q.y, q.z)
    if not math.isfinite(point.x + point.y + point.z + length):
        raise RondoError("gives a pose that is not finite")
    if not 1e-3 < length < 1e3:
        raise RondoError("gives an orientation that has no heading")
    return Transform((point.x, point.y, point.z), (q.w / length, q.x / length, q.y / length, q.z / length))


def pose_of(message: Any) -> Any:
    """Of a PoseStamped or an Odometry."""
    return getattr(message.pose, "pose", message.pose)


def point_of(message: Any) -> Any:
    """The position in a PoseStamped, an Odometry or a PointStamped."""
    return message.point if hasattr(message, "point") else pose_of(message).position
