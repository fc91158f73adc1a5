"""The specs by which replay knows robots. A log names a robot's model, and no file is opened on its word."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

from rondo_assets import ROBOTS
from rondo_core.robot.spec import Robot, robot_of
from rondo_core.yaml_file import YamlFile

Specs = dict[str, Robot]
"""By the robot's name."""


def read_specs(paths: Sequence[Path] = ()) -> Specs:
    """The shipped ones and the user's, which come first where names are the same."""
    return {robot.name: robot for robot in (*_shipped(), *(robot_of(YamlFile.read(path)) for path in paths))}


@cache
def _shipped() -> list[Robot]:
    return [robot_of(YamlFile.read(path)) for path in ROBOTS.glob("*.yaml")]
