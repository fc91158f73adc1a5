"""The velocity that a walker is told to walk at."""

import numpy as np

from rondo_core.profile import Feed, Topic
from rondo_ros.config.fields import FieldMap
from rondo_ros.inputs.stream import Stream

ABSURD = 1e3
"""No twist is this large, in m/s or rad/s."""


class TwistStream(Stream):
    """What a walker is told to do. Silence or nonsense is no fault: it stands, which is safer than a stop."""

    depth = 1  # A Twist has no stamp, so only the queue knows which is the newest.

    def __init__(self, topic: str, fields: FieldMap, period: float, timeout: float) -> None:
        settings = Feed(**fields.channel.model_dump(include=set(Topic.model_fields)), rate=1 / period)
        super().__init__(topic, settings, fields.read)
        self._timeout = timeout

    def wanted(self, now: float) -> np.ndarray:
        """Forward, left and turn."""
        return self.value if self.age(now) <= self._timeout and (abs(self.value) < ABSURD).all() else np.zeros(3)
