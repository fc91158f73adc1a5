"""The part of a recipe that says what is simulated."""

import math
from typing import Annotated, Any

from pydantic import (
    Field,
    SerializeAsAny,
    SerializerFunctionWrapHandler,
    ValidationInfo,
    field_validator,
    model_serializer,
    model_validator,
)

from rondo_core.arena import Arena, Density
from rondo_core.pitch import Pitch
from rondo_core.rules import BLUE, RED, OwnRules, PursuitRules, Rules, SoccerRules, SoloRules, Team, by_shirt
from rondo_core.settings import Settings, merged
from rondo_core.surroundings import Senses
from rondo_sim.consistency import require_consistent
from rondo_sim.density import with_arena
from rondo_sim.dynamics import Dynamics
from rondo_sim.games.own.loading import with_settings
from rondo_sim.imperfections import Randomisation, Sensors
from rondo_sim.rewards import REWARDS, OwnRewards, PoiseCosts, PursuitRewards, Rewards
from rondo_sim.robot import Bodies, Robot, RobotChoice, is_robot, load_robot, recipe_defaults
from rondo_sim.vision.settings import Vision

SOLO = {"teams": (1, 0), "opponent_speed": 1.0, "arena": {"size": (1000, 1000), "obstacles": 0}, "rewards": {}}
TRACKING = {
    "teams": (4, 4),
    "opponent_speed": 1.0,
    "robot": {"name": "unicycle"},
    "bodies": {"red": ["target"]},
    "arena": {"size": (50, 50), "obstacles": 0},
    "senses": {"range": 50, "neighbours": 4},
    "rewards": {},
}
MOST_ROBOTS = 10_000
"""In a team."""


