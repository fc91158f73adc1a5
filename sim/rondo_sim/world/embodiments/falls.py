"""How a robot lies after a fall. Some poses are made once, and episodes start from them."""

import mujoco
import numpy as np

from rondo_core.errors import RondoError
from rondo_core.robot.legs import Legs
from rondo_sim.world.scene import actuators_of

KINDS = ("front", "back", "side")
EACH = 48
SETTLING_SECONDS = 0.9
SPREAD = 0.5
"""Of the joints about the stance, in radians."""
MOST_TRIES = 40 * EACH


def kind_of_fall(up: np.ndarray) -> int:
    """From the upward direction in the trunk's frame, an index of `KINDS`."""
    return 2 if abs(up[1]) > abs(up[0]) else int(up[0] > 0)


def falls(model: mujoco.MjModel, legs: Legs, rng: np.random.Generator) -> np.ndarray:
    """`[kind, EACH, 5 + joint]`: the trunk's height and quaternion, and the angles. `model` is a robot and a floor."""
    data, (low, high) = mujoco.MjData(model), np.transpose(legs.ranges)
    angles = [model.joint(name).qposadr[0] for name in legs.names]
    actuators = actuators_of(model, legs.names)
    found: list[list[np.ndarray]] = [[] for _ in KINDS]
    for _ in range(MOST_TRIES):
        wanted = int(np.argmin([len(each) for each in found]))
        if len(found[wanted]) == EACH:
            return np.array(found)
        # It is laid down tipped towards the wanted side, and its limbs move as it lands.
        towards = (0, np.pi, rng.choice([-0.5, 0.5]) * np.pi)[wanted] + rng.uniform(-0.3, 0.3)
        mujoco.mj_resetData(model, data)
        data.qpos[2], data.qpos[angles] = legs.height / 2 + 0.035, legs.pose("stance")
        mujoco.mju_axisAngle2Quat(data.qpos[3:7], np.array([-np.sin(towards), np.cos(towards), 0]), np.pi / 2)
        data.ctrl[actuators] = (legs.pose("stance") + SPREAD * rng.standard_normal(len(angles))).clip(low, high)
        mujoco.mj_step(model, data, round(SETTLING_SECONDS / model.opt.timestep))
        up = data.xmat[model.jnt_bodyid[0], 6:]
        if up[2] < 0.6 and np.abs(data.qvel[:6]).max() < 0.5 and len(kind := found[kind_of_fall(up)]) < EACH:
            kind.append(np.concatenate([data.qpos[2:7], data.qpos[angles].clip(low, high)]))
    raise RondoError(f"robot.mjcf: the robot never comes to rest on its {KINDS[wanted]}; check its collision geoms")
