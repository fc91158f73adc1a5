"""The rules of navigation."""

from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from rondo_core.arena import Arena, PlayingArea
from rondo_core.readings import GOAL, Signal
from rondo_core.rules import GameRules
from rondo_core.settings import least_first
from rondo_core.tracking import Array

LayoutName = Literal["open", "clutter", "doorway", "corridor", "rooms", "circle"]
Opening = Annotated[float, Field(ge=0.1, le=20)]


class NavigationArea(PlayingArea):
    """A robot is told nothing of it but where its own goal is."""

    motion_capture = False
    takes_walls = True

    def signals(self, team: int) -> tuple[Signal, ...]:
        return (GOAL,)


class NavigationRules(GameRules):
    """Each of blue's robots drives to a goal of its own, and the team wins if all arrive in time."""

    name: Literal["navigation"] = "navigation"
    seconds: float = Field(360.0, gt=0, le=36_000)
    goal_radius: float = Field(0.4, ge=0.1, le=10)
    """A robot has arrived once its centre is this near its goal, in metres."""
    layouts: tuple[LayoutName, ...] = Field(("clutter", "doorway", "corridor", "circle"), min_length=1, max_length=64)
    """The kinds of floor plan that simulated worlds take in turn, unless the arena has walls of its own."""
    openings: Annotated[tuple[Opening, Opening], AfterValidator(least_first)] = (0.6, 0.9)
    """The least and the most width of their doors, in metres. No gap in clutter is less than the first."""
    trips: int = Field(1, ge=1, le=1000)
    """Each simulated robot drives there and back again, for a number of trips that it draws from 1 to this."""

    @property
    def in_a_known_arena(self) -> "NavigationRules":
        return self.model_copy(update={"layouts": ("open",), "trips": 1})

    @property
    def widths(self) -> dict[str, float]:
        return {"goal_radius": 2 * self.goal_radius}

    def area(self, arena: Arena) -> PlayingArea:
        return NavigationArea(arena)

    def arrived(self, robots: Array, goals: Array) -> Array:
        """From positions x + iy."""
        return abs(robots - goals) <= self.goal_radius
