"""The rules of hide-and-seek."""

from typing import Literal

from pydantic import Field

from rondo_core.arena import Arena, PlayingArea
from rondo_core.rules import GameRules
from rondo_core.sight import SightLines
from rondo_core.tracking import Array


class HidingArea(PlayingArea):
    has_obstacles = False
    takes_walls = True
    sight: SightLines

    def __init__(self, arena: Arena, sight: float) -> None:
        if arena.obstacles:
            raise ValueError("arena.obstacles: hide-and-seek has none; give arena.walls, or boxes as arena.objects")
        super().__init__(arena)
        self.sight = SightLines(sight)


class HideAndSeekRules(GameRules):
    """Blue seeks red, and wins by finding every hider in time."""

    name: Literal["hide-and-seek"] = "hide-and-seek"
    seconds: float = Field(30.0, gt=0, le=36_000)
    sight: float = Field(1.0, ge=0.1, le=100)
    """How far a robot sees an opponent or a box, in metres. Walls and boxes hide opponents."""
    witnesses: int = Field(2, ge=1, le=64)
    """A hider is found once this many seekers see it at the same time."""
    partitions: int = Field(6, ge=0, le=1000)
    """How many walls each simulated world draws, unless the arena has its own."""

    roles = "the seekers", "the hiders"
    needs_red = True

    @property
    def least_blue(self) -> int:
        return self.witnesses

    @property
    def in_a_known_arena(self) -> "HideAndSeekRules":
        return self.model_copy(update={"partitions": 0})

    @property
    def widths(self) -> dict[str, float]:
        return {"sight": self.sight}

    def area(self, arena: Arena) -> HidingArea:
        return HidingArea(arena, self.sight)

    def found(self, seen: Array) -> Array:
        """From who sees whom, `[..., seeker, hider]`, to a mask of the hiders."""
        return seen.sum(-2) >= self.witnesses
