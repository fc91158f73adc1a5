"""The roster: who plays, where, and how each body's pose is known."""

import re
from collections import Counter
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, model_validator

from rondo_core.arena import Arena
from rondo_core.guard import GuardSettings
from rondo_core.profile import PoseTopic, TopicName, matching
from rondo_core.rules import PursuitRules
from rondo_core.settings import Settings, check_version, read_yaml, validate

Name = Annotated[str, matching(r"[A-Za-z]\w*", "a ROS name: a letter, then letters, digits or underscores")]
RESERVED = re.compile(r"obstacle\d+")


class Mocap(PoseTopic):
    """Where motion capture publishes each rigid body's pose, in the arena's frame."""

    topic: TopicName = "/vrpn_mocap/{name}/pose"
    type: Literal["geometry_msgs/msg/PoseStamped", "nav_msgs/msg/Odometry"] = "geometry_msgs/msg/PoseStamped"
    reliability: Literal["reliable", "best_effort"] = "best_effort"
    rate: float = Field(50.0, gt=0, le=10_000)


class Member(Settings):
    """One robot. A bare name stands for `{name: ...}`."""

    name: Name
    mocap: Name | None = None
    """Its rigid body, if that has another name."""
    start: tuple[float, float, float] | None = None
    """x, y and yaw at which its odometry is zero. With this, its pose is the odometry that it shares."""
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


Team = Annotated[list[Annotated[Member, BeforeValidator(_member)]], Field(min_length=1)]
Obstacles = Annotated[list[Annotated[Obstacle, BeforeValidator(_obstacle)]], BeforeValidator(lambda value: value or [])]


class Roster(Settings):
    format_version: Literal[1] = 1
    policy: str | None = None
    profile: str | None = None
    game: PursuitRules = PursuitRules()
    """Keys that are left out keep the policy's values."""
    arena: Arena = Arena()
    """Keys that are left out keep the policy's values."""
    referee: bool = True
    """Whether armed robots wait for a referee to start the match."""
    guard: GuardSettings = GuardSettings()
    mocap: Mocap = Mocap()
    blue: Team
    red: Team
    obstacles: Obstacles = Field(default_factory=list)

    @property
    def robots(self) -> list[Member]:
        return [*self.blue, *self.red]

    @model_validator(mode="after")
    def _consistent(self) -> "Roster":
        rigid_bodies = [robot.mocap or robot.name for robot in self.robots if not robot.start]
        rigid_bodies += [obstacle.mocap for obstacle in self.obstacles if obstacle.mocap]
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
    values = read_yaml(path)
    check_version(values, 1, path)
    return validate(Roster, values, path)
