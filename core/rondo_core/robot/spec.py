"""A robot is an MJCF or a URDF, and a small spec."""

from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import Field, PlainValidator, PositiveFloat, model_validator

from rondo_core.camera import Camera
from rondo_core.errors import RondoError
from rondo_core.flight import Flight
from rondo_core.lidar import Lidar, off_the_robot
from rondo_core.robot.differential import DifferentialDrive
from rondo_core.robot.holonomic import Holonomic
from rondo_core.robot.legs import Legs
from rondo_core.robot.omni import Omni
from rondo_core.robot.unicycle import CarLike, Unicycle
from rondo_core.settings import Settings, check_version, suggest, validate
from rondo_core.yaml_file import YamlFile

Drive = Unicycle | Legs | Holonomic
DRIVES: dict[str, type[Drive]] = {
    "differential": DifferentialDrive,
    "omni": Omni,
    "legs": Legs,
    "holonomic": Holonomic,
    "unicycle": Unicycle,
    "car": CarLike,
}


def _by_kind(values: Any) -> Drive:
    kind = str(values.get("kind")) if isinstance(values, dict) else None
    if kind not in DRIVES:
        raise ValueError(f"needs a known `kind`; {suggest(str(kind), DRIVES)}")
    return DRIVES[kind].model_validate(values)


class Base(Settings):
    """Where the robot's own frame, with x forwards and z up, lies in that of its model's first link."""

    position: tuple[float, float, float] = (0.0, 0.0, 0.0)
    rpy: tuple[float, float, float] = (0.0, 0.0, 0.0)
    """As in a URDF."""


class Robot(Settings):
    format_version: Literal[1] = 1
    name: str = Field(pattern=r"^[\w.-]{1,64}$")
    description: str = ""
    model: Path | None = None
    base: Base | None = None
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
    lidar: Lidar | None = None

    @property
    def legs(self) -> Legs | None:
        return self.drive if isinstance(self.drive, Legs) else None

    @property
    def holonomic(self) -> bool:
        return self.drive.holonomic

    @property
    def flight(self) -> Flight | None:
        return self.drive.flight if isinstance(self.drive, Holonomic) else None

    @property
    def embodiment(self) -> str:
        """How it is simulated: a name in `EMBODIMENTS`."""
        return "planar" if self.planar else self.drive.embodiment

    @property
    def mover(self) -> Unicycle | Holonomic:
        """The drive of a robot that is known to have no legs."""
        assert not isinstance(self.drive, Legs)
        return self.drive

    @property
    def timestep(self) -> float:
        return 1 / (self.control_rate * self.substeps)

    @model_validator(mode="after")
    def _has_a_body(self) -> "Robot":
        if not self.model and not (self.planar and self.drive.can_be_planar):
            raise ValueError("model: is missing; name the robot's MJCF or URDF")
        if not self.planar and len({*self.drive.names} - {""}) < len(self.drive.names):
            raise ValueError("drive: each wheel or joint needs the name of a joint of its own")
        if self.lidar and (self.legs or self.flight):
            raise ValueError("lidar: is for a robot that stays level on the floor; leave it out")
        if self.lidar and (misfit := off_the_robot(self.lidar.position, self.radius)):
            raise ValueError(f"lidar.position {misfit}")
        for joint in (joint for joint in self.drive.held if joint.name in self.drive.names):
            raise ValueError(f"drive.held: '{joint.name}' is also driven; take it out of one or the other")
        return self

    def faster(self, factor: float) -> "Robot":
        return self.model_copy(update={"drive": self.drive.faster(factor)})


def robot_of(file: YamlFile) -> Robot:
    """The spec in a file, whose section `defaults` is for recipes. Its model is not opened."""
    if "drive" not in file.values:
        raise RondoError(f"{file.path}: drive: is missing; is this a robot's spec, and not a recipe or a profile?")
    check_version(file.values, 1, file.path)
    values = dict(file.values)
    if not isinstance(values.pop("defaults", None) or {}, dict):
        raise file.error(("defaults",), "should be a section of a recipe's keys")
    robot, path = validate(Robot, values, file), Path(file.path)
    return robot.model_copy(update={"model": robot.model and path.parent / robot.model.expanduser(), "spec": path})
