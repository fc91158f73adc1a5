"""Players: whatever gives a team its commands."""

from typing import Protocol

from torch import Tensor


class Player(Protocol):
    """Made for one team of one environment."""

    def act(self) -> Tensor:
        """The team's commands for the next step, `[world, robot, ...]`: twists, or targets for joints."""
