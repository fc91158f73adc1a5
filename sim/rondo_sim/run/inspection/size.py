"""A spec's radius, on which the collision barrier and the starting places rely."""

from collections.abc import Iterator

import mujoco
import numpy as np

from rondo_core.robot.spec import Robot
from rondo_sim.robots.contacts import STANDING_BIT
from rondo_sim.robots.models.drivable import chassis_of
from rondo_sim.run.inspection import Finding

LEEWAY = 1.05
RAYS = 72


def size(robot: Robot, model: mujoco.MjModel, data: mujoco.MjData) -> Iterator[Finding]:
    solids = np.flatnonzero((model.geom_contype | model.geom_conaffinity) & STANDING_BIT)
    if not (chassis_of(robot).keeps_within_radius and len(solids)):
        return
    reach, geom = max((_reach(model, data, geom), geom) for geom in solids.tolist())
    if reach > LEEWAY * robot.radius:
        link = model.body(model.geom_bodyid[geom]).name
        message = f"'{link}' reaches {reach:.3f} m from the robot's origin, and the spec's radius is {robot.radius:g}"
        yield Finding("size", f"{message}; raise that", (link,))


def _reach(model: mujoco.MjModel, data: mujoco.MjData, geom: int) -> float:
    """The most that it extends in any level direction from the origin."""
    angles, kinds, half = np.linspace(0, 2 * np.pi, RAYS), mujoco.mjtGeom, model.geom_size[geom]
    ways = np.stack([np.cos(angles), np.sin(angles), 0 * angles], 1)
    own = ways @ data.geom_xmat[geom].reshape(3, 3)
    match kinds(model.geom_type[geom]):
        case kinds.mjGEOM_SPHERE | kinds.mjGEOM_CAPSULE:
            extent = half[0] + half[1] * abs(own[:, 2])
        case kinds.mjGEOM_CYLINDER:
            extent = half[0] * np.hypot(own[:, 0], own[:, 1]) + half[1] * abs(own[:, 2])
        case kinds.mjGEOM_ELLIPSOID:
            extent = np.linalg.norm(own * half, axis=1)
        case kinds.mjGEOM_MESH:
            mesh = model.mesh(model.geom_dataid[geom])
            extent = (model.mesh_vert[mesh.vertadr[0] :][: mesh.vertnum[0]] @ own.T).max(0)
        case _:
            extent = abs(own) @ half
    return float((extent + ways @ (data.geom_xpos[geom] - data.xpos[1])).max())
