"""What a robot hears of its teammates' learned messages. None of them is vital, so none can stop it."""

from collections import deque
from collections.abc import Iterator
from typing import Any

import numpy as np

from rondo_core.errors import RondoError
from rondo_core.policy_file import PolicyFile
from rondo_core.profile import Feed
from rondo_core.surroundings import Inbox
from rondo_ros.inputs.bodies import Bodies
from rondo_ros.inputs.sightings import Sighting
from rondo_ros.inputs.stream import Stream

MESSAGE = "message"
MESSAGE_TYPE = "sensor_msgs/msg/Joy"
"""The one standard type that is a stamp and a bare array of float32."""
LOUDEST = 1e3
"""Far beyond any word of a policy's, and far below what could overflow in its graph."""


class Radio:
    """It iterates over its streams, one for each teammate."""

    def __init__(self, policy: PolicyFile, bodies: Bodies, teammates: list[str]) -> None:
        spec = policy.spec
        self.language = policy.sha256
        """Goes with each message: words mean something only to the policy that learned them."""
        self._size, self._timeout, self._bodies = spec.message_size, spec.senses.timeout, len(bodies.moving)
        feed = Feed(topic=MESSAGE, type=MESSAGE_TYPE, reliability="best_effort", rate=spec.control_rate)
        mates = {bodies.moving.index(name): name for name in teammates}
        self._streams = {body: Stream(feed.resolve(name), feed, self._words) for body, name in mates.items()}
        self._trails = {body: _Trail(bodies.streams[name], 2 * self._timeout) for body, name in mates.items()}

    def __iter__(self) -> Iterator[Stream]:
        return iter(self._streams.values())

    def inbox(self, now: float) -> Inbox:
        words, heard = np.zeros((1, self._bodies, self._size)), np.zeros((1, self._bodies), bool)
        position, heading = np.zeros((2, 1, self._bodies), complex)
        for body, stream in self._streams.items():
            if stream.age(now) <= self._timeout and (sighting := self._trails[body].at(stream.stamp)):
                words[0, body], heard[0, body] = stream.value, True
                position[0, body], heading[0, body] = sighting[:2]
        return Inbox(words, heard, position, heading)

    def _words(self, message: Any) -> np.ndarray:
        words = np.array(message.axes, float)
        if message.header.frame_id != self.language:
            raise RondoError("comes from another policy file, and is ignored")
        if len(words) != self._size:
            raise RondoError(f"has {len(words)} words, not {self._size}")
        if not (abs(words) <= LOUDEST).all():
            raise RondoError(f"has a word that is not a number within ±{LOUDEST:g}")
        return words


class _Trail:
    """A teammate's poses of the last `seconds`."""

    def __init__(self, poses: Stream, seconds: float) -> None:
        self._seconds = seconds
        self._poses: deque[tuple[float, Sighting]] = deque()
        poses.watchers.append(self._add)

    def at(self, stamp: float) -> Sighting | None:
        """The last that was measured by then, from which the teammate itself took its pose; or else the first."""
        return next((each for time, each in reversed(self._poses) if time <= stamp), self._first)

    @property
    def _first(self) -> Sighting | None:
        return self._poses[0][1] if self._poses else None

    def _add(self, sighting: Sighting, stamp: float) -> None:
        while self._poses and not stamp - self._seconds < self._poses[0][0] <= self._poses[-1][0] < stamp:
            self._poses.popleft()  # Also all of them, after the clock has been set back.
        self._poses.append((stamp, sighting))
