"""Where the feet are, by forward kinematics: the backends share no array that tells."""

import mujoco
import numpy as np
import torch
import warp as wp
from torch import Tensor

from rondo_core.errors import RondoError
from rondo_core.robot.legs import Legs
from rondo_sim.common.kernels import Kernel

SOLE = 0.01
"""The solids that come this near to a foot's lowest point in the stance, in metres, are its sole."""


class Feet:
    """A foot's place is the middle of its sole, lowered so that it is on the floor in the stance."""

    def __init__(self, model: mujoco.MjModel, legs: Legs, robots: int, device: torch.device) -> None:
        """`model` is of one robot alone, and `robots` counts those of all worlds."""
        data = mujoco.MjData(model)
        data.qpos[:7] = [0, 0, legs.height, 1, 0, 0, 0]
        data.qpos[[model.joint(name).qposadr[0] for name in legs.names]] = legs.pose("stance")
        mujoco.mj_kinematics(model, data)
        links = [model.body(name).id for name in legs.feet]
        chains = [_joints_above(model, link) for link in links]
        # A chain is a product of exponentials about the stance. A short one is padded with turns about no axis.
        hinges = np.zeros((len(links), max(map(len, chains)), 3, 3))
        columns = np.zeros(hinges.shape[:2], np.int32)
        for foot, chain in enumerate(chains):
            for at, joint in enumerate(chain):
                columns[foot, at] = column = model.jnt_qposadr[joint]
                hinges[foot, at] = data.xanchor[joint] - data.qpos[:3], data.xaxis[joint], [data.qpos[column], 0, 0]
        soles = np.array([_sole(model, data, link) for link in links])
        self.stance = soles[:, :2]
        """`[foot, 2]`: their places in the trunk's frame."""
        tables = hinges, soles - data.qpos[:3], soles[:, 2] - np.array([_lowest(model, data, link) for link in links])
        self._tables = [torch.tensor(each, dtype=torch.float32, device=device) for each in tables]
        self._columns = torch.tensor(columns, device=device)
        self._locate = Kernel(_locate, robots, device, nanoseconds=300)

    def locate(self, qpos: Tensor) -> Tensor:
        """From `[world, robot, nq]` to `[world, robot, foot, 4]`: x, y and z, and the cosine of its tilt."""
        found = qpos.new_empty(qpos.shape[0] * qpos.shape[1], len(self._columns), 4)
        self._locate(self._columns, *self._tables, qpos.flatten(0, 1).contiguous(), found)
        return found.unflatten(0, qpos.shape[:2])


def leg_joints(model: mujoco.MjModel, legs: Legs) -> np.ndarray:
    """The mask over `Legs.names` of those between the trunk and a foot."""
    found = {model.joint(joint).name for foot in legs.feet for joint in _joints_above(model, model.body(foot).id)}
    return np.array([name in found for name in legs.names])


def _joints_above(model: mujoco.MjModel, link: int) -> list[int]:
    """From the link up to the trunk."""
    joints: list[int] = []
    while model.body_parentid[link]:
        joints += reversed(range(model.body_jntadr[link], model.body_jntadr[link] + model.body_jntnum[link]))
        link = model.body_parentid[link]
    return joints


def _bottoms(model: mujoco.MjModel, data: mujoco.MjData, link: int) -> dict[int, float]:
    """The height of the lowest point of each solid that moves with a link."""
    solids = np.flatnonzero(
        (model.body_weldid[model.geom_bodyid] == model.body_weldid[link]) & (model.geom_contype > 0)
    )
    if not len(solids):
        raise RondoError(f"drive.feet: {model.body(link).name} has no solid; name the links that touch the floor")
    floor = model.geom("floor").id
    return {geom: mujoco.mj_geomDistance(model, data, floor, geom, 10.0, None) for geom in solids.tolist()}


def _lowest(model: mujoco.MjModel, data: mujoco.MjData, link: int) -> float:
    return min(_bottoms(model, data, link).values())


def _sole(model: mujoco.MjModel, data: mujoco.MjData, link: int) -> np.ndarray:
    bottoms = _bottoms(model, data, link)
    return data.geom_xpos[[geom for geom, height in bottoms.items() if height < min(bottoms.values()) + SOLE]].mean(0)


@wp.kernel
def _locate(
    first: int,
    columns: wp.array2d(dtype=int),
    hinges: wp.array3d(dtype=wp.vec3),
    soles: wp.array(dtype=wp.vec3),
    depths: wp.array(dtype=float),
    qpos: wp.array2d(dtype=float),
    found: wp.array2d(dtype=wp.vec4),
) -> None:
    robot = first + wp.tid()
    own = qpos[robot]
    trunk = wp.quat(own[4], own[5], own[6], own[3])
    for foot in range(columns.shape[0]):
        place = soles[foot]
        normal = wp.vec3(0.0, 0.0, 1.0)
        for at in range(columns.shape[1]):
            anchor, axis = hinges[foot, at, 0], hinges[foot, at, 1]
            angle = (own[columns[foot, at]] - hinges[foot, at, 2][0]) * wp.length_sq(axis)
            turn = wp.quat_from_axis_angle(axis, angle)
            place = anchor + wp.quat_rotate(turn, place - anchor)
            normal = wp.quat_rotate(turn, normal)
        place = wp.vec3(own[0], own[1], own[2] - depths[foot]) + wp.quat_rotate(trunk, place)
        found[robot, foot] = wp.vec4(place[0], place[1], place[2], wp.quat_rotate(trunk, normal)[2])
