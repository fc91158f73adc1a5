"""The part of a recipe that says what is simulated."""

import math
from itertools import chain
from typing import Annotated, Any

from pydantic import (
    AfterValidator,
    Field,
    SerializeAsAny,
    SerializerFunctionWrapHandler,
    ValidationInfo,
    field_validator,
    model_serializer,
    model_validator,
)

from rondo_core.arena import Arena
from rondo_core.pitch import Pitch
from rondo_core.rules import BLUE, RED, OwnRules, PursuitRules, Rules, SoccerRules, SoloRules, Team, by_shirt
from rondo_core.settings import Settings, merged, suggest
from rondo_core.surroundings import Senses
from rondo_sim.density import Density, with_arena
from rondo_sim.dynamics import Dynamics
from rondo_sim.games.own.loading import with_settings
from rondo_sim.intervals import Delays, Factors, ascending
from rondo_sim.rewards import REWARDS, OwnRewards, PoiseCosts, PursuitRewards, Rewards
from rondo_sim.robot import Bodies, Robot, RobotChoice, load_robot, names_a_spec, recipe_defaults, shipped_robots
from rondo_sim.vision.settings import Vision

Resistance = Annotated[float, Field(ge=0, le=1)]
Resistances = Annotated[tuple[Resistance, Resistance], AfterValidator(ascending)]
Mass = Annotated[float, Field(ge=0.001, le=10)]
Masses = Annotated[tuple[Mass, Mass], AfterValidator(ascending)]
SizeFactor = Annotated[float, Field(ge=0.5, le=1.4)]
SizeFactors = Annotated[tuple[SizeFactor, SizeFactor], AfterValidator(ascending)]


class Randomisation(Settings):
    """Intervals are [low, high], and each robot of each world draws its own value."""

    mass: Factors = (0.8, 1.3)
    """Factor on mass and inertia."""
    friction: Factors = (0.6, 1.2)
    """Factor on sliding friction."""
    motor_strength: Factors = (0.7, 1.2)
    """Factor on motor gain and torque limit."""
    command_delay: Delays = (0.0, 0.06)
    """From a command to the motors, in seconds."""
    push_interval: float = Field(4.0, gt=0)
    """Mean time between pushes on a robot, in seconds."""
    push_speed: float = Field(0.2, ge=0, le=10)
    """The most that a push adds to the velocity along each of x and y, in m/s."""
    joint_offset: float = Field(0.05, ge=0, le=0.5)
    """On legs: the most that a joint's zero is off, in radians."""
    payload: float = Field(0.5, ge=0, le=100)
    """On legs: the most that is added to the trunk, in kg."""
    ball_size: SizeFactors = (0.85, 1.15)
    """Factor on `game.ball_radius`."""
    ball_mass: Masses = (0.03, 0.12)
    """In kg."""
    ball_friction: Factors = (0.4, 1.0)
    """Coefficient of sliding friction on the floor."""
    ball_rolling: Resistances = (0.008, 0.025)
    """Coefficient of rolling resistance: about 0.01 on a hard floor, and 0.03 on thin carpet."""
    ball_bounce: Resistances = (0.0, 0.0)
    """Coefficient of restitution against robots, walls and goals."""


