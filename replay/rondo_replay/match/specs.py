"""The specs by which replay knows robots. A log names a robot's model, and no file is opened on its word."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

from rondo_assets import ROBOTS
from rondo_core.errors import RondoError
from rondo_core.log.format import Entrant
from rondo_core.robot.spec import Robot, robot_of
from rondo_core.yaml_file import YamlFile

Specs = dict[str, Robot]
"""By the robot's name."""


def read_specs(paths: Sequence[Path] = ()) -> Specs:
    """The shipped ones and the user's, which come first where names are the same."""
    return {robot.name: robot for robot in (*_shipped(), *(robot_of(YamlFile.read(path)) for path in paths))}


def check_specs(specs: Specs, robots: Sequence[Entrant]) -> list[str]:
    """Refuse a spec of the user's that is not of these robots. Returns a warning for each humanoid that lacks one."""
    models = {robot.model: robot for robot in robots}
    for name, spec in specs.items():
        if spec in _shipped():
            continue
        if name not in models:
            raise RondoError(f"{spec.spec} is of the robot '{name}', and the match has {', '.join(map(repr, models))}")
        if not set(models[name].joints) <= set(spec.drive.stance):
            raise RondoError(f"{spec.spec} has other joints than the match's '{name}' logged")
    unknown = [name for name, robot in models.items() if robot.joints and name not in specs]
    return [f"{name!r} has no known shape or falls; name its spec with --spec" for name in unknown]


@cache
def _shipped() -> list[Robot]:
    return [robot_of(YamlFile.read(path)) for path in ROBOTS.glob("*.yaml")]
