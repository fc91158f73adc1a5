"""The rules that both the simulator and a referee on the floor apply, on numpy arrays or torch tensors."""

from collections.abc import Sequence
from typing import Annotated, Any, Literal, TypeVar

from pydantic import ConfigDict, Field, PlainValidator, SerializeAsAny

from rondo_core.settings import Settings, suggest
from rondo_core.tracking import Array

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


def by_shirt(items: Sequence[Item], shirt: int) -> Item:
    """A shirt is a robot's place in its team, from 0. The last item also serves all further shirts."""
    return items[min(shirt, len(items) - 1)]


class PursuitRules(Settings):
    """Blue pursues red, and wins by capturing every evader in time."""

    name: Literal["pursuit"] = "pursuit"
    seconds: float = Field(30.0, gt=0, le=36_000)
    """Length of an episode."""
    capture_radius: float = Field(0.3, gt=0, le=10)
    """Distance between centres, in metres, at which an evader is captured."""
    remove_captured: bool = False
    """Whether a captured evader is lifted out of the arena. Otherwise it stands where it stopped."""

    def captures(self, pursuers: Array, evaders: Array) -> Array:
        """From positions x + iy, `[..., pursuer]` and `[..., evader]`, who holds whom: `[..., pursuer, evader]`."""
        return abs(pursuers[..., :, None] - evaders[..., None, :]) <= self.capture_radius


class SoccerRules(Settings):
    """Blue attacks the goal at +x. An episode runs from a kick-off to the first goal. `Pitch` applies these."""

    name: Literal["soccer"] = "soccer"
    seconds: float = Field(45.0, gt=0, le=36_000)
    """An episode with no goal by then is a draw."""
    goal_width: float = Field(0.7, gt=0, le=100)
    """Between the posts, in metres."""
    border: float = Field(0.35, gt=0, le=100)
    """From the pitch's lines to the arena's walls, in metres. It slopes, so that the ball rolls back."""
    ball_radius: float = Field(0.05, ge=0.01, le=1)
    """In metres."""
    stuck_seconds: float = Field(8.0, gt=0)
    """A ball that stays off the pitch, or within its own diameter of one place, for this long is put back."""


class TrackingRules(Settings):
    """Blue keeps red's targets in sight, sharing a Kalman filter for each, and wins if it knows where all are."""

    name: Literal["tracking"] = "tracking"
    seconds: float = Field(100.0, gt=0, le=36_000)
    sensor_range: float = Field(10.0, gt=0, le=1000)
    """In metres."""
    field_of_view: float = Field(90.0, gt=0, le=360)
    """In degrees."""
    range_noise: float = Field(0.2, ge=1e-3, le=100)
    """Standard deviation, in metres."""
    bearing_noise: float = Field(0.01, ge=1e-4, le=1)
    """Standard deviation, in radians."""
    target_noise: float = Field(0.01, ge=0, le=100)
    """Spectral density of the targets' random acceleration, in m²/s³."""
    filter_noise: float = Field(0.001, ge=1e-6, le=100)
    """The same, as the filters assume it."""
    first_variance: float = Field(30.0, gt=0, le=1e4)
    """Of each coordinate of a belief's position and velocity, as an episode begins."""

    def lost(self, beliefs: Array, targets: Array) -> Array:
        """From positions x + iy, the targets that a sensor at their belief could not see."""
        return abs(beliefs - targets) > self.sensor_range


class WalkRules(Settings):
    """One humanoid follows a twist, and wins by never falling."""

    name: Literal["walk"] = "walk"
    seconds: float = Field(20.0, gt=0, le=600)
    twist_seconds: float = Field(3.0, gt=0)
    """The mean time for which a twist holds."""


class GetUpRules(Settings):
    """One humanoid begins on the floor, and wins if it is standing when time runs out."""

    name: Literal["getup"] = "getup"
    seconds: float = Field(4.0, gt=0, le=600)


class CustomRules(Settings):
    """Of a lab's own game, whose settings are its further keys. Reading them runs none of its code."""

    model_config = ConfigDict(extra="allow")

    name: str = Field(pattern=r"^[\w.-]{1,64}$")
    code: str
    """Where its class was found."""
    is_skill: bool = Field(False, exclude_if=lambda skill: not skill)
    """Whether that derives from `Skill`."""
    seconds: float = Field(30.0, gt=0, le=36_000)


SoloRules = WalkRules | GetUpRules
AnyRules = PursuitRules | SoccerRules | TrackingRules | SoloRules | CustomRules
GAMES: dict[str, type[AnyRules]] = {
    "pursuit": PursuitRules,
    "soccer": SoccerRules,
    "tracking": TrackingRules,
    "walk": WalkRules,
    "getup": GetUpRules,
}


def is_solo(rules: AnyRules) -> bool:
    """Whether it is a skill, which one robot on legs practises on an open floor."""
    return rules.is_skill if isinstance(rules, CustomRules) else isinstance(rules, SoloRules)


def _by_name(values: Any) -> AnyRules:
    if isinstance(values, AnyRules):
        return values
    name = str(values.get("name", "pursuit")) if isinstance(values, dict) else "pursuit"
    if name not in GAMES and "code" in values:
        return CustomRules.model_validate(values)
    if name not in GAMES:
        raise ValueError(f"there is no game '{name}'; {suggest(name, GAMES)}")
    return GAMES[name].model_validate(values)


Rules = Annotated[AnyRules, PlainValidator(_by_name), SerializeAsAny()]
"""The rules of whichever game `name` says. Unlike a tagged union's, its errors name keys as users write them."""
