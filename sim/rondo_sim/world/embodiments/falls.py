"""How a robot lies after a fall, and crouches on its way up. Some poses are made once, and episodes start from them."""

import mujoco
import numpy as np

from rondo_core.errors import RondoError
from rondo_core.robot.legs import Legs
from rondo_sim.world.embodiments.feet import leg_joints
from rondo_sim.world.scene import actuators_of

KINDS = ("front", "back", "side")
EACH = 48
SETTLING_SECONDS = 0.9
SPREAD = 0.5
"""Of the joints about the stance, in radians."""
CROUCHES, CROUCH_SPREAD = 512, (0.1, 0.7)
"""How many, and the range of the spread of their pitch joints, in radians. The arms have twice as much."""
BALANCED = 0.12
"""How far the centre of mass of a crouch may be from that of the stance, over the stance's height."""
TIPPED, TIP = 0.4, (-1.0, 1.5)
"""The share of crouches that are tipped over, and by how many radians forwards."""
ARCHED, ARCH, ARCH_SPREAD = 0.3, (0.3, 1.6), 0.9
"""The share that lean back from flat feet, by how many radians, and the spread of their pitch joints."""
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


def crouches(model: mujoco.MjModel, legs: Legs, rng: np.random.Generator) -> np.ndarray:
    """`[CROUCHES, 5 + joint]`, as `falls`: symmetric poses about the crouch, which touch the floor.

    Some are on flat feet, mostly with the centre of mass over them. Others are tipped over, or lean far back: from
    lying stretched out, a learner would never find that it must first tuck its legs in.
    """
    data, (low, high) = mujoco.MjData(model), np.transpose(legs.ranges)
    angles, floor = [model.joint(name).qposadr[0] for name in legs.names], model.geom("floor").id
    solids = [geom for geom in np.flatnonzero(model.geom_contype) if model.geom_bodyid[geom]]
    feet, trunk = [model.body(name).id for name in legs.feet], model.jnt_bodyid[0]
    spread = np.where(leg_joints(model, legs), abs(legs.pose("freedom")) == 1, 2)
    found: list[np.ndarray] = []

    def lean(pose: np.ndarray, pitch: float) -> tuple[np.ndarray, float]:
        """The first foot's orientation, and how far the centre of mass is ahead of the feet."""
        data.qpos[:7], data.qpos[angles] = [0, 0, 2 * legs.height, np.cos(pitch / 2), 0, np.sin(pitch / 2), 0], pose
        mujoco.mj_fwdPosition(model, data)
        return data.xmat[feet[0]].reshape(3, 3).copy(), data.subtree_com[trunk, 0] - data.xipos[feet, 0].mean()

    flat, balanced = lean(legs.pose("stance"), 0.0)
    for attempt in range(100 * CROUCHES):
        tipped = len(found) < TIPPED * CROUCHES
        # A robot that cannot arch gets plain crouches instead.
        arched = not tipped and len(found) < (TIPPED + ARCHED) * CROUCHES and attempt < 80 * CROUCHES
        depth, wander = rng.uniform(0.5, 1.25), ARCH_SPREAD if arched else rng.uniform(*CROUCH_SPREAD)
        noise = [
            each * side
            for joint, each in zip(legs.joints, rng.standard_normal(len(legs.joints)), strict=True)
            for side in ((1, joint.sign) if joint.twin else (0,))
        ]
        middle = (1 - depth) * legs.pose("stance") + depth * legs.pose("crouch")
        pose = (middle + wander * spread * noise).clip(low, high)
        turn = lean(pose, 0.0)[0] @ flat.T
        back = np.arctan2(turn[0, 2], turn[2, 2])
        if arched and not ARCH[0] < back < ARCH[1]:
            continue
        _, ahead = lean(pose, tipped * rng.uniform(*TIP) - back)
        jammed = (data.contact.dist < -0.005).any()
        if not jammed and (tipped or arched or abs(ahead - balanced) < BALANCED * legs.height or rng.random() < 0.15):
            data.qpos[2] -= min(mujoco.mj_geomDistance(model, data, floor, geom, 10.0, None) for geom in solids)
            found.append(np.concatenate([data.qpos[2:7], pose]))
        if len(found) == CROUCHES:
            return np.array(found)
    raise RondoError("training.crouched_starts: the robot's limbs jam in its crouch; check each `crouch` in its spec")
