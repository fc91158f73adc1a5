"""A spec's radius, on which the collision barrier and the starting places rely."""

from collections.abc import Iterator

import mujoco
import numpy as np

from rondo_core.robot.spec import Robot
from rondo_sim.common.footprint import LEVEL, extents
from rondo_sim.robots.contacts import STANDING_BIT
from rondo_sim.robots.models.drivable import chassis_of
from rondo_sim.run.inspection import Finding

LEEWAY = 1.05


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
    return float((extents(model, data, geom, LEVEL) + LEVEL @ (data.geom_xpos[geom] - data.xpos[1])).max())
