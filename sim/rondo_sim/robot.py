"""A robot is an MJCF and a small spec."""

from pathlib import Path
from typing import Literal

from pydantic import PositiveFloat, PositiveInt

from rondo_assets import ROBOTS
from rondo_core.camera import Camera
from rondo_core.errors import RondoError
from rondo_core.settings import Settings, read_yaml, suggest, validate
from rondo_sim.drive import DifferentialDrive


class RobotChoice(Settings):
    name: str = "turtlebot3"
    """A shipped robot."""
    mjcf: str | None = None
    """Another model of the same robot, matched by joint name."""


class Robot(Settings):
    format_version: Literal[1] = 1
    name: str
    description: str = ""
    mjcf: Path
    radius: PositiveFloat
    """Of the circle that it turns within, in metres."""
    control_rate: PositiveFloat
    """In Hz."""
    substeps: PositiveInt
    """Physics steps in a control step."""
    drive: DifferentialDrive
    camera: Camera | None = None

    @property
    def timestep(self) -> float:
        return 1 / (self.control_rate * self.substeps)


def shipped_robots() -> list[str]:
    return sorted(path.stem for path in ROBOTS.glob("*.yaml"))


def load_robot(choice: RobotChoice) -> Robot:
    if choice.name not in shipped_robots():
        raise RondoError(f"robot.name: no robot '{choice.name}'; {suggest(choice.name, shipped_robots())}")
    path = ROBOTS / f"{choice.name}.yaml"
    values = read_yaml(path)
    return validate(Robot, {**values, "mjcf": choice.mjcf or ROBOTS / values["mjcf"]}, path)
