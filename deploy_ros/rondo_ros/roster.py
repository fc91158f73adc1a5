"""The roster: who plays, where, and how each body's pose is known."""

import re
from collections import Counter
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, ValidationInfo, field_validator, model_validator

from rondo_core.arena import Arena
from rondo_core.guard import GuardSettings
from rondo_core.profile import Feed, PoseTopic, TopicName, matching
from rondo_core.rules import BALL, BLUE, GAMES, RED, SoloRules
from rondo_core.settings import Settings, read_settings, suggest

Name = Annotated[str, matching(r"[A-Za-z]\w*", "a ROS name: a letter, then letters, digits or underscores")]
RESERVED = re.compile(r"obstacle\d+")


class Mocap(PoseTopic):
    """Where motion capture publishes each rigid body's pose, in the arena's frame."""

    topic: TopicName = "/vrpn_mocap/{name}/pose"
    type: Literal["geometry_msgs/msg/PoseStamped", "nav_msgs/msg/Odometry"] = "geometry_msgs/msg/PoseStamped"
    reliability: Literal["reliable", "best_effort"] = "best_effort"
    rate: float = Field(50.0, gt=0, le=10_000)


class Ball(Feed):
    """A bare name stands for `{mocap: ...}`. Keys that are left out keep the values of the roster's `mocap`."""

    mocap: Name = BALL
    """Its rigid body."""
    type: Literal["geometry_msgs/msg/PoseStamped", "geometry_msgs/msg/PointStamped", "nav_msgs/msg/Odometry"]


class CameraChoices(Settings):
    """For a policy with a camera. The roster gives them for every robot, and a robot's own come first."""

    image_transport: Literal["raw", "compressed"] | None = None
    lens: str | None = None
    """A ROS camera_info file."""
    colour: str | None = None
    """A file from `rondo calibrate colour`."""


class Member(CameraChoices):
    """One robot. A bare name stands for `{name: ...}`."""

    name: Name
    mocap: Name | None = None
    """Its rigid body, if that has another name. A policy that reads no pose uses one only if it is named here."""
    start: tuple[float, float, float] | None = None
    """x, y and yaw at which its odometry is zero. With this, its pose is the odometry that it shares."""
    policy: str | None = None
    """If it differs from its side's."""
    profile: str | None = None
    """If it differs from the team's."""
    onboard: bool = False
    """It runs its own nodes, so `team.launch.py` does not start them."""

    @model_validator(mode="after")
    def _one_source(self) -> "Member":
        if self.mocap and self.start:
            raise ValueError("give 'mocap' for motion capture or 'start' for odometry, not both")
        if RESERVED.fullmatch(self.name):
            raise ValueError(f"'{self.name}' is what the log calls an obstacle; give the robot another name")
        if self.name == BALL:
            raise ValueError(f"'{BALL}' is what the log calls the ball; give the robot another name")
        return self


class Obstacle(Settings):
    """A bare name stands for `{mocap: ...}`, and a bare pair for `{position: ...}`."""

    mocap: Name | None = None
    position: tuple[float, float] | None = None

    @model_validator(mode="after")
    def _one_source(self) -> "Obstacle":
        if (self.mocap is None) == (self.position is None):
            raise ValueError("should be the name of a rigid body, or a position [x, y]")
        return self


def _member(value: Any) -> Any:
    return {"name": value} if isinstance(value, str) else value


def _obstacle(value: Any) -> Any:
    if isinstance(value, str):
        return {"mocap": value}
    return {"position": value} if isinstance(value, list) else value


def _section(value: Any) -> Any:
    if not isinstance(value, dict | None):
        raise ValueError("should be a section of 'key: value' settings, such as {name: soccer}")
    return value or {}


Team = Annotated[list[Annotated[Member, BeforeValidator(_member)]], BeforeValidator(lambda value: value or [])]
Obstacles = Annotated[list[Annotated[Obstacle, BeforeValidator(_obstacle)]], BeforeValidator(lambda value: value or [])]


