"""The roster: who plays, where, and how each body's pose is known."""

import re
from collections import Counter
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, ValidationInfo, field_validator, model_validator

from rondo_core.arena import Arena, PlayingArea
from rondo_core.games.registry import DEFAULT_RULES, GAMES
from rondo_core.guard import GuardSettings
from rondo_core.maps import with_map
from rondo_core.profile import CameraTopic
from rondo_core.ros_names import matching
from rondo_core.rules import BALL, BLUE, RED, GameRules
from rondo_core.settings import Settings, read_settings, suggest, validate
from rondo_ros.config.game_controller import MOST_PLAYERS, GameControllerSettings
from rondo_ros.config.mocap import ARRAYS, POSE, Mocap, MocapTopic, PoseType, by_driver

NAME, NAME_IN_WORDS = r"[A-Za-z]\w*", "a ROS name: a letter, then letters, digits or underscores"
Name = Annotated[str, matching(NAME, NAME_IN_WORDS)]
RESERVED = re.compile(r"obstacle\d+")


def _body_name(value: Any) -> Any:
    """mocap4r2 names rigid bodies by their numbers."""
    return str(value) if type(value) is int else value


BodyName = Annotated[str, Field(min_length=1, max_length=200), BeforeValidator(_body_name)]


class Ball(MocapTopic):
    """A bare name stands for `{mocap: ...}`. Keys that are left out keep the values of the roster's `mocap`."""

    mocap: BodyName = BALL
    """Its rigid body."""
    type: Literal[PoseType, "geometry_msgs/msg/PointStamped"]


class CameraChoices(Settings):
    """For a policy with a camera. The roster gives them for every robot, and a robot's own come first."""

    image_transport: Literal["raw", "compressed"] | None = None
    lens: str | None = None
    """A ROS camera_info file."""
    colour: str | None = None
    """A file from `rondo calibrate colour`."""
    swap_red_blue: bool | None = None
    """For a driver whose pictures say RGB and hold BGR, or the other way round."""


class Member(CameraChoices):
    """One robot. A bare name stands for `{name: ...}`."""

    name: Name
    mocap: BodyName | None = None
    """Its rigid body, if that has another name."""
    start: tuple[float, float, float] | None = None
    """x, y and yaw at which its odometry is zero. With this, its pose is the odometry that it shares."""
    policy: str | None = None
    """If it differs from its side's."""
    profile: str | None = None
    """If it differs from the team's."""
    number: int | None = Field(None, ge=1, le=MOST_PLAYERS)
    """By which a GameController knows it, if that is not its place in the team, from 1."""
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

    mocap: BodyName | None = None
    position: tuple[float, float] | None = None

    @model_validator(mode="after")
    def _one_source(self) -> "Obstacle":
        if (self.mocap is None) == (self.position is None):
            raise ValueError("should be the name of a rigid body, or a position [x, y]")
        return self


def _member(value: Any) -> Any:
    return {"name": value} if isinstance(value, str) else value


