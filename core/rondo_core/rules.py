"""What all games share: two teams, and the interface of their rules."""

from collections.abc import Sequence
from typing import ClassVar, Literal, TypeVar

from rondo_core.arena import Arena, PlayingArea
from rondo_core.settings import Settings

BLUE, RED = 0, 1
Team = Literal["blue", "red"]
TEAM_NAMES: tuple[Team, Team] = ("blue", "red")
BALL = "ball"
FAR_AWAY = 1e4
"""In a lab's own game, x and y of a body whose place is unknown."""
MOST_TOLD = 1024
"""The largest memory of a lab's game that draws random numbers, which the referee sends to every robot."""
Item = TypeVar("Item")


def robot_names(teams: tuple[int, int]) -> list[str]:
    """Default names, which are also ROS namespaces: blue1, blue2, ..., red1, ..."""
    return [f"{team}{i + 1}" for team, size in zip(TEAM_NAMES, teams, strict=True) for i in range(size)]


Cause = Literal["stuck", "throw-in", "goal kick", "corner kick"]
"""Of a restart of play."""


def by_shirt(items: Sequence[Item], shirt: int) -> Item:
    """A shirt is a robot's place in its team, from 0. The last item also serves all further shirts."""
    return items[min(shirt, len(items) - 1)]


class GameRules(Settings):
    """A game's settings, and what every package must know of it. Its methods take numpy arrays or torch tensors."""

    name: str
    seconds: float

    roles: ClassVar[tuple[str, str]] = TEAM_NAMES
    """What a message calls blue, and red."""
    sides_alike: ClassVar[bool] = False
    """Whether motion capture shows both sides the same game, so that a policy can take either."""
    needs_red: ClassVar[bool] = False
    keeps_beliefs: ClassVar[bool] = False
    """Whether blue estimates where red's robots are, and a log should hold those estimates."""
    simulated_only: ClassVar[str] = ""
    """Why it cannot be played on the floor, if it cannot."""

    @property
    def solo(self) -> bool:
        """Whether it is a skill, which one robot practises on an open floor."""
        return False

    @property
    def least_blue(self) -> int:
        """The fewest robots with which blue can win."""
        return 1

    @property
    def in_a_known_arena(self) -> "GameRules":
        """The same game where the arena is all as it is described, as on the floor: nothing is drawn to stand in it."""
        return self

    @property
    def widths(self) -> dict[str, float]:
        """For some of its keys, the width in metres that an arena must exceed for that value to make sense."""
        return {}

    def area(self, arena: Arena) -> PlayingArea:
        """It raises a ValueError for an arena that it does not fit."""
        return PlayingArea(arena)
