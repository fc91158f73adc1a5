"""The dynamics file: what is known of a lab's own robots and ball, as `rondo calibrate dynamics` writes it."""

from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    SerializerFunctionWrapHandler,
    model_serializer,
    model_validator,
)

from rondo_core.robot.spec import Robot
from rondo_core.settings import Settings, read_settings
from rondo_sim.config.intervals import Factor, Seconds, ascending
from rondo_sim.robots.loading import RobotChoice, load_robot, shipped_robots
from rondo_sim.robots.models.drivable import CHASSIS, chassis_of

PARTS = {"wheeled": "differential drive", "legged": "legs", "flying": "rotors"}
"""What a message calls that which each kind's own keys describe."""
MOST_RESIZED = 2.0
"""A wheel or an axle that differs from the model's by more than this factor belongs to another robot."""

Number = TypeVar("Number")


def _as_pair(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else (value, value)


Range = Annotated[tuple[Number, Number], BeforeValidator(_as_pair), AfterValidator(ascending)]
Length = Annotated[float, Field(gt=0)]
Small = Annotated[float, Field(ge=0, le=1)]


class Ranges(Settings):
    """Each is [low, high], or one number. What is left out keeps the model's value, or the recipe's range."""

    command_delay: Range[Seconds] | None = None
    """From a command to the motors, in seconds."""
    sensor_delay: Range[Seconds] | None = None
    """Age of the robot's own readings when the policy gets them, in seconds."""
    wheel_radius: Range[Length] | None = None
    """The true one, in metres. The driver goes on using the model's, as it does for the separation."""
    wheel_separation: Range[Length] | None = None
    motor_gain: Range[Annotated[float, Field(ge=0.1, le=4)]] | None = None
    """A wheel's steady speed over the one that it is told, beyond the dead band."""
    dead_band: Range[Small] | None = None
    """What is lost of the speed that a wheel's rim is told, in m/s."""
    motor_strength: Range[Factor] | None = None
    """Factor on the motors' torque, and so on how promptly they answer. Beside `servo_gain`, on its limit alone."""
    servo_gain: Range[Annotated[float, Field(gt=0, le=1000)]] | None = None
    """In Nm/rad."""
    servo_damping: Range[Annotated[float, Field(ge=0, le=100)]] | None = None
    """In Nm s/rad."""
    servo_friction: Range[Annotated[float, Field(ge=0, le=10)]] | None = None
    """In Nm."""
    velocity_gain: Range[Annotated[float, Field(ge=0.4, le=12)]] | None = None
    """The level acceleration that a drone asks for each m/s that it is off its velocity, in 1/s."""
    attitude_gain: Range[Annotated[float, Field(ge=1.5, le=20)]] | None = None
    """The rate at which it tilts for each radian that it is off its attitude, in 1/s."""
    max_tilt: Range[Annotated[float, Field(ge=0.05, le=1)]] | None = None
    """The most that it leans along each of x and y, in radians."""
    drag: Range[Annotated[float, Field(ge=0, le=3)]] | None = None
    """The air slows it by this share of its level velocity each second."""
    ball_rolling: Range[Small] | None = None
    """Coefficient of rolling resistance."""

    @property
    def given(self) -> dict[str, tuple[float, float]]:
        return {name: ends for name, ends in self if ends}

    @model_serializer(mode="wrap")
    def _without_what_is_left_out(self, serialise: SerializerFunctionWrapHandler) -> Any:
        return {name: ends for name, ends in serialise(self).items() if ends}


class Estimate(Settings):
    value: float
    interval: tuple[float, float]
    """Of 95%."""
    assumes: tuple[str, ...] = ()
    """The undetermined values that it has absorbed: it is right only if they are the model's."""


class Dynamics(Settings):
    """Only `ranges` has an effect. The rest is the record of the fit."""

    format_version: Literal[1] = 1
    robot: str
    ranges: Ranges
    estimates: dict[str, Estimate] = Field(default_factory=dict)
    undetermined: dict[str, str] = Field(default_factory=dict)
    """Why the logs did not give each of these."""

    def misfit(self, robot: Robot) -> str | None:
        """What in it does not suit that robot."""
        if robot.model is None:
            return f"robot: {self.robot} is a planar body, with no wheels, legs or rotors to describe"
        given, drive = self.ranges.given, robot.drive
        for kind, part in PARTS.items():
            for name in sorted(given.keys() & {*CHASSIS[kind].fitted} - {*chassis_of(robot).fitted}):
                return f"ranges.{name}: {self.robot} has no {part}; leave it out"
        for name in sorted(given.keys() & {"wheel_radius", "wheel_separation"}):
            own, (low, high) = getattr(drive, name), given[name]
            if not own / MOST_RESIZED <= low <= high <= own * MOST_RESIZED:
                return (
                    f"ranges.{name}: should be from {own / MOST_RESIZED:g} to {own * MOST_RESIZED:g} metres, "
                    f"as the model's is {own:g}"
                )
        return None

    @model_validator(mode="after")
    def _suits_a_shipped_robot(self) -> "Dynamics":
        """A lab's own robot is only known in a recipe, which asks then."""
        if self.robot in shipped_robots() and (misfit := self.misfit(load_robot(RobotChoice(name=self.robot)))):
            raise ValueError(misfit)
        return self


def read_dynamics(path: Path) -> Dynamics:
    return read_settings(Dynamics, path)
