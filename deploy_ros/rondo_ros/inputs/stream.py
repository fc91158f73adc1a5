"""The newest good value from one topic, and what was wrong with the rest."""

import math
from collections import deque
from collections.abc import Callable
from typing import Any

from rondo_core.errors import RondoError
from rondo_core.profile import Feed

AHEAD_SECONDS = 0.1
"""A stamp further in the future is refused: it would make every later message look out of order."""
WINDOW_SECONDS = 2.0


def stamp_of(message: Any) -> float:
    return message.header.stamp.sec + message.header.stamp.nanosec * 1e-9


class Stream:
    """`decode` turns a message into a value, or raises a RondoError that reads on from the topic's name."""

    depth = 2
    """Of its subscription. More than one, so that a message out of order does not push the newest out unread."""
    exclusive = True
    """Whether a second publisher on its topic is a fault."""

    def __init__(self, topic: str, settings: Feed, decode: Callable[[Any], Any]) -> None:
        self.topic, self.settings, self._decode = topic, settings, decode
        self.out_of_order = 0
        self.watchers: list[Callable[[Any, float], None]] = []
        """Each is shown a value and its stamp before it becomes the newest, and may refuse it as `decode` does."""
        self.forget()

    def forget(self) -> None:
        self.value: Any = None
        self.stamp = -math.inf
        self.complaint: str | None = None
        """Why the latest message was of no use, if it was not."""
        self.heard, self.heard_since = -math.inf, math.inf
        """When the latest message came, of use or not; and when the first news did."""
        self._arrivals: deque[tuple[float, float]] = deque()

    def receive(self, message: Any, now: float) -> bool:
        """Take in a message, and say whether it was news."""
        self.heard = now
        header = getattr(message, "header", None)
        stamp = stamp_of(message) if header else now
        try:
            value = self._decode(message)
            if stamp > now + AHEAD_SECONDS:
                raise RondoError(f"is stamped {stamp - now:.2f} s ahead of this clock; synchronise the clocks")
            if stamp <= self.stamp:
                self.out_of_order += header is not None
                raise RondoError("has stamps that do not advance")
            for watcher in self.watchers:
                watcher(value, stamp)
        except RondoError as error:
            self.complaint = str(error)
            return False
        self.value, self.stamp, self.complaint = value, stamp, None
        self.heard_since = min(self.heard_since, now)
        self._arrivals.append((now, now - stamp))
        while self._arrivals[0][0] < now - WINDOW_SECONDS:
            self._arrivals.popleft()
        return True

    def shares(self, other: "Stream") -> bool:
        """Whether another stream is read from the same messages."""
        return other is not self and (self.topic, self.settings.type) == (other.topic, other.settings.type)

    def reading(self) -> Any:
        """The value, as a policy takes it."""
        return self.value

    def age(self, now: float) -> float:
        return now - self.stamp

    def rate(self, now: float) -> float:
        """Of news, over the last seconds, in Hz."""
        window = min(WINDOW_SECONDS, now - self.heard_since)
        return sum(arrival > now - window for arrival, _ in self._arrivals) / window if window > 0 else 0.0

    def lag(self, now: float) -> float:
        """The least time from stamp to arrival, of late: delay, plus how far the clocks are apart."""
        return min((lag for arrival, lag in self._arrivals if arrival > now - WINDOW_SECONDS), default=0.0)
