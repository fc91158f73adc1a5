"""The goals that a robot is sent, as Nav2 takes them: each a PoseStamped, in any frame that it can place."""

import math
from typing import Any, NamedTuple

from rondo_core.errors import RondoError
from rondo_core.profile import Feed, Topic
from rondo_ros.inputs.arena_frame import ARENA
from rondo_ros.inputs.pose_stream import PoseStream
from rondo_ros.inputs.rotations import Transform, forwards
from rondo_ros.inputs.scan_stream import BASE_FRAMES
from rondo_ros.inputs.sightings import marker_sighting, transform_of
from rondo_ros.inputs.stream import Stream

ARENA_FRAMES = (ARENA, "map", "world", "")
"""Each is the arena's, unless a static transform leads from it to that."""


class Goal(NamedTuple):
    """As x + iy in the arena's frame."""

    position: complex
    heading: complex
    """0 for any."""


class GoalStream(Stream):
    """Its `value` is the newest message, until it is taken. A goal holds however old its stamp, which is often 0."""

    depth = 1

    def __init__(self, robot: str, settings: Topic, pose: PoseStream, placed: bool) -> None:
        """Unless the robot is `placed`, nobody knows where its odometry began."""
        self._robot, self._pose, self._placed = robot, pose, placed
        super().__init__(settings.resolve(robot), Feed(**settings.model_dump(), rate=1), lambda message: message)

    def receive(self, message: Any, now: float) -> bool:
        self.value, self.heard = message, now
        return True

    def take(self) -> Goal | None:
        """The goal that has come since the last call, if any. An error reads on from the topic's name."""
        message, self.value = self.value, None
        if message is None:
            return None
        frame, turn = self._frame(message.header.frame_id.lstrip("/")), message.pose.orientation
        position = marker_sighting(message, frame).position
        if not (turn.w or turn.x or turn.y or turn.z):
            return Goal(position, 0j)
        ahead = forwards((frame @ transform_of(message.pose)).orientation)
        return Goal(position, ahead / abs(ahead) if abs(ahead) > 1e-6 else 0j)

    def _frame(self, name: str) -> Transform:
        """Its pose in the arena's."""
        own, here = name.removeprefix(f"{self._robot}/"), self._pose.value
        if here is None:
            raise RondoError("came before any pose of the robot")
        if own in BASE_FRAMES:
            return Transform.planar(
                here.position.real, here.position.imag, math.atan2(here.heading.imag, here.heading.real)
            )
        if self._pose.frame_id in (name, own) or (own == "odom" and self._pose.own_frame):
            return self._pose.frame
        if not self._placed:
            raise RondoError(
                f"is in the frame '{name}', and nothing tells where the robot began in that; "
                "give it a 'start' in the roster, or send goals in odom or base_link"
            )
        tree, named = self._pose.frames.tree, self._pose.frames.name
        linked = (tree.between(target, name) for target in (named or ARENA, *ARENA_FRAMES))
        if frame := next(filter(None, linked), None):
            return frame
        raise RondoError(f"is in the frame '{name}'; send goals in map, odom or base_link")
