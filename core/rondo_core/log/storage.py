"""What any file of ROS messages gives: its messages in the order written, and word of those that it has lost."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

MAX_RECORD_BYTES = 2**28
"""Of one message or one chunk of them, once it is decompressed."""


class StoredTopic(NamedTuple):
    topic: str
    type: str
    definition: str = ""
    """Of the type, as in a .msg file, if it was stored."""


Record = tuple[StoredTopic, int, bytes]
"""A message in CDR, with the time at which it was logged, in nanoseconds."""


@dataclass(frozen=True)
class Loss:
    """A stretch that cannot be read. Times are seconds, and None where nothing was read on that side of it."""

    cause: str
    """Reads on from the log's name, as in `is damaged`."""
    start: float | None = None
    end: float | None = None

    def mapped(self, clock: Callable[[float], float]) -> "Loss":
        start, end = (None if time is None else clock(time) for time in (self.start, self.end))
        return Loss(self.cause, start, end)


class Losses:
    """Kept by a reader as it goes. A loss stays open until the next message."""

    def __init__(self) -> None:
        self.found: list[Loss] = []
        self.part = ""
        """Opens each cause, in a bag of several parts."""
        self.last: int | None = None
        """The time of the last message."""
        self._open: dict[str, int] = {}

    def begin(self, cause: str) -> None:
        """One that is still open in the same part takes this one in."""
        if self._open.setdefault(self.part, len(self.found)) == len(self.found):
            self.found.append(Loss(self.part + cause, None if self.last is None else self.last / 1e9))

    def note(self, cause: str) -> None:
        """Harm that has cost no message."""
        self.found.append(Loss(self.part + cause))

    def heard(self, time: int) -> None:
        self.last = time
        while self._open:
            _, index = self._open.popitem()
            self.found[index] = replace(self.found[index], end=time / 1e9)
