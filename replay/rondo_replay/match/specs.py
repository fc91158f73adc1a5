"""The specs by which replay knows robots: those that the user names, those that the log does, and the shipped."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path, PureWindowsPath

from rondo_assets import ROBOTS
from rondo_core.errors import RondoError
from rondo_core.log.format import Entrant, MatchInfo
from rondo_core.robot.spec import Robot, robot_of
from rondo_core.yaml_file import YamlFile

Specs = dict[str, Robot]
"""By the robot's name."""


def read_specs(paths: Sequence[Path] = ()) -> Specs:
    """The shipped ones and the user's, which come first where names are the same."""
    return {robot.name: robot for robot in (*_shipped(), *(robot_of(YamlFile.read(path)) for path in paths))}


def logged_specs(info: MatchInfo, folder: Path, known: Specs) -> tuple[Specs, list[str]]:
    """Those of a lab's robots that the user has not named, and a warning for each that cannot be used.

    One is looked for where the logged recipe has it, and under its file's name in the log's `folder` and in this one.
    """
    named = {name for name, spec in known.items() if spec not in _shipped()}
    wanted, names = {robot.model for robot in info.robots} - named, _spec_names(info)
    found, warnings = {}, []
    for name in names if wanted else ():
        try:
            if (spec := _read_logged(name, folder)).name in wanted:
                check_specs({spec.name: spec}, info.robots)
                found[spec.name] = spec
        except RondoError as error:
            warnings.append(f"{error}; name the robot's spec with --spec")
    return found, warnings if len(named) + len(found) < len(names) else []


def _spec_names(info: MatchInfo) -> list[str]:
    robot, bodies = (each if isinstance(each, dict) else {} for each in map(info.recipe.get, ("robot", "bodies")))
    names = [robot.get("name"), *(name for team in bodies.values() if isinstance(team, list) for name in team)]
    return sorted({name for name in names if isinstance(name, str) and name.lower().endswith((".yaml", ".yml"))})


def _read_logged(name: str, folder: Path) -> Robot:
    base = PureWindowsPath(name).name  # It splits at either kind of slash.
    if not (path := next(filter(_is_file, (Path(name), folder / base, Path(base))), None)):
        raise RondoError(f"the log's spec {name} is not there, nor beside the log or in this folder")
    return robot_of(YamlFile.read(path))


def _is_file(path: Path) -> bool:
    try:
        return path.is_file()
    except OSError:  # Such as another user's folder.
        return False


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