class Roster(CameraChoices):
    format_version: Literal[1] = 1
    policy: str | None = None
    opponent: str | None = None
    """The other side's policy."""
    profile: str | None = None
    namespaced: bool = False
    """Each driver's absolute topics have been remapped, from /a/b to /<robot>/a/b."""
    game: Annotated[dict[str, Any], BeforeValidator(_section)] = Field(default_factory=dict)
    """Keys that are left out keep the policy's values."""
    arena: Arena = Arena()
    """Keys that are left out keep the policy's values."""
    referee: bool = True
    """Whether armed robots wait for a referee to start the match."""
    guard: GuardSettings = GuardSettings()
    mocap: Mocap = Mocap()
    blue: Team = Field(min_length=1)
    red: Team = Field(default_factory=list)
    obstacles: Obstacles = Field(default_factory=list)
    ball: Ball = Field(default=None, validate_default=True)

    @property
    def teams(self) -> tuple[list[Member], list[Member]]:
        return self.blue, self.red

    @property
    def robots(self) -> list[Member]:
        return [*self.blue, *self.red]

    def shirt_of(self, name: str) -> int:
        return [robot.name for robot in self.teams[self.side_of(name)]].index(name)

    def side_of(self, name: str) -> int:
        return RED if any(robot.name == name for robot in self.red) else BLUE

    def misfit(self, game: str) -> str | None:
        """What shows that this roster is not for a game, if anything does."""
        if self.game.get("name", game) != game:
            return f"is for {self.game['name']}"
        if game not in GAMES:
            fixed = sorted(self.game.keys() - {"seconds"})
            return f"sets game.{fixed[0]}, and only game.seconds can differ from training" if fixed else None
        for other, rules in GAMES.items():
            for key in sorted(self.game.keys() & rules.model_fields.keys() - GAMES[game].model_fields.keys()):
                return f"sets game.{key}, which is for {other}"
        if game == "soccer":
            return "lists obstacles, which a pitch does not have" if self.obstacles else None
        if "ball" in self.model_fields_set:
            return "has a ball, which is for soccer"
        if issubclass(GAMES[game], SoloRules):
            return "lists more than the one robot that it is for" if self.robots[1:] or self.obstacles else None
        return None if self.red else "lists no red robot to pursue"

    @field_validator("ball", mode="before")
    @classmethod
    def _tracked_like_the_rest(cls, value: Any, info: ValidationInfo) -> Any:
        value = {"mocap": value} if isinstance(value, str) else {} if value is None else value
        return info.data.get("mocap", Mocap()).model_dump() | value if isinstance(value, dict) else value

    @model_validator(mode="after")
    def _consistent(self) -> "Roster":
        if (game := str(self.game.get("name", "pursuit"))) not in GAMES:
            raise ValueError(f"game.name: there is no game '{game}'; {suggest(game, GAMES)} (for your own, omit it)")
        rigid_bodies = [robot.mocap or robot.name for robot in self.robots if not robot.start]
        rigid_bodies += [obstacle.mocap for obstacle in self.obstacles if obstacle.mocap]
        rigid_bodies += [] if self.obstacles else [self.ball.mocap]  # Where there are obstacles, there is no ball.
        for names in ([robot.name for robot in self.robots], rigid_bodies):
            for name, count in Counter(names).items():
                if count > 1:
                    raise ValueError(f"'{name}' is listed {count} times; each body needs a name of its own")
        if self.mocap.topic.startswith("/") and "{name}" not in self.mocap.topic:
            raise ValueError("mocap.topic needs {name}, which stands for each rigid body's name")
        if "obstacles" in self.arena.model_fields_set:
            raise ValueError("arena.obstacles: list them under the roster's own key 'obstacles' instead")
        return self


def read_roster(path: Path) -> Roster:
    return read_settings(Roster, path)
