"""From the name of a robot, shipped or a lab's own, to its spec."""

from functools import cache
from pathlib import Path
from typing import Any

from pydantic import Field

from rondo_assets import ROBOTS
from rondo_core.code_names import CodeName
from rondo_core.errors import RondoError
from rondo_core.policy_file import TURTLEBOT_WHEELS, Limits
from rondo_core.robot.spec import Drive, Robot, robot_of
from rondo_core.settings import Settings, suggest
from rondo_core.yaml_file import YamlFile
from rondo_sim.robots.models.drivable import chassis_of

PLANAR_SUBSTEPS = 2


class RobotChoice(Settings):
    name: str = "turtlebot3"
    """A shipped robot, or the spec of your own."""
    mjcf: str | None = None
    """Another model of the same robot, matched by joint name."""
    substeps: int | None = Field(None, ge=1, le=1000)
    """Physics steps in a control step, in place of the robot's own number."""
    planar: bool = False
    """Whether robots on wheels are simulated as planar bodies, which cost about a tenth as much."""
    embodiment: CodeName | None = Field(None, exclude_if=lambda code: not code)
    """A lab's own `Embodiment`, in place of that of the robot's kind."""


class Bodies(Settings):
    """For teams that are not all `robot`: a robot for each shirt. The last also names all further ones."""

    blue: tuple[str, ...] = Field((), max_length=64)
    red: tuple[str, ...] = Field((), max_length=64)


def shipped_robots() -> list[str]:
    return sorted(path.stem for path in ROBOTS.glob("*.yaml"))


def names_a_spec(name: str) -> bool:
    return name.lower().endswith((".yaml", ".yml"))


def is_robot(name: str) -> bool:
    return name in shipped_robots() or names_a_spec(name)


def load_robot(choice: RobotChoice) -> Robot:
    robot, _ = _specified(choice.name)
    if choice.planar and not robot.planar:
        robot = robot.model_copy(update={"planar": True, "substeps": PLANAR_SUBSTEPS})
    model = Path(choice.mjcf) if choice.mjcf else robot.model
    return robot.model_copy(update={"model": model, "substeps": choice.substeps or robot.substeps})


def real_limits(robot: Robot) -> Limits:
    """The limits of a robot that may have been sped up, with the wheels that its spec gives it."""
    real = load_robot(RobotChoice(name=str(robot.spec)))
    return robot.drive.limits.with_wheels(real.drive.limits.wheels)


def recipe_defaults(choice: RobotChoice) -> dict[str, Any]:
    """The spec's `defaults`: values of a recipe that suit this robot better than the usual ones."""
    return _specified(choice.name)[1]


def _specified(name: str) -> tuple[Robot, dict[str, Any]]:
    if name in shipped_robots():
        return _read(ROBOTS / f"{name}.yaml", 0)
    if not names_a_spec(name):
        hint = "A robot of your own is named by its spec, a YAML file; see docs/robots.md"
        raise RondoError(f"robot.name: no robot '{name}'; {suggest(name, shipped_robots())} {hint}")
    # A stored recipe has the path on the machine that trained it.
    if not (path := next(filter(Path.is_file, (Path(name).expanduser(), Path(Path(name).name))), None)):
        raise RondoError(
            f"robot.name: there is no spec {name}; if it has moved, run this in the folder that has it now"
        )
    return _read(path.resolve(), path.stat().st_mtime_ns)


@cache
def _read(path: Path, modified: int) -> tuple[Robot, dict[str, Any]]:
    """`modified` only tells the cache of an edit."""
    file = YamlFile.read(path)
    robot = robot_of(file)
    robot = robot.model_copy(update={"drive": _with_known_driver(robot.drive)})
    return chassis_of(robot).loaded(file), file.values.get("defaults") or {}


def _with_known_driver(drive: Drive) -> Drive:
    """A lab's spec that has copied a TurtleBot's drive, and says nothing of a `driver`, has that TurtleBot's."""
    if "driver" in drive.model_fields_set:
        return drive
    for name in TURTLEBOT_WHEELS:
        shipped = _specified(name)[0].drive
        if shipped.model_copy(update={"driver": None}).model_dump() == drive.model_dump():
            return shipped
    return drive