class Sensors(Settings):
    """How readings fall short of the truth. Noise is a standard deviation."""

    position_noise: float = Field(0.003, ge=0, le=1)
    """In metres."""
    heading_noise: float = Field(0.01, ge=0, le=1)
    """In radians."""
    wheel_noise: float = Field(0.15, ge=0, le=10)
    """On each wheel's speed, in rad/s."""
    delay: Delays = (0.0, 0.08)
    """Age of a measurement when the policy gets it, in seconds; drawn for each robot and episode."""
    dropout: float = Field(0.05, ge=0, le=0.9)
    """Chance that a robot's measurements are lost for a control step."""
    message_loss: float = Field(0.2, ge=0, le=1)
    """Chance that a robot's message to its teammates is lost."""
    message_delay: Delays = (0.0, 0.3)
    """Drawn for each message, in seconds. None is heard before the next control step."""
    joint_noise: float = Field(0.002, ge=0, le=1)
    """In radians. This and the rest are for robots on legs."""
    joint_delay: float = Field(0.01, ge=0, le=0.025)
    """The greatest age of joint angles and of the IMU's readings, in seconds."""
    gyro_noise: float = Field(0.02, ge=0, le=10)
    """In rad/s."""
    gyro_bias: float = Field(0.02, ge=0, le=1)
    """The most, about each axis."""
    accelerometer_noise: float = Field(0.2, ge=0, le=100)
    """In m/s²."""
    accelerometer_range: float = Field(19.6, gt=0)
    """It saturates at this, in m/s²."""
    imu_lag: float = Field(0.012, ge=0, le=0.025)
    """Of the driver's own low-pass on the IMU, in seconds."""
    imu_angle: float = Field(0.035, ge=0, le=0.2)
    """The most that the IMU is turned about each axis, in radians."""
    imu_offset: float = Field(0.005, ge=0, le=0.2)
    """The most that it is moved along each, in metres."""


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
        choices = (self._choice(name) for name in names)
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

    def _choice(self, name: str) -> RobotChoice:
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
        others = (RobotChoice(name=each) for each in bodies.blue + bodies.red if _known(each))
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
        self._check_legs()
        self._check_bodies()
        self._check_swarm()
        self._check_dynamics()
        if self.solo and (self.teams != (1, 0) or self.side == RED or self.arena.obstacles):
            raise ValueError(f"{self.game.name} is for one robot on an open floor; leave teams, team and arena out")
        own = isinstance(self.game, OwnRules)
        if own and self.camera:
            raise ValueError("a game of your own is played from motion capture; leave camera out")
        if not self.teams[RED] and not self.solo and (not (self.pitch or own) or self.side == RED):
            raise ValueError("teams: red needs at least 1 robot, unless blue plays soccer into an empty goal")
        self.pitch  # noqa: B018 - It refuses an arena that it does not fit.
        if self.sensors.delay[1] >= self.senses.timeout:
            raise ValueError("sensors.delay must stay below senses.timeout, or nothing is ever sensed")
        return self

    def _check_legs(self) -> None:
        name, legs = (robot := load_robot(self.robot)).name, robot.legs
        if self.solo and not legs:
            raise ValueError(f"{self.game.name} is for a robot on legs, and {name} has none; set robot.name to op3")
        if legs and not (self.solo or isinstance(self.game, SoccerRules)):
            raise ValueError(f"{self.game.name} is played on wheels, and {name} has legs; try soccer, walk or getup")
        if self.solo and self.camera:
            raise ValueError(f"{self.game.name} has nothing to look at; leave camera out")
        if legs and self.opponent_speed != 1:
            raise ValueError(f"opponent_speed changes the speed of wheels, and {name} has none; leave it out")

    def _check_swarm(self) -> None:
        robot, game = load_robot(self.robot), self.game.name
        if self.robot.planar and (robot.legs or robot.flight or self.robot.mjcf):
            raise ValueError("robot.planar stands for a robot on wheels, with no other model; set it to false")
        if (robot.planar or robot.flight) and (self.pitch or self.camera):
            raise ValueError(f"soccer and cameras need wheels or legs; {robot.name} here is planar, or flies")
        if (self.failures or self.density) and game not in ("pursuit", "tracking"):
            raise ValueError(f"failures and density are for pursuit and tracking; leave them out of {game}")
        if game == "tracking" and (self.arena.obstacles or self.side == RED or robot.holonomic or self.camera):
            raise ValueError("in tracking, blue turns its sensors on open ground: no obstacles, drones or cameras")
        if game == "tracking" and not all(each.holonomic for each in self.kit(RED)):
            raise ValueError("tracking's targets move any way without turning; set bodies.red to [target]")

    def _check_dynamics(self) -> None:
        for key, team in (("dynamics", self.side), ("opponent_dynamics", 1 - self.side)):
            if not (file := getattr(self, key)):
                continue
            if file.robot not in (bodies := [robot.name for robot in self.kit(team)]):
                raise ValueError(f"{key} is for the robot {file.robot}, and that side has {', '.join(bodies)}")
            if misfit := file.misfit(self.kit(team)[bodies.index(file.robot)]):
                raise ValueError(f"{key}: {misfit}")
            if self.robot.planar:
                raise ValueError(f"{key} needs real wheels; set robot.planar to false")
            if max(file.ranges.sensor_delay or [0]) >= self.senses.timeout:
                raise ValueError(f"{key}: sensor_delay must stay below senses.timeout, or nothing is ever sensed")

    def _check_bodies(self) -> None:
        usual = load_robot(self.robot)
        for name in sorted({*self.bodies.blue, *self.bodies.red} - {self.robot.name}):
            if not _known(name):
                raise ValueError(f"bodies: no robot '{name}'; {suggest(name, shipped_robots())}")
            other = load_robot(self._choice(name))
            if usual.legs or other.legs or usual.flight or other.flight or usual.planar != other.planar:
                raise ValueError(f"bodies: only robots on wheels mix, so {name} cannot play with {usual.name}")
            if other.control_rate != usual.control_rate:
                raise ValueError(f"bodies: {name} is controlled at another rate than {usual.name}")
        kits = [self.kit(team) for team in (BLUE, RED)]
        if len({each.name for each in chain(*kits)}) < len({each.spec for each in chain(*kits)}):
            raise ValueError("bodies: two different specs have the same name; give each its own")
        if any(len({each.holonomic for each in kit}) > 1 for kit in kits):
            raise ValueError("bodies: teammates take one kind of command, so omni wheels and others need a side each")
        if self.camera and kits[self.side][0].holonomic:
            raise ValueError("a robot with a camera must turn to look round, and one on omni wheels never does")
        if self.camera and set(self.kit(self.side)) != {usual.faster(self.opponent_speed if self.side else 1.0)}:
            raise ValueError("bodies: a team with cameras has one body, which robot.name gives; leave its own out")
        reach = sum(max(robot.radius for robot in self.kit(team)) for team in (BLUE, RED))
        chosen = "capture_radius" in self.game.model_fields_set  # A small one makes a chase that never ends.
        if isinstance(self.game, PursuitRules) and not chosen and self.game.capture_radius <= reach:
            raise ValueError(f"these robots' centres stay {reach:g} m apart; set game.capture_radius above that")


def _known(robot: str) -> bool:
    return robot in shipped_robots() or names_a_spec(robot)


def _scaled_pitch(radius: float, team_size: int) -> dict[str, Any]:
    """A Burger's pitch is 2.4 × 1.6 m for up to two a side. Beyond that, each player gets as much ground as there."""
    rules, scale = SoccerRules(), radius / 0.105
    growth = math.sqrt(max(team_size, 2) / 2)
    game = {key: round(getattr(rules, key) * scale, 3) for key in ("goal_width", "border", "ball_radius")}
    size = [round(side * scale * growth + 2 * game["border"], 2) for side in (2.4, 1.6)]
    game["stuck_seconds"] = round(rules.stuck_seconds * growth, 1)  # Or it would run out before anyone is at the ball.
    return {"game": game, "arena": {"size": size, "obstacles": 0}}
