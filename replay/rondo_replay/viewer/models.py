"""A robot's shape: the visible parts of its model, as a tree of links that its logged joints turn."""

from typing import Any

import mujoco
import numpy as np
import rerun as rr
from scipy.spatial.transform import Rotation

from rondo_core.log.format import Entrant
from rondo_replay.drawing.looks import Looks
from rondo_replay.match.match import Match
from rondo_replay.match.track import joint_angles
from rondo_replay.viewer.ground import SOLID
from rondo_replay.viewer.stream import Stream, child

BASE = 1
"""The body under MuJoCo's world."""


def add_model(stream: Stream, entity: str, match: Match, robot: Entrant) -> None:
    """Under the `entity` that has its pose."""
    looks, joints, links = Looks(match, robot), match.joints[robot.name], {0: entity}
    model, times = looks.model, joints.rows[:, 0]
    for body in range(BASE, model.nbody):
        links[body] = link = child(links[model.body_parentid[body]], model.body(body).name or f"body{body}")
        _add_parts(stream, link, looks, body)
        place, fixed = model.body_pos[body], Rotation.from_quat(model.body_quat[body, None], scalar_first=True)
        if body == BASE:
            if not (
                robot.joints or match.stance_height(robot)
            ):  # Its logged pose is on the floor, and the model tells the height.
                stream.move(np.zeros(1), link, np.array([[0, 0, place[2]]]), fixed)
            continue
        if not model.body_jntnum[body]:
            stream.move(np.zeros(1), link, place[None], fixed)
            continue
        joint = model.joint(model.body_jntadr[body])
        angles = joint_angles(joints, joint.name, times)
        logged = np.isfinite(angles).any()
        angles = angles if logged else looks.rest.data.qpos[joint.qposadr]
        turns = fixed * Rotation.from_rotvec(np.outer(angles, joint.axis))
        stream.move(
            times if logged else np.zeros(1), link, place + fixed.apply(joint.pos) - turns.apply(joint.pos), turns
        )


def _add_parts(stream: Stream, link: str, looks: Looks, body: int) -> None:
    model, kinds, paint = looks.model, mujoco.mjtGeom, looks.colours.astype(np.uint8)
    own, turns, size = model.geom_bodyid == body, np.roll(model.geom_quat, -1, 1), model.geom_size
    boxes, rods = (
        own & looks.of_kind(kinds.mjGEOM_BOX),
        own & looks.of_kind(kinds.mjGEOM_CYLINDER, kinds.mjGEOM_CAPSULE),
    )

    def placed(geoms: np.ndarray) -> dict[str, Any]:
        return {"centers": model.geom_pos[geoms], "quaternions": turns[geoms], "colors": paint[geoms]}

    stream.always(
        link,
        rr.Boxes3D(half_sizes=size[boxes], fill_mode=SOLID, **placed(boxes)),
        rr.Cylinders3D(lengths=2 * size[rods, 1], radii=size[rods, 0], fill_mode=SOLID, **placed(rods)),
    )
    if (balls := own & looks.of_kind(kinds.mjGEOM_SPHERE, kinds.mjGEOM_ELLIPSOID)).any():
        stream.always(link, rr.Ellipsoids3D(half_sizes=model.geom_aabb[balls, 3:], fill_mode=SOLID, **placed(balls)))
    for geom in np.flatnonzero(own & looks.of_kind(kinds.mjGEOM_MESH)):
        mesh = model.mesh(model.geom_dataid[geom])
        points = Rotation.from_quat(turns[geom]).apply(model.mesh_vert[mesh.vertadr[0] :][: mesh.vertnum[0]])
        faces = model.mesh_face[mesh.faceadr[0] :][: mesh.facenum[0]]
        shape = rr.Mesh3D(
            vertex_positions=points + model.geom_pos[geom], triangle_indices=faces, albedo_factor=paint[geom]
        )
        stream.always(child(link, f"mesh{geom}"), shape)