def _obstacle(value: Any) -> Any:
    if isinstance(value, str | int):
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
    game_controller: GameControllerSettings | None = None
    """With this section, robots play only while RoboCup's GameController lets them."""
    guard: GuardSettings = GuardSettings()
    mocap: Annotated[Mocap, BeforeValidator(by_driver)] = Mocap()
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

    def numbers_of(self, name: str) -> tuple[int, int] | None:
        """Its team's and its own, if it obeys a GameController."""
        side, shirt, settings = self.side_of(name), self.shirt_of(name), self.game_controller
        team = (settings.blue, settings.red)[side] if settings else None
        return None if team is None else (team, self.teams[side][shirt].number or shirt + 1)

    def awaits_referee(self, name: str) -> bool:
        """A GameController takes the referee's place, unless the roster asks for both."""
        return self.referee and ("referee" in self.model_fields_set or not self.numbers_of(name))

    def is_tracked(self, robot: Member, area: PlayingArea) -> bool:
        """Whether motion capture gives its pose. A game that needs none takes it only where the roster names it."""
        usual = area.tracks(self.side_of(robot.name)) or "mocap" in self.model_fields_set
        return bool(robot.mocap) or (usual and not robot.start)

    def camera_of(self, name: str, camera: CameraTopic) -> CameraTopic:
        """A profile's camera, with the order of colours that the roster gives that robot."""
        choices = next(robot for robot in self.robots if robot.name == name), self, camera
        swap = next(each.swap_red_blue for each in choices if each.swap_red_blue is not None)
        return camera.model_copy(update={"swap_red_blue": swap})

    def misfit(self, rules: GameRules, area: PlayingArea) -> str | None:
        """What shows that this roster is not for a game, if anything does."""
        game = rules.name
        if self.game.get("name", game) != game:
            return f"is for {self.game['name']}"
        if self.game_controller and not area.goal_ends:
            return "has a game_controller, which is for soccer"
        if game not in GAMES:
            fixed = sorted(self.game.keys() - {"seconds"})
            return f"sets game.{fixed[0]}, and only game.seconds can differ from training" if fixed else None
        for other, kind in GAMES.items():
            for key in sorted(self.game.keys() & kind.model_fields.keys() - GAMES[game].model_fields.keys()):
                return f"sets game.{key}, which is for {other}"
        if self.obstacles and not area.has_obstacles:
            return f"lists obstacles, which {'a pitch' if area.goal_ends else game} does not have"
        if "ball" in self.model_fields_set and not area.equipment:
            return "has a ball, which is for soccer"
        if rules.solo and (self.robots[1:] or self.obstacles):
            return "lists more than the one robot that it is for"
        if self.red and not (area.motion_capture or rules.needs_red):
            return "lists red robots, which this game does not have"
        return "lists no red robot to pursue" if rules.needs_red and not self.red else None

    @field_validator("ball", mode="before")
    @classmethod
    def _tracked_like_the_rest(cls, value: Any, info: ValidationInfo) -> Any:
        value = {"mocap": value} if isinstance(value, str | int) else {} if value is None else value
        if not isinstance(value, dict):
            return value
        rest = info.data.get("mocap", Mocap()).model_dump(exclude={"frame"})
        if rest["type"] in ARRAYS and value.get("topic", rest["topic"]) != rest["topic"]:
            rest["type"] = POSE
        elif value.get("type", rest["type"]) != rest["type"] and ARRAYS.keys() & {value["type"], rest["type"]}:
            del rest["topic"]
        return rest | value

    @model_validator(mode="after")
    def _consistent(self) -> "Roster":
        if (game := str(self.game.get("name", DEFAULT_RULES.name))) not in GAMES:
            raise ValueError(f"game.name: there is no game '{game}'; {suggest(game, GAMES)} (for your own, omit it)")
        rigid_bodies = [robot.mocap or robot.name for robot in self.robots if not robot.start]
        rigid_bodies += [obstacle.mocap for obstacle in self.obstacles if obstacle.mocap]
        rigid_bodies += [] if self.obstacles else [self.ball.mocap]  # Where there are obstacles, there is no ball.
        for names in ([robot.name for robot in self.robots], rigid_bodies):
            for name, count in Counter(names).items():
                if count > 1:
                    raise ValueError(f"'{name}' is listed {count} times; each body needs a name of its own")
        self._check_topic(rigid_bodies)
        numbered = Counter(filter(None, (self.numbers_of(robot.name) for robot in self.robots)))
        if self.game_controller and not numbered:
            raise ValueError("game_controller numbers only red, which has no robots; give your team's number as blue")
        for (team, number), count in numbered.items():
            if count > 1 or number > MOST_PLAYERS:
                raise ValueError(f"each player of team {team} needs a number of its own, from 1 to {MOST_PLAYERS}")
        if "obstacles" in self.arena.model_fields_set:
            raise ValueError("arena.obstacles: list them under the roster's own key 'obstacles' instead")
        return self

    def _check_topic(self, rigid_bodies: list[str]) -> None:
        topic, array = self.mocap.topic, self.mocap.type in ARRAYS
        if array and ("{name}" in topic or not topic.startswith("/")):
            raise ValueError("mocap.topic should be the one topic that carries all bodies, such as /poses")
        if not array and topic.startswith("/") and "{name}" not in topic:
            raise ValueError(
                "mocap.topic needs {name}, which stands for each rigid body's name; "
                f"for one topic with all of them, set mocap.type to one of {', '.join(ARRAYS)}"
            )
        for name in rigid_bodies:
            source = self.ball if name == self.ball.mocap else self.mocap
            if source.type not in ARRAYS and not re.fullmatch(NAME, name, re.ASCII):
                raise ValueError(f"'{name}' goes into a topic's name, and should be {NAME_IN_WORDS}")


def read_roster(path: Path) -> Roster:
    """With any `arena.map` read in."""
    roster = read_settings(Roster, path)
    if not roster.arena.map:
        return roster
    given = {key: getattr(roster.arena, key) for key in roster.arena.model_fields_set}
    return roster.model_copy(update={"arena": validate(Arena, with_map(given, path.parent), f"{path}: arena")})
