"""The rules of pursuit."""

import math
from typing import Literal

from pydantic import Field

from rondo_core.arena import Arena, PlayingArea
from rondo_core.rules import GameRules
from rondo_core.tracking import Array


class UntrackedArea(PlayingArea):
    motion_capture = False


class PursuitRules(GameRules):
    """Blue pursues red, and wins by capturing every evader in time."""

    name: Literal["pursuit"] = "pursuit"
    seconds: float = Field(30.0, gt=0, le=36_000)
    """Length of an episode."""
    capture_radius: float = Field(0.3, gt=0, le=10)
    """Distance between centres, in metres, at which an evader is captured."""
    remove_captured: bool = False
    """Whether a captured evader is lifted out of the arena. Otherwise it stands where it stopped."""
    motion_capture: bool = Field(True, exclude_if=bool)
    """Whether the pursuers have it. If not, they have their lidars, their odometry and each other's messages."""

    roles = "the pursuers", "the evaders"
    needs_red = True

    @property
    def widths(self) -> dict[str, float]:
        return {"capture_radius": self.capture_radius / math.sqrt(2)}

    def area(self, arena: Arena) -> PlayingArea:
        return PlayingArea(arena) if self.motion_capture else UntrackedArea(arena)

    def captures(self, pursuers: Array, evaders: Array) -> Array:
        """From positions x + iy, `[..., pursuer]` and `[..., evader]`, who holds whom: `[..., pursuer, evader]`."""
        return abs(pursuers[..., :, None] - evaders[..., None, :]) <= self.capture_radius
