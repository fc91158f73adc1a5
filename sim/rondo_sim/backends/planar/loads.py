"""Where each body stands on the floor, and how hard. MuJoCo is asked, by letting the model settle."""

import copy
from collections import defaultdict
from typing import NamedTuple

import mujoco
import numpy as np

SETTLING_SECONDS = 0.5
UPRIGHT = 0.9
"""A plane whose normal has this much z is a floor, and any other is a wall."""


class Load(NamedTuple):
    geom: int
    floor: int
    point: np.ndarray
    """From the origin of the geom's root body."""
    newtons: float
    creep: float
    """MuJoCo's friction is soft, as a tyre's is: before it slides, it slips by this many m/s for each newton."""


def at_rest(model: mujoco.MjModel) -> mujoco.MjData:
    """With every free body upright, and facing +x."""
    data = mujoco.MjData(model)
    for address in model.jnt_qposadr[model.jnt_type == mujoco.mjtJoint.mjJNT_FREE]:
        data.qpos[address + 3 : address + 7] = 1, 0, 0, 0
    mujoco.mj_kinematics(model, data)
    return data


def floors(model: mujoco.MjModel, data: mujoco.MjData) -> np.ndarray:
    """The mask of geoms."""
    return (model.geom_type == mujoco.mjtGeom.mjGEOM_PLANE) & (data.geom_xmat[:, 8] > UPRIGHT)


def loads(model: mujoco.MjModel, rest: mujoco.MjData) -> dict[int, list[Load]]:
    """By the body that bears them, or that it is welded to."""
    free = model.jnt_qposadr[model.jnt_type == mujoco.mjtJoint.mjJNT_FREE]
    if not len(free):
        return {}
    level = floors(model, rest) & (rest.geom_xmat[:, 8] > 1 - 1e-9)
    kinds, meets = (np.bitwise_or.reduce(bits[level]) for bits in (model.geom_contype, model.geom_conaffinity))
    model = copy.copy(model)
    stands = (model.geom_contype & meets) | (model.geom_conaffinity & kinds) > 0
    model.geom_contype, model.geom_conaffinity = (
        stands & (model.body_dofnum[model.body_rootid[model.geom_bodyid]] > 0),
        level,
    )
    model.body_contype, model.body_conaffinity = np.ones(model.nbody), np.arange(model.nbody) == 0
    data = mujoco.MjData(model)
    data.qpos[:] = rest.qpos
    data.qpos[free] = np.arange(len(free))  # Which spares the search for pairs.
    mujoco.mj_step(model, data, round(SETTLING_SECONDS / model.opt.timestep))
    found, force = defaultdict(list), np.zeros(6)
    for index, contact in enumerate(data.contact):
        floor, geom = sorted(contact.geom, key=lambda geom: not level[geom])
        mujoco.mj_contactForce(model, data, index, force)
        body = model.geom_bodyid[geom]
        if force[0] > 0:
            point = contact.pos - data.xpos[model.body_rootid[body]]
            found[model.body_weldid[body]].append(Load(geom, floor, point, force[0], _creep(model, data, contact)))
    return found


def _creep(model: mujoco.MjModel, data: mujoco.MjData, contact: mujoco.MjContact) -> float:
    if contact.dim == 1:
        return 0.0
    row, pyramidal = contact.efc_address + 1, model.opt.cone == mujoco.mjtCone.mjCONE_PYRAMIDAL
    return data.efc_R[row] / data.efc_KBIP[row, 1] / (2 * contact.friction[0] ** 2 if pyramidal else 1)
