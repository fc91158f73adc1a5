"""The arena: a walled rectangle with round obstacles. Its frame has the origin at the centre and z up."""

import math
from typing import Annotated, Any

from pydantic import Field

from rondo_core.settings import Settings

Side = Annotated[float, Field(ge=1, le=10_000)]


class Arena(Settings):
    size: tuple[Side, Side] = (3.0, 3.0)
    """Length along x and width along y, in metres."""
    obstacles: int = Field(3, ge=0, le=10_000)
    """Number of upright cylinders that block motion and sight."""
    obstacle_radius: float = Field(0.15, ge=0.01, le=10)
    """In metres."""

    @property
    def obstacle_names(self) -> list[str]:
        return [f"obstacle{number + 1}" for number in range(self.obstacles)]


class Density(Settings):
    """An arena that grows with the teams. Both keys are for each robot of either team. The arena is square."""

    area: float = Field(2.25, ge=0.01, le=5000)
    """In m²."""
    obstacles: float = Field(0.5, ge=0, le=100)

    def arena(self, robots: int) -> dict[str, Any]:
        """The keys of `Arena` that follow for that many robots."""
        side = max(1.0, round(math.sqrt(self.area * robots), 2))
        return {"size": (side, side), "obstacles": int(self.obstacles * robots)}
