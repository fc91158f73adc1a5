"""A robot is an MJCF or a URDF, and a small spec."""

from functools import cache
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import Field, PlainValidator, PositiveFloat, model_validator

from rondo_assets import ROBOTS
from rondo_core.camera import Camera
from rondo_core.code_names import CodeName
from rondo_core.errors import RondoError
from rondo_core.flight import Flight
from rondo_core.policy_file import TURTLEBOT_WHEELS, Limits
from rondo_core.settings import Settings, check_version, suggest, validate
from rondo_core.yaml_file import YamlFile
from rondo_sim.robots.differential import DifferentialDrive
from rondo_sim.robots.holonomic import Holonomic
from rondo_sim.robots.legs import Legs
from rondo_sim.robots.model_file import read_model
from rondo_sim.robots.omni import Omni

Drive = DifferentialDrive | Legs | Holonomic
DRIVES: dict[str, type[Drive]] = {"differential": DifferentialDrive, "omni": Omni, "legs": Legs, "holonomic": Holonomic}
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


def _by_kind(values: Any) -> Drive:
    kind = str(values.get("kind")) if isinstance(values, dict) else None
    if kind not in DRIVES:
        raise ValueError(f"needs a `kind`; {suggest(str(kind), DRIVES)}")
    return DRIVES[kind].model_validate(values)


class Robot(Settings):
    format_version: Literal[1] = 1
    name: str = Field(pattern=r"^[\w.-]{1,64}$")
    description: str = ""
    model: Path | None = None
    spec: Path | None = None
    """The file that this was read from."""
    planar: bool = False
    """It is simulated as a planar body, which needs no model."""
    solid: bool = True
    """Whether, as a planar body, it meets other robots."""
    radius: PositiveFloat
    """Of the circle that it turns within, in metres."""
    control_rate: float = Field(10.0, ge=0.1, le=1000)
    """In Hz."""
    substeps: int = Field(5, ge=1, le=1000)
    """Physics steps in a control step."""
    drive: Annotated[Drive, PlainValidator(_by_kind)]
    camera: Camera | None = None

    @property
    def legs(self) -> Legs | None:
        return self.drive if isinstance(self.drive, Legs) else None

    @property
    def holonomic(self) -> bool:
        return isinstance(self.drive, Holonomic)

    @property
    def omni(self) -> bool:
        return isinstance(self.drive, Omni)

    @property
    def flight(self) -> Flight | None:
        return self.drive.flight if isinstance(self.drive, Holonomic) else None

    @property
    def embodiment(self) -> str:
        """How it is simulated: a name in `EMBODIMENTS`."""
        kinds = {"planar": self.planar, "legged": self.legs, "flying": self.flight, "omni": self.omni}
        return next((name for name, applies in kinds.items() if applies), "wheeled")

    @property
    def mover(self) -> DifferentialDrive | Holonomic:
        """The drive of a robot that is known to have no legs."""
        assert not isinstance(self.drive, Legs)
        return self.drive

    @property
    def timestep(self) -> float:
        return 1 / (self.control_rate * self.substeps)

    @model_validator(mode="after")
    def _has_a_body(self) -> "Robot":
        if not self.model and (not self.planar or self.legs or self.flight):
            raise ValueError("model: is missing; name the robot's MJCF or URDF")
        if not (self.planar or self.flight or self.drive.names):
            raise ValueError(
                "drive.kind: holonomic is for a drone, with `flight`, or a planar body; for wheels use omni"
            )
        if not self.planar and len({*self.drive.names} - {""}) < len(self.drive.names):
            raise ValueError("drive: each wheel or joint needs the name of a joint of its own")
        return self

    def faster(self, factor: float) -> "Robot":
        return self.model_copy(update={"drive": self.drive.faster(factor)})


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
    check_version(file.values, 1, path)
    values = dict(file.values)
    if not isinstance(defaults := values.pop("defaults", None) or {}, dict):
        raise file.error(("defaults",), "should be a section of a recipe's keys")
    robot = validate(Robot, values, file)
    model = robot.model and path.parent / robot.model.expanduser()
    robot = robot.model_copy(update={"model": model, "spec": path, "drive": _with_known_driver(robot.drive)})
    if (legs := robot.legs) and model:
        compiled = read_model(model).compile()
        joints = [compiled.joint(index).name for index in range(compiled.njnt)]
        for name in (name for name in legs.names if name not in joints):
            raise file.error(("drive", "joints"), f"{model.name} has no joint '{name}'; {suggest(name, joints)}")
        files = {
            key: str(path.parent / name)
            for key in ("walker", "riser")
            if (name := getattr(legs, key)).endswith(".onnx")
        }
        robot = robot.model_copy(update={"drive": legs.ranged(compiled).model_copy(update=files)})
    return robot, defaults


def _with_known_driver(drive: Drive) -> Drive:
    """A lab's spec that has copied a TurtleBot's drive, and says nothing of a `driver`, has that TurtleBot's."""
    if not isinstance(drive, DifferentialDrive) or "driver" in drive.model_fields_set:
        return drive
    for name in TURTLEBOT_WHEELS:
        shipped = _specified(name)[0].drive
        if shipped.model_copy(update={"driver": None}).model_dump() == drive.model_dump():
            return shipped
    return drive
