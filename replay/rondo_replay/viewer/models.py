"""A robot's shape: the visible solids of its shipped MJCF, as a tree of links that its logged joints turn."""

from functools import cache
from typing import Any

import mujoco
import numpy as np
import rerun as rr
from scipy.spatial.transform import Rotation

from rondo_assets import ROBOTS
from rondo_core.log.format import Entrant
from rondo_core.log.match_log import JointStates
from rondo_replay.drawing import colours
from rondo_replay.match.humanoid import shipped_humanoid, shipped_spec
from rondo_replay.perception.optics import joint_angles
from rondo_replay.video.broadcast.posed_model import BLACK_LEVEL, JERSEY, VISUAL_GROUP
from rondo_replay.viewer.ground import SOLID
from rondo_replay.viewer.stream import Stream, child

BASE = 1
"""The body under MuJoCo's world."""


def add_model(stream: Stream, entity: str, robot: Entrant, joints: JointStates) -> None:
    """Under the `entity` that has its pose. A robot that has no MJCF is a disc with a nose."""
    if (model := _compiled(robot.model)) is None:
        _add_disc(stream, child(entity, "body"), robot)
        return
    humanoid, times = shipped_humanoid(robot.model), joints.rows[:, 0]
    links = {0: entity}
    for body in range(BASE, model.nbody):
        links[body] = link = child(links[model.body_parentid[body]], model.body(body).name)
        stream.always(link, *_solids(model, body, colours.JERSEYS[robot.team]))
        if body == BASE:
            continue
        joint = model.joint(model.body_jntadr[body])
        angles = joint_angles(joints, joint.name, times)
        logged = np.isfinite(angles).any()
        angles = angles if logged else np.array([humanoid.stance[joint.name] if humanoid else 0.0])
        fixed = Rotation.from_quat(model.body_quat[body], scalar_first=True)
        turns = fixed * Rotation.from_rotvec(np.outer(angles, joint.axis))
        places = model.body_pos[body] + fixed.apply(joint.pos) - turns.apply(joint.pos)
        stream.move(times if logged else np.zeros(1), link, places, turns)


@cache
def _compiled(model: str) -> mujoco.MjModel | None:
    mjcf = shipped_spec(model).get("model")
    return mujoco.MjModel.from_xml_path(str(ROBOTS / mjcf)) if mjcf else None


def _solids(model: mujoco.MjModel, body: int, jersey: colours.Colour) -> list[rr.AsComponents]:
    paint = (BLACK_LEVEL + (255 - BLACK_LEVEL) * model.geom_rgba[:, :3]).astype(np.uint8)
    paint[model.geom(JERSEY).id] = jersey
    own, turns = (model.geom_bodyid == body) & (model.geom_group == VISUAL_GROUP), np.roll(model.geom_quat, -1, 1)
    boxes = own & (model.geom_type == int(mujoco.mjtGeom.mjGEOM_BOX))
    rods, size = own & ~boxes, model.geom_size

    def looks(geoms: np.ndarray) -> dict[str, Any]:
        return {"centers": model.geom_pos[geoms], "quaternions": turns[geoms], "colors": paint[geoms]}

    return [
        rr.Boxes3D(half_sizes=size[boxes], fill_mode=SOLID, **looks(boxes)),
        rr.Cylinders3D(lengths=2 * size[rods, 1], radii=size[rods, 0], fill_mode=SOLID, **looks(rods)),
    ]


def _add_disc(stream: Stream, entity: str, robot: Entrant) -> None:
    size, colour = robot.radius, colours.JERSEYS[robot.team]
    disc = rr.Cylinders3D(lengths=[size], radii=[size], centers=[0, 0, size / 2], colors=colour, fill_mode=SOLID)
    nose = rr.Arrows3D(vectors=[1.5 * size, 0, 0], origins=[0, 0, size], radii=size / 8, colors=colours.WHITE)
    stream.always(entity, disc, *([] if robot.holonomic else [nose]))
