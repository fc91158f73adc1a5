"""What a robot hears of its teammates' learned messages. None of them is vital, so none can stop it."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from rondo_core.errors import RondoError
from rondo_core.policy_file import PolicyFile
from rondo_core.profile import Feed
from rondo_core.surroundings import Inbox
from rondo_ros.inputs.stream import Stream

MESSAGE = "message"
MESSAGE_TYPE = "sensor_msgs/msg/Joy"
"""The one standard type that is a stamp and a bare array of float32."""
LOUDEST = 1e3
"""Far beyond any word of a policy's, and far below what could overflow in its graph."""


class Radio:
    """It iterates over its streams, one for each teammate."""

    def __init__(self, policy: PolicyFile, bodies: list[str], teammates: list[str]) -> None:
        spec = policy.spec
        self.language = policy.sha256
        """Goes with each message: words mean something only to the policy that learned them."""
        self._size, self._timeout, self._bodies = spec.message_size, spec.senses.timeout, len(bodies)
        feed = Feed(topic=MESSAGE, type=MESSAGE_TYPE, reliability="best_effort", rate=spec.control_rate)
        self._streams = {bodies.index(name): Stream(feed.resolve(name), feed, self._words) for name in teammates}

    def __iter__(self) -> Iterator[Stream]:
        return iter(self._streams.values())

    def inbox(self, now: float) -> Inbox:
        words, heard = np.zeros((1, self._bodies, self._size)), np.zeros((1, self._bodies), bool)
        for body, stream in self._streams.items():
            if stream.age(now) <= self._timeout:
                words[0, body], heard[0, body] = stream.value, True
        return Inbox(words, heard)

    def _words(self, message: Any) -> np.ndarray:
        words = np.array(message.axes, float)
        if message.header.frame_id != self.language:
            raise RondoError("comes from another policy file, and is ignored")
        if len(words) != self._size:
            raise RondoError(f"has {len(words)} words, not {self._size}")
        if not (abs(words) <= LOUDEST).all():
            raise RondoError(f"has a word that is not a number within ±{LOUDEST:g}")
        return words
