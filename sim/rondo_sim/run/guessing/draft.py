"""What is known of a robot while its spec is being guessed."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import mujoco
import numpy as np
from ruamel.yaml.nodes import MappingNode
from scipy.spatial.transform import Rotation

from rondo_core.errors import RondoError
from rondo_core.robot.spec import Base, Robot, robot_of
from rondo_core.yaml_file import YamlFile
from rondo_sim.common.footprint import LEVEL
from rondo_sim.robots.model_file import ModelFile
from rondo_sim.robots.models.drivable import chassis_of
from rondo_sim.robots.models.editing import forget_contacts, fuse_fixed_links, hold_still, move_base, set_free
from rondo_sim.robots.models.limbs import solids
from rondo_sim.robots.models.shapes import surface

GRAVITY = 9.81
Values = dict[str, Any]


@dataclass
class Draft:
    path: Path
    name: str
    file: ModelFile
    held: dict[str, float] = field(default_factory=dict)
    """The joints that are fixed, with their angles."""
    turn: Rotation = field(default_factory=Rotation.identity)
    origin: np.ndarray = field(default_factory=lambda: np.zeros(3))
    """Of the robot's own frame, in its first link's."""
    guesses: list[str] = field(default_factory=list)
    """What its user should know, or check against the real robot."""

    @property
    def base(self) -> Base | None:
        base = Base(position=rounded(self.origin, 4), rpy=rounded(self.turn.as_euler("xyz", suppress_warnings=True), 5))
        return base if base != Base() else None

    def move_origin(self, offset: np.ndarray) -> None:
        """By an offset in the robot's own frame."""
        self.origin = self.origin + self.turn.apply(offset)

    def require_solids(self) -> None:
        if self.file.lost_solids:
            raise RondoError(f"it needs the mesh {self.file.lost_solids[0]}, since a link collides as it")

    def bare(self) -> mujoco.MjSpec:
        """Free, upright at the origin, and with no fixed links."""
        spec = self.file.spec.copy()
        for key in spec.keys:
            spec.delete(key)
        hold_still(spec, {spec.joint(name): angle for name, angle in self.held.items()})
        forget_contacts(spec)
        set_free(spec)
        fuse_fixed_links(spec)
        if base := self.base:
            move_base(spec, base)
        return spec

    def values(self, drive: Values, **others: Any) -> Values:
        """A whole spec."""
        held = [{"name": name, "angle": rounded(angle)} for name, angle in self.held.items()]
        base = {"base": self.base.model_dump(mode="json", exclude_defaults=True)} if self.base else {}
        head = {"format_version": 1, "name": self.name, "model": str(self.path.absolute())}
        return head | base | others | {"drive": drive | ({"held": held} if held else {})}

    def robot(self, values: Values) -> Robot:
        file = YamlFile(self.path, values, MappingNode("", []))
        return chassis_of(robot_of(file)).loaded(file)


def upright(spec: mujoco.MjSpec) -> mujoco.MjData:
    data = mujoco.MjData(spec.compile())
    data.qpos[:7] = 0, 0, 0, 1, 0, 0, 0
    mujoco.mj_kinematics(data.model, data)
    return data


def hinges(model: mujoco.MjModel) -> list[int]:
    """Those that a spec can name."""
    turning = np.flatnonzero(model.jnt_type == mujoco.mjtJoint.mjJNT_HINGE).tolist()
    return [joint for joint in turning if model.joint(joint).name]


def chain(model: mujoco.MjModel, body: int) -> list[int]:
    """The joints from the trunk to a link."""
    own = range(model.body_jntadr[body], model.body_jntadr[body] + model.body_jntnum[body])
    return [*chain(model, model.body_parentid[body]), *own] if body > 1 else []


def reach(data: mujoco.MjData) -> float:
    """Of the circle about its origin that holds all its solids, rounded up."""
    model = data.model
    geoms = solids(model, np.arange(model.nbody) > 0)
    points = np.vstack([surface(model, data, geom) for geom in (geoms if len(geoms) else range(model.ngeom))])
    return float(np.ceil(200 * ((points - data.xpos[1]) @ LEVEL.T).max()) / 200)


def rounded(values: Any, places: int = 3) -> Any:
    """As plain floats, with no negative zero."""
    return (np.round(values, places) + 0.0).tolist()


def figure(value: float) -> float:
    """To three significant digits."""
    return float(f"{value:.3g}")


def listed(names: list[str], most: int = 6) -> str:
    return ", ".join(names[:most]) + f" and {len(names) - most} more" * (len(names) > most)
