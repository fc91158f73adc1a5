"""Links that pass through each other, or that are jammed together."""

from collections.abc import Iterator
from itertools import combinations

import mujoco
import numpy as np

from rondo_core.robot.spec import Robot
from rondo_sim.robots.contacts import STANDING_BIT
from rondo_sim.robots.models.drivable import chassis_of
from rondo_sim.run.inspection import Finding

POSES = 300
JAMMED = 0.001
"""In metres."""
DEEP, SHELTERED = 0.05, 0.45
"""Shares of the robot's radius. A link that reaches less far than the second needs no solid of its own."""


def clearance(robot: Robot, model: mujoco.MjModel, data: mujoco.MjData) -> Iterator[Finding]:
    """`data` has the robot at rest."""
    solid = (model.geom_contype | model.geom_conaffinity) & STANDING_BIT > 0
    if not solid.any():
        yield Finding("collisions", "it has nothing that a wall or another robot could meet; give it collision geoms")
        return
    yield from _jammed(model, data)
    ghostly = ~np.isin(model.body_weldid[model.geom_bodyid], model.body_weldid[model.geom_bodyid[solid]])
    shapes = np.flatnonzero(solid | (ghostly & (model.geom_rbound > SHELTERED * robot.radius)))
    pairs = [
        pair for pair in combinations(shapes.tolist(), 2) if not (_adjacent(model, *pair) or _collide(model, *pair))
    ]
    if chassis_of(robot).fits_solids:  # Rondo has kept only neighbours from meeting.
        pairs = [pair for pair in pairs if not solid[[*pair]].all()]
    at_rest = {_links(model, *pair) for pair in pairs if _depth(model, data, *pair) > 0}  # Nested by design.
    pairs = [pair for pair in pairs if _links(model, *pair) not in at_rest]
    yield from _crossing(robot, model, data, pairs)


def _jammed(model: mujoco.MjModel, data: mujoco.MjData) -> Iterator[Finding]:
    mujoco.mj_collision(model, data)
    depths = {_links(model, *each.geom): -each.dist for each in sorted(data.contact, key=lambda each: -each.dist)}
    for links, depth in depths.items():
        if depth > JAMMED:
            mend = "shrink their collision geoms, or exclude the pair"
            message = f"'{links[0]}' and '{links[1]}' overlap by {1e3 * depth:.0f} mm at rest, and jam; {mend}"
            yield Finding("collisions", message, links)


def _crossing(robot: Robot, model: mujoco.MjModel, rest: mujoco.MjData, pairs: list) -> Iterator[Finding]:
    """Within the range of every joint that has one."""
    ranges = {int(joint): model.jnt_range[joint] for joint in np.flatnonzero(model.jnt_limited)}
    ranges |= {model.joint(name).id: ends for name, ends in chassis_of(robot).ranges().items()}
    data, rng, deepest = mujoco.MjData(model), np.random.default_rng(0), dict[tuple[str, str], float]()
    for _ in range(POSES if ranges else 0):
        data.qpos[:] = rest.qpos
        for joint, ends in ranges.items():
            data.qpos[model.jnt_qposadr[joint]] = rng.uniform(*ends)
        mujoco.mj_kinematics(model, data)
        for pair in pairs:
            if (depth := _depth(model, data, *pair)) > DEEP * robot.radius:
                links = _links(model, *pair)
                deepest[links] = max(depth, deepest.get(links, 0))
    for links, depth in deepest.items():
        yield Finding(
            "collisions",
            f"'{links[0]}' and '{links[1]}' pass through each other, by up to {1e3 * depth:.0f} mm; give both "
            "collision geoms that meet, or narrow the joints' ranges",
            links,
        )


def _depth(model: mujoco.MjModel, data: mujoco.MjData, first: int, second: int) -> float:
    apart = np.linalg.norm(data.geom_xpos[first] - data.geom_xpos[second]) - model.geom_rbound[[first, second]].sum()
    return 0.0 if apart > 0 else -mujoco.mj_geomDistance(model, data, first, second, 1e-3, None)


def _links(model: mujoco.MjModel, *geoms: int) -> tuple[str, str]:
    first, second = (model.body(body).name or f"body {body}" for body in sorted(model.geom_bodyid[[*geoms]]))
    return first, second


def _adjacent(model: mujoco.MjModel, *geoms: int) -> bool:
    """One link, or a link and its parent, which MuJoCo never lets collide."""
    first, second = sorted(model.body_weldid[model.geom_bodyid[[*geoms]]])
    return bool(first in (second, model.body_weldid[model.body_parentid[second]]))


def _collide(model: mujoco.MjModel, first: int, second: int) -> bool:
    kinds, meets = model.geom_contype, model.geom_conaffinity
    low, high = sorted(model.geom_bodyid[[first, second]])
    allowed = (kinds[first] & meets[second] or kinds[second] & meets[first]) and not (
        model.opt.disableflags & mujoco.mjtDisableBit.mjDSBL_CONTACT
    )
    listed = {first, second} in map(set, zip(model.pair_geom1, model.pair_geom2, strict=True))
    return bool(listed or (allowed and (low << 16) + high not in model.exclude_signature))