class Scenario(Settings):
    """The defaults here are pursuit's. Others follow from the game, the robot and the size of the teams."""

    game: Rules = PursuitRules()
    teams: tuple[Annotated[int, Field(ge=1, le=MOST_ROBOTS)], Annotated[int, Field(ge=0, le=MOST_ROBOTS)]] = (3, 1)
    """Number of blue and of red robots. Soccer with no red is played into an empty goal."""
    team: Team = "blue"
    """The side that the recipe's policy plays."""
    opponent_speed: float = Field(1.5, gt=0, le=4)
    """Red's top speed and turn rate, as a multiple of the robot's own."""
    robot: RobotChoice = RobotChoice()
    bodies: Bodies = Bodies()
    arena: Arena = Arena()
    density: Density | None = None
    """If set, the arena's size and its number of obstacles follow from `teams`."""
    failures: float = Field(0.0, ge=0, le=1)
    """The share of blue's robots that stop, or land, early in each episode. In pursuit and tracking."""
    senses: Senses = Senses()
    sensors: Sensors = Sensors()
    camera: Vision | None = None
    """With this, the recipe's team plays from its cameras and its own motion alone."""
    randomisation: Randomisation = Randomisation()
    dynamics: Dynamics | None = None
    """What is known of the own team's robots and of the ball. Its ranges take the place of the recipe's."""
    opponent_dynamics: Dynamics | None = None
    """The same, for the other side's robots."""
    rewards: SerializeAsAny[Rewards] = PursuitRewards()
    poise: PoiseCosts = PoiseCosts()

    @property
    def solo(self) -> bool:
        """Whether the game is a skill, which one robot practises alone."""
        return isinstance(self.game, SoloRules)

    @property
    def pitch(self) -> Pitch | None:
        return Pitch(self.game, self.arena) if isinstance(self.game, SoccerRules) else None

    @property
    def symmetric(self) -> bool:
        """Whether it makes no difference which side a player takes."""
        return self.pitch is not None and self.robots(BLUE) == self.robots(RED) and not self.camera

    @property
    def side(self) -> int:
        """`team`, as an index."""
        return int(self.team == "red")

    def kit(self, team: int) -> list[Robot]:
        """A team's bodies by shirt, up to the last change. Red's are `opponent_speed` times as fast."""
        names = (self.bodies.blue, self.bodies.red)[team][: max(1, self.teams[team])] or (self.robot.name,)
        while names[-2:-1] == names[-1:]:
            names = names[:-1]
        choices = (self.choice(name) for name in names)
        return [load_robot(choice).faster(self.opponent_speed if team == RED else 1.0) for choice in choices]

    def robots(self, team: int) -> list[Robot]:
        kit = self.kit(team)
        return [by_shirt(kit, shirt) for shirt in range(self.teams[team])]

    def known_ranges(self) -> list[dict[str, tuple[float, float]]]:
        """For each robot, those of its side's dynamics file, if that is for its body."""
        files = {self.side: self.dynamics, 1 - self.side: self.opponent_dynamics}
        return [
            file.ranges.given if (file := files[team]) and file.robot == robot.name else {}
            for team in (BLUE, RED)
            for robot in self.robots(team)
        ]

    def sensor_delays(self, of_joints: bool) -> list[tuple[float, float] | None]:
        """For each robot, the range that is known: on legs of its joints and IMU, on wheels of its pose and wheels."""
        applies = of_joints == bool(load_robot(self.robot).legs)
        return [ranges.get("sensor_delay") if applies else None for ranges in self.known_ranges()]

    def choice(self, name: str) -> RobotChoice:
        return self.robot if name == self.robot.name else RobotChoice(name=name, planar=self.robot.planar)

    @model_serializer(mode="wrap")
    def _without_what_follows(self, serialise: SerializerFunctionWrapHandler) -> Any:
        """So that a stored recipe's arena still grows with `teams`."""
        values = serialise(self)
        for key in ("size", "obstacles") if self.density else ():
            values.get("arena", {}).pop(key, None)
        return values

    @model_validator(mode="before")
    @classmethod
    def _defaults(cls, values: Any) -> Any:
        if not isinstance(values, dict):
            return values
        game, written = values.get("game"), values.get("arena")
        name = game.get("name") if isinstance(game, dict) else getattr(game, "name", None)
        if name in ("walk", "getup"):
            values = merged(SOLO, values)
        elif name == "tracking":
            values = merged(TRACKING, values)
        elif name == "soccer":
            values = {"teams": (1, 1), "opponent_speed": 1.0, "rewards": {}} | values
        elif isinstance(game, OwnRules) or (isinstance(game, dict) and "code" in game):
            values = {"teams": (3, 0), "opponent_speed": 1.0, "rewards": {}} | values
        # Whatever is wrong with these is reported when their own turn comes.
        try:
            teams = [int(size) for size in values.get("teams", cls.model_fields["teams"].default)]
            choice, largest = RobotChoice.model_validate(values.get("robot", {})), max(teams)
            bodies = Bodies.model_validate(values.get("bodies", {}))
            density = None if values.get("density") is None else Density.model_validate(values["density"])
        except (TypeError, ValueError, OverflowError):
            return values
        if density and 0 <= min(teams) <= largest <= MOST_ROBOTS:
            values = with_arena(values, written, density, sum(teams))
        values = merged(recipe_defaults(choice), values)
        others = (RobotChoice(name=each) for each in bodies.blue + bodies.red if is_robot(each))
        radius = max(load_robot(each).radius for each in (choice, *others))
        return merged(_scaled_pitch(radius, largest), values) if name == "soccer" else values

    @field_validator("game", mode="before")
    @classmethod
    def _settings_of_an_own_game(cls, values: Any) -> Any:
        return with_settings(values)

    @field_validator("rewards", mode="plain")
    @classmethod
    def _rewards_of_the_game(cls, values: Any, info: ValidationInfo) -> Rewards:
        return REWARDS.get(info.data.get("game", PursuitRules()).name, OwnRewards).model_validate(values)

    @model_validator(mode="after")
    def _consistent(self) -> "Scenario":
        require_consistent(self)
        return self


def _scaled_pitch(radius: float, team_size: int) -> dict[str, Any]:
    """A Burger's pitch is 2.4 × 1.6 m for up to two a side. Beyond that, each player gets as much ground as there."""
    rules, scale = SoccerRules(), radius / 0.105
    growth = math.sqrt(max(team_size, 2) / 2)
    game = {key: round(getattr(rules, key) * scale, 3) for key in ("goal_width", "border", "ball_radius")}
    size = [round(side * scale * growth + 2 * game["border"], 2) for side in (2.4, 1.6)]
    game["stuck_seconds"] = round(rules.stuck_seconds * growth, 1)  # Or it would run out before anyone is at the ball.
    return {"game": game, "arena": {"size": size, "obstacles": 0}}
