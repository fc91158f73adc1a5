"""A robot is an MJCF and a small spec."""

from functools import cache
from pathlib import Path
from typing import Any, Literal

import mujoco
from pydantic import Field, PositiveFloat, PositiveInt

from rondo_assets import ROBOTS
from rondo_core.camera import Camera
from rondo_core.errors import RondoError
from rondo_core.flight import Flight
from rondo_core.settings import Settings, read_yaml, suggest, validate
from rondo_sim.drive import DifferentialDrive
from rondo_sim.holonomic import Holonomic
from rondo_sim.legs.spec import Legs

Drive = DifferentialDrive | Legs | Holonomic
PLANAR_SUBSTEPS = 2


class RobotChoice(Settings):
    name: str = "turtlebot3"
    """A shipped robot."""
    mjcf: str | None = None
    """Another model of the same robot, matched by joint name."""
    substeps: int | None = Field(None, ge=1, le=1000)
    """Physics steps in a control step, in place of the robot's own number."""
    planar: bool = False
    """Whether robots on wheels are simulated as planar bodies, which cost about a tenth as much."""


class Bodies(Settings):
    """For teams that are not all `robot`: a shipped robot for each shirt. The last also names all further ones."""

    blue: tuple[str, ...] = Field((), max_length=64)
    red: tuple[str, ...] = Field((), max_length=64)


class Robot(Settings):
    format_version: Literal[1] = 1
    name: str
    description: str = ""
    mjcf: Path | None = None
    planar: bool = False
    """It is simulated as a planar body, which needs no MJCF."""
    solid: bool = True
    """Whether, as a planar body, it meets other robots."""
    radius: PositiveFloat
    """Of the circle that it turns within, in metres."""
    control_rate: PositiveFloat
    """In Hz."""
    substeps: PositiveInt
    """Physics steps in a control step."""
    drive: Drive
    camera: Camera | None = None

    @property
    def legs(self) -> Legs | None:
        return self.drive if isinstance(self.drive, Legs) else None

    @property
    def holonomic(self) -> bool:
        return isinstance(self.drive, Holonomic)

    @property
    def flight(self) -> Flight | None:
        return self.drive.flight if isinstance(self.drive, Holonomic) else None

    @property
    def mover(self) -> DifferentialDrive | Holonomic:
        """The drive of a robot that is known to have no legs."""
        assert not isinstance(self.drive, Legs)
        return self.drive

    @property
    def timestep(self) -> float:
        return 1 / (self.control_rate * self.substeps)

    def faster(self, factor: float) -> "Robot":
        return self.model_copy(update={"drive": self.drive.faster(factor)})


def shipped_robots() -> list[str]:
    return sorted(path.stem for path in ROBOTS.glob("*.yaml"))


def load_robot(choice: RobotChoice) -> Robot:
    robot, _ = _shipped(choice.name)
    if choice.planar and not robot.planar:
        robot = robot.model_copy(update={"planar": True, "substeps": PLANAR_SUBSTEPS})
    mjcf = Path(choice.mjcf) if choice.mjcf else robot.mjcf
    return robot.model_copy(update={"mjcf": mjcf, "substeps": choice.substeps or robot.substeps})


def recipe_defaults(choice: RobotChoice) -> dict[str, Any]:
    """The spec's `defaults`: values of a recipe that suit this robot better than the usual ones."""
    return _shipped(choice.name)[1]


@cache
def _shipped(name: str) -> tuple[Robot, dict[str, Any]]:
    if name not in shipped_robots():
        raise RondoError(f"robot.name: no robot '{name}'; {suggest(name, shipped_robots())}")
    path = ROBOTS / f"{name}.yaml"
    values = read_yaml(path)
    defaults = values.pop("defaults", {})
    robot = validate(Robot, values | ({"mjcf": ROBOTS / values["mjcf"]} if "mjcf" in values else {}), path)
    if robot.legs:
        robot = robot.model_copy(update={"drive": robot.legs.ranged(mujoco.MjModel.from_xml_path(str(robot.mjcf)))})
    return robot, defaults
