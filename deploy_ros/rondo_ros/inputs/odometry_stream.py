"""A robot's twist, from a nav_msgs/Odometry."""

from typing import Any

import numpy as np

from rondo_core.errors import RondoError
from rondo_core.policy_file import Limits
from rondo_core.profile import Feed
from rondo_ros.config.fields import FieldMap
from rondo_ros.inputs.stream import Stream

LEAP = 10.0
"""No twist is so many times the robot's limits."""


class OdometryStream(Stream):
    """A TurtleBot3's turn rate is a difference of yaws, and leaps once as the yaw wraps. That one is left out."""

    def __init__(self, topic: str, settings: Feed, fields: FieldMap, limits: Limits) -> None:
        self._fields, self._most = fields, LEAP * np.array(limits.high)
        super().__init__(topic, settings, self._twist)

    def _twist(self, message: Any) -> np.ndarray:
        twist = self._fields.read(message)
        if np.isfinite(twist).all() and (abs(twist) > self._most).any():  # What is not finite is the guard's to report.
            raise RondoError(f"gives a twist of over {LEAP:g} times the robot's limits; check the profile's units")
        return twist
