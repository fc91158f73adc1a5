"""What any file of ROS messages gives: its messages in the order written, and word of those that it has lost."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

MAX_RECORD_BYTES = 2**28
"""Of one message or one chunk of them, once it is decompressed."""


class Channel(NamedTuple):
    topic: str
    type: str
    definition: str = ""
    """Of the type, as in a .msg file, if it was stored."""


Record = tuple[Channel, int, bytes]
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


class Losses(list[Loss]):
    """Kept by a reader as it goes. A loss stays open until the next message."""

    open = False

    def begin(self, cause: str, last: int | None) -> None:
        """`last` is the time of the last message before it. A loss that is still open takes this one in."""
        if not self.open:
            self.append(Loss(cause, None if last is None else last / 1e9))
        self.open = True

    def close(self, time: int) -> None:
        self[-1], self.open = Loss(self[-1].cause, self[-1].start, time / 1e9), False
