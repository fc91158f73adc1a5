"""The rules that both the simulator and a referee on the floor apply, on numpy arrays or torch tensors."""

from typing import Literal

from pydantic import Field

from rondo_core.settings import Settings
from rondo_core.tracking import Array

TEAM_NAMES = ("blue", "red")


def robot_names(teams: tuple[int, int]) -> list[str]:
    """Default names, which are also ROS namespaces: blue1, blue2, ..., red1, ..."""
    return [f"{team}{i + 1}" for team, size in zip(TEAM_NAMES, teams, strict=True) for i in range(size)]


class PursuitRules(Settings):
    """Blue pursues red, and wins by capturing every evader in time."""

    name: Literal["pursuit"] = "pursuit"
    seconds: float = Field(30.0, gt=0, le=36_000)
    """Length of an episode."""
    capture_radius: float = Field(0.3, gt=0, le=10)
    """Distance between centres, in metres, at which an evader is captured."""

    def captures(self, pursuers: Array, evaders: Array) -> Array:
        """From positions x + iy, `[..., pursuer]` and `[..., evader]`, who holds whom: `[..., pursuer, evader]`."""
        return abs(pursuers[..., :, None] - evaders[..., None, :]) <= self.capture_radius
