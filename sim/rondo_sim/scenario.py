"""The part of a recipe that says what is simulated."""

from typing import Annotated

from pydantic import AfterValidator, Field, model_validator

from rondo_core.arena import Arena
from rondo_core.rules import PursuitRules
from rondo_core.settings import Settings
from rondo_core.surroundings import Senses


def _ascending(interval: tuple[float, float]) -> tuple[float, float]:
    if interval[0] > interval[1]:
        raise ValueError(f"should be [low, high], as in {sorted(interval)}")
    return interval


Factor = Annotated[float, Field(ge=0.05, le=20)]
Seconds = Annotated[float, Field(ge=0, le=1)]
Factors = Annotated[tuple[Factor, Factor], AfterValidator(_ascending)]
Delays = Annotated[tuple[Seconds, Seconds], AfterValidator(_ascending)]
TeamSize = Annotated[int, Field(ge=1, le=1000)]


class RobotChoice(Settings):
    name: str = "turtlebot3"
    """A shipped robot."""
    mjcf: str | None = None
    """Another model of the same robot, matched by joint name."""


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


class Rewards(Settings):
    """Weights of what each pursuer is paid."""

    capture: float = 1.0
    """To the whole team, shared out over the evaders."""
    approach: float = 0.2
    """For each metre that it gains on the nearest evader."""
    encircle: float = 2.0
    """To the whole team, for taking away the ground that evaders would reach first; 1 is the whole arena."""


class Scenario(Settings):
    game: PursuitRules = PursuitRules()
    teams: tuple[TeamSize, TeamSize] = (3, 1)
    """Number of blue and of red robots."""
    opponent_speed: float = Field(1.5, gt=0, le=4)
    """Red's top speed and turn rate, as a multiple of the robot's own."""
    robot: RobotChoice = RobotChoice()
    arena: Arena = Arena()
    senses: Senses = Senses()
    sensors: Sensors = Sensors()
    randomisation: Randomisation = Randomisation()
    rewards: Rewards = Rewards()

    @model_validator(mode="after")
    def _delay_within_timeout(self) -> "Scenario":
        if self.sensors.delay[1] >= self.senses.timeout:
            raise ValueError("sensors.delay must stay below senses.timeout, or nothing is ever sensed")
        return self
