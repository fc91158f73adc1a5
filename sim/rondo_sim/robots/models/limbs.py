"""Where a legged model's feet are, and what it takes to stand on them."""

from collections.abc import Collection, Sequence

import mujoco
import numpy as np
from scipy.optimize import nnls

from rondo_sim.common.footprint import extents
from rondo_sim.robots.models.shapes import surface

DOWN = np.array([[0.0, 0.0, -1.0]])
LEVEL_WITH = 0.12
"""Feet are no higher than the lowest by this share of the way up to the highest link."""
OFF_FEET = 0.02
"""The centre of mass may be beside the feet by this share of its height, since feet may be points."""
TOUCHING = 0.004
"""A sole's points are within this of its lowest, in metres."""


def moved_by(model: mujoco.MjModel, joints: Collection[str]) -> np.ndarray:
    """For each body, the link that it is fixed to once all but these joints are held: the trunk, or a joint's."""
    links = np.arange(model.nbody)
    moving = {int(model.joint(name).bodyid[0]) for name in joints}
    for body in range(1, model.nbody):
        if body not in moving and model.body_parentid[body]:
            links[body] = links[model.body_parentid[body]]
    return links


def bears(model: mujoco.MjModel, joint: str, feet: Sequence[int]) -> bool:
    """Whether a joint lies between the trunk and a foot."""
    link, bodies = model.joint(joint).bodyid[0], np.array(feet)
    while bodies.any() and link not in bodies:
        bodies = model.body_parentid[bodies]
    return bool(link in bodies)


def solids(model: mujoco.MjModel, bodies: np.ndarray) -> np.ndarray:
    """The geoms that collide, of a mask over bodies."""
    return np.flatnonzero(bodies[model.geom_bodyid] & (model.geom_contype | model.geom_conaffinity > 0))


def lowest(model: mujoco.MjModel, data: mujoco.MjData, bodies: np.ndarray) -> float:
    """The height of the lowest solid of a mask over bodies, or of their origins if they have none."""
    bottoms = [data.geom_xpos[geom, 2] - extents(model, data, geom, DOWN)[0] for geom in solids(model, bodies)]
    return float(min(bottoms, default=data.xpos[bodies, 2].min()))


def find_feet(
    model: mujoco.MjModel, data: mujoco.MjData, joints: Collection[str], any_number: bool = False
) -> tuple[str, ...]:
    """The lowest ends of limbs, left and then right, the front pair first. None, unless there are two or four.

    With `any_number`, the lowest two or four stand for them.
    """
    links = moved_by(model, joints)
    parents = {links[model.body_parentid[link]] for link in set(links)}
    heights = {link: lowest(model, data, links == link) for link in sorted(set(links) - parents - {0})}
    floor, top = min(heights.values(), default=0.0), data.xpos[1:, 2].max()
    feet = [link for link, height in heights.items() if height - floor <= LEVEL_WITH * (top - floor)]
    if any_number:
        feet = sorted(heights, key=heights.__getitem__)[: 4 if len(feet) >= 4 else 2]
    if len(feet) not in (2, 4):
        return ()
    feet.sort(key=lambda link: -data.xpos[link, 0])
    pairs = [sorted(feet[at : at + 2], key=lambda link: -data.xpos[link, 1]) for at in range(0, len(feet), 2)]
    return tuple(model.body(link).name for pair in pairs for link in pair)


def sole(model: mujoco.MjModel, data: mujoco.MjData, foot: int) -> np.ndarray:
    """`[point, 3]`: where a foot would touch a level floor."""
    geoms = solids(model, model.body_weldid == model.body_weldid[foot])
    points = np.vstack([surface(model, data, geom) for geom in geoms] or [data.xpos[foot]])
    return points[points[:, 2] < points[:, 2].min() + TOUCHING]


def holding_torques(model: mujoco.MjModel, data: mujoco.MjData, feet: Sequence[int]) -> np.ndarray | None:
    """By degree of freedom, what holds this pose on a level floor. None if the centre of mass is not over the feet."""
    mujoco.mj_comPos(model, data)
    jacobian, pushes = np.empty((3, model.nv)), []
    for foot in feet:
        for point in sole(model, data, foot):
            mujoco.mj_jac(model, data, jacobian, None, point, foot)
            pushes.append(jacobian[2].copy())
    mujoco.mj_jacSubtreeCom(model, data, jacobian, 1)
    weight = -model.opt.gravity[2] * model.body_mass.sum()
    gravity, support = weight * jacobian[2], np.transpose(pushes)
    # The floor only pushes, and of all the ways to share the weight this takes the most even.
    evenly = 1e-4 * np.eye(len(pushes))
    forces = nnls(np.vstack([support[:6], evenly]), np.pad(gravity[:6], (0, len(pushes))))[0]
    torques = gravity - support @ forces
    height = data.subtree_com[1, 2] - sole(model, data, feet[0])[0, 2]
    return torques if np.abs(torques[3:6]).max() < OFF_FEET * height * weight else None
