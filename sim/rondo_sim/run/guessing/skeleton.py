"""Which joints of a legged model are driven, which mirror each other, and which form its legs and arms."""

from dataclasses import dataclass

import mujoco
import numpy as np

from rondo_core.errors import RondoError
from rondo_sim.robots.models.editing import default_angle
from rondo_sim.robots.models.limbs import find_feet
from rondo_sim.run.guessing.draft import chain, hinges

MIRROR = np.array([1, -1, 1])
ASKEW = 0.08
"""How far twins may be from each other's mirror image, as a share of the robot's size."""


@dataclass(frozen=True)
class Skeleton:
    """Joints and links by their indices. Limbs are the left ones, and list their joints from the trunk."""

    twins: dict[int, int | None]
    """For each joint on the left or in the middle, its like on the right."""
    signs: dict[int, int]
    feet: list[int]
    legs: list[list[int]]
    arms: list[list[int]]

    def write(self, data: mujoco.MjData, angles: dict[int, float]) -> None:
        """Pose these joints and their twins."""
        model = data.model
        for joint, angle in angles.items():
            data.qpos[model.jnt_qposadr[joint]] = angle
            if (twin := self.twins[joint]) is not None:
                data.qpos[model.jnt_qposadr[twin]] = self.signs[joint] * angle
        mujoco.mj_kinematics(model, data)
        mujoco.mj_comPos(model, data)

    def ends(self, model: mujoco.MjModel, joint: int) -> np.ndarray:
        """Of the angles that both it and its twin can take."""
        twin = self.twins[joint]
        sides = [(joint, 1)] if twin is None else [(joint, 1), (twin, self.signs[joint])]
        ranges = [np.sort(sign * model.jnt_range[each]) for each, sign in sides if model.jnt_limited[each]]
        return np.array(
            [np.max([-np.inf, *(low for low, _ in ranges)]), np.min([np.inf, *(high for _, high in ranges)])]
        )


def at_defaults(data: mujoco.MjData) -> None:
    model = data.model
    for joint in hinges(model):
        data.qpos[model.jnt_qposadr[joint]] = default_angle(model, joint)
    mujoco.mj_kinematics(model, data)
    mujoco.mj_comPos(model, data)


def feet_of(data: mujoco.MjData) -> list[int]:
    at_defaults(data)
    names = [data.model.joint(joint).name for joint in hinges(data.model)]
    feet = [data.model.body(foot).id for foot in find_feet(data.model, data, names)]
    return feet if (data.xipos[feet, 2] < data.subtree_com[1, 2]).all() else []  # Not a gripper's fingers.


def fingers(data: mujoco.MjData) -> list[int]:
    """The joints beyond a link that forks, and that is not in the middle."""
    model, size = data.model, np.ptp(data.xpos[1:], axis=0).max()
    forks = np.flatnonzero(np.bincount(model.body_parentid, minlength=model.nbody) > 1)
    hands = {model.body_jntadr[fork] for fork in forks if fork > 1 and abs(data.xipos[fork, 1]) > ASKEW * size}
    return [joint for joint in hinges(model) if hands & {*chain(model, model.body_parentid[model.jnt_bodyid[joint]])}]


def find_skeleton(data: mujoco.MjData) -> Skeleton:
    """Joints that are neither in the middle nor have a twin are not in it."""
    model, feet = data.model, feet_of(data)
    if not feet:
        raise RondoError("with the joints that are held, it has neither two legs nor four that move")
    twins = dict(sorted(_pair_up(data, 1).items()))
    axes = data.xaxis
    mirrored = {joint: -MIRROR * axes[joint] @ axes[joint if twin is None else twin] for joint, twin in twins.items()}
    legs = [[joint for joint in chain(model, foot) if twins.get(joint) is not None] for foot in feet[::2]]
    for leg, right in zip(legs, feet[1::2], strict=True):
        if not leg or model.jnt_bodyid[twins[leg[-1]]] != right:
            raise RondoError("its legs are not each other's mirror images at their joints' zeros; it must face +x")
    ends = [model.jnt_bodyid[joint] for joint, twin in twins.items() if twin is not None]
    leaves = [body for body in dict.fromkeys(ends) if body not in model.body_parentid and body not in feet]
    arms = [[joint for joint in chain(model, leaf) if twins.get(joint) is not None] for leaf in leaves]
    return Skeleton(twins, {joint: 1 if each > 0 else -1 for joint, each in mirrored.items()}, feet, legs, arms)


def _pair_up(data: mujoco.MjData, middle: int) -> dict[int, int | None]:
    """The joints below a link in the middle."""
    model, size = data.model, np.ptp(data.xpos[1:], axis=0).max()
    centres, twins = data.subtree_com, dict[int, int | None]()
    children = sorted(np.flatnonzero(model.body_parentid == middle).tolist(), key=lambda body: -centres[body, 1])
    while children:
        body = children.pop(0)
        gaps = {other: np.linalg.norm(MIRROR * centres[body] - centres[other]) for other in children}
        apart = [other for other in children if gaps[other] < min(ASKEW * size, centres[body, 1] - centres[other, 1])]
        if apart:
            children.remove(twin := min(apart, key=gaps.__getitem__))
            twins |= _alike(data, body, twin)
        elif abs(centres[body, 1]) < ASKEW * size:
            twins |= dict.fromkeys(_own_hinges(model, body)) | _pair_up(data, body)
    return twins


def _alike(data: mujoco.MjData, left: int, right: int) -> dict[int, int | None]:
    model, twins = data.model, dict[int, int | None]()
    for joint, twin in zip(_own_hinges(model, left), _own_hinges(model, right), strict=False):
        if abs(MIRROR * data.xaxis[joint] @ data.xaxis[twin]) < 0.95:
            return twins
        twins[joint] = twin
    for children in zip(*(np.flatnonzero(model.body_parentid == body) for body in (left, right)), strict=False):
        twins |= _alike(data, *children)
    return twins


def _own_hinges(model: mujoco.MjModel, body: int) -> list[int]:
    return [joint for joint in hinges(model) if model.jnt_bodyid[joint] == body]
