"""The arena: a walled rectangle with round obstacles. Its frame has the origin at the centre and z up."""

from typing import Annotated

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
