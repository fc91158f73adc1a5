"""How an operator's commands are told from Rondo's own.

rclpy does not say who sent a message, only when. So each of Rondo's nodes publishes a receipt just before it commands
the driver, and a receipt accounts for one command that was sent just after it. Any other command is an operator's.
"""

from collections import defaultdict, deque
from dataclasses import dataclass
from typing import Literal

from rondo_core.profile import Stop

RECEIPTS = "policy/receipts"
QUEUE = 100
"""So many receipts are kept for each topic or service."""
RECEIPT_SECONDS = 0.5
"""The longest that a busy computer may hold a node up between a receipt and its command."""
PRESENT_SECONDS = 1.0
"""An operator has the robot for this long after each command."""


@dataclass(frozen=True)
class Intervention:
    """A command to the robot's driver that is not Rondo's."""

    channel: str
    """The topic or the service."""
    kind: Literal["command", "damping"] | Stop = "command"
    """A message on a topic, the one that stops motors with gains, or one of a drone's services."""

    def __str__(self) -> str:
        if self.kind == "damping":
            return f"a watchdog or an operator damped it on {self.channel}"
        verb = "published on" if self.kind == "command" else "called"
        return f"an operator {verb} {self.channel}"


class Receipts:
    """Times are the middleware's source timestamps, so a receipt and its command are on one clock."""

    def __init__(self) -> None:
        self._unclaimed: dict[str, deque[float]] = defaultdict(lambda: deque(maxlen=QUEUE))

    def add(self, channel: str, sent: float) -> None:
        self._unclaimed[channel].append(sent)

    def claim(self, channel: str, sent: float) -> bool:
        """Whether a command is Rondo's own. That uses up its receipt."""
        fitting = [each for each in self._unclaimed[channel] if 0 <= sent - each <= RECEIPT_SECONDS]
        if fitting:
            self._unclaimed[channel].remove(max(fitting))
        return bool(fitting)
