"""What is seen of a robot: its own model in its team's colours, or else a plain stand-in."""

from dataclasses import dataclass
from functools import cache

import mujoco
import numpy as np

from rondo_core.errors import RondoError
from rondo_core.log.format import Entrant
from rondo_core.robot.spec import Robot
from rondo_core.rules import RED
from rondo_replay.drawing.colours import JERSEYS
from rondo_replay.drawing.rays import box_corners
from rondo_replay.match.match import Match
from rondo_sim.robots.model_file import UNDRAWN
from rondo_sim.robots.models.drivable import at_rest, drivable
from rondo_sim.world.scene import JERSEY

BLACK_LEVEL = 34
"""Added to the darkest parts, whose faces could not be told apart otherwise."""
TRUNK_SHARE = 0.4
"""A stand-in for a robot with legs is a box of this share of its radius each way, about its trunk's origin."""


@dataclass(frozen=True)
class RobotModel:
    """One robot alone, at rest."""

    spec: mujoco.MjSpec
    model: mujoco.MjModel
    data: mujoco.MjData


class Looks:
    """Arrays are `[geom, ...]`."""

    def __init__(self, match: Match, robot: Entrant) -> None:
        spec = match.specs.get(robot.model)
        own = _load(spec) if spec and spec.model else None
        self.rest = own if isinstance(own, RobotModel) else _stand_in(robot.radius, bool(robot.joints), robot.holonomic)
        self.model = model = self.rest.model
        rgba = geom_colours(model)
        self.shown = (model.geom_group < UNDRAWN) & (rgba[:, 3] > 0)
        if not self.shown.any():  # It has only the shapes that it collides as.
            self.shown[:] = True
        self.colours = BLACK_LEVEL + (255 - BLACK_LEVEL) * rgba[:, :3]
        if (jersey := mujoco.mj_name2id(model, mujoco.mjtObj.mjOBJ_GEOM, JERSEY)) >= 0:
            self.colours[jersey] = JERSEYS[robot.team]
        elif match.team(RED):
            self.colours[self._bulkiest()] = JERSEYS[robot.team]
        corners = box_corners(model, self.rest.data, np.flatnonzero(self.shown)).reshape(-1, 3)
        self.height, self.length = float(np.ptp(corners[:, 2])), float(np.ptp(corners[:, :2], axis=0).max())
        """At rest, in metres."""
        self.above = float(corners[:, 2].max() - self.rest.data.qpos[2])
        """Its top, over its origin."""

    def of_kind(self, *kinds: mujoco.mjtGeom) -> np.ndarray:
        """The mask of those that are shown."""
        return self.shown & np.isin(self.model.geom_type, [int(kind) for kind in kinds])

    def _bulkiest(self) -> np.ndarray:
        """The mask of its largest part, and of any that is nearly as large, such as the other half of a shell."""
        volumes = self.model.geom_aabb[:, 3:].prod(1) * self.shown
        return volumes >= 0.5 * volumes.max()


def geom_colours(model: mujoco.MjModel) -> np.ndarray:
    """RGBA from 0 to 1, `[geom, 4]`: its material's, times the mean of any texture; or else its own."""
    materials = model.mat_rgba.copy()
    for material, texture in enumerate(model.mat_texid[:, mujoco.mjtTextureRole.mjTEXROLE_RGB]):
        if texture >= 0:
            materials[material, :3] *= model.tex(texture).data.mean((0, 1))[:3] / 255
    rgba, has_material = model.geom_rgba.copy(), model.geom_matid >= 0
    rgba[has_material] = materials[model.geom_matid[has_material]]
    return rgba


def missing_models(match: Match) -> list[str]:
    """A warning for each kind of robot that has a stand-in, though it should have a model."""
    warnings = []
    for name in dict.fromkeys(robot.model for robot in match.info.robots):
        if not (spec := match.specs.get(name)):
            warnings.append(f"{name or 'the robot'!r} is drawn as a plain stand-in; name its spec with --spec")
        elif spec.model and isinstance(fault := _load(spec), str):
            warnings.append(f"{name!r} is drawn as a plain stand-in: {fault}")
    return warnings


@cache
def _load(robot: Robot) -> RobotModel | str:
    """Or why it cannot be."""
    try:
        spec = drivable(robot)
        return RobotModel(spec, *at_rest(spec, robot))
    except RondoError as error:
        return str(error)


@cache
def _stand_in(radius: float, legged: bool, holonomic: bool) -> RobotModel:
    """A puck, or for a robot with legs its trunk. One that has a front has a white nose."""
    spec, kinds = mujoco.MjSpec(), mujoco.mjtGeom
    half = radius * (TRUNK_SHARE if legged else 0.4)
    body = spec.worldbody.add_body(name="body")
    body.add_freejoint()
    if legged:
        body.add_geom(name=JERSEY, type=kinds.mjGEOM_BOX, size=[half] * 3)
    else:
        body.add_geom(name=JERSEY, type=kinds.mjGEOM_CYLINDER, size=[radius, half, 0], pos=[0, 0, half])
    if not holonomic:
        place = [half, 0, 0.4 * half] if legged else [0.65 * radius, 0, 2 * half]
        body.add_geom(type=kinds.mjGEOM_SPHERE, size=[radius / 4, 0, 0], pos=place, rgba=[1, 1, 1, 1])
    data = mujoco.MjData(model := spec.compile())
    mujoco.mj_kinematics(model, data)
    return RobotModel(spec, model, data)
