"""Poses on the way up from a fall. They are made once, and some training episodes start from them."""

from collections.abc import Callable

import mujoco
import numpy as np

from rondo_core.errors import RondoError
from rondo_core.robot.legs import Legs
from rondo_sim.world.embodiments.feet import leg_joints

CROUCHES, CROUCH_SPREAD = 512, (0.1, 0.7)
"""How many, and the range of the spread of their pitch joints, in radians. The arms have twice as much."""
BALANCED = 0.12
"""How far the centre of mass of a crouch may be from that of the stance, over the stance's height."""
TIPPED, TIP = 0.5, (-1.0, 1.5)
"""The share of crouches that are tipped over, less a third of those that arch; and by how many radians forwards."""
ARCH, ARCH_SPREAD = (0.3, 1.6), 0.9
"""By how many radians an arched one leans back from flat feet, and the spread of its pitch joints."""
ASKEW = 0.15
"""The chance that a squat is kept though it is out of balance."""
MOST_TRIES = 80 * CROUCHES


def crouches(model: mujoco.MjModel, legs: Legs, rng: np.random.Generator, arched: float) -> np.ndarray:
    """`[CROUCHES, 5 + joint]`, as `falls`: symmetric poses about the crouch, which touch the floor.

    Some squat on flat feet. Others are tipped over: from lying stretched out, a learner would never find that it must
    first tuck its legs in. The share `arched` lean far back, unless the robot cannot.
    """
    poser, found = _Poser(model, legs, rng), list[np.ndarray]()
    kinds: list[tuple[Callable[[], bool], float]] = [
        (poser.tipped, TIPPED - arched / 3),
        (poser.arched, TIPPED + 2 * arched / 3),
        (poser.squatting, 1),
    ]
    for draw, until in kinds:
        for _ in range(MOST_TRIES):
            if len(found) >= until * CROUCHES:
                break
            if draw():
                found.append(poser.on_the_floor())
    if len(found) < CROUCHES:
        raise RondoError(
            "training.crouched_starts: the robot's limbs jam in its crouch; check each `crouch` in its spec"
        )
    return np.array(found)


class _Poser:
    """Each draw poses the robot in the air, and says whether the pose will do."""

    def __init__(self, model: mujoco.MjModel, legs: Legs, rng: np.random.Generator) -> None:
        self._model, self._data, self._legs, self._rng = model, mujoco.MjData(model), legs, rng
        self._angles = [model.joint(name).qposadr[0] for name in legs.names]
        self._feet = [model.body(name).id for name in legs.feet]
        self._spread = np.where(leg_joints(model, legs), abs(legs.pose("freedom")) == 1, 2)
        self._hold(legs.pose("stance"), 0.0)
        self._flat, self._balanced = self._sole(), self._ahead()

    def tipped(self) -> bool:
        pose, back = self._bend()
        return self._hold(pose, self._rng.uniform(*TIP) - back)

    def arched(self) -> bool:
        pose, back = self._bend(ARCH_SPREAD)
        return ARCH[0] < back < ARCH[1] and self._hold(pose, -back)

    def squatting(self) -> bool:
        pose, back = self._bend()
        return self._hold(pose, -back) and (
            abs(self._ahead() - self._balanced) < BALANCED * self._legs.height or self._rng.random() < ASKEW
        )

    def on_the_floor(self) -> np.ndarray:
        model, data, floor = self._model, self._data, self._model.geom("floor").id
        solids = [geom for geom in np.flatnonzero(model.geom_contype) if model.geom_bodyid[geom]]
        data.qpos[2] -= min(mujoco.mj_geomDistance(model, data, floor, geom, 10.0, None) for geom in solids)
        return np.concatenate([data.qpos[2:7], data.qpos[self._angles]])

    def _bend(self, wander: float | None = None) -> tuple[np.ndarray, float]:
        """Angles near the crouch, and how far the trunk leans back on them if the feet are flat."""
        legs, rng = self._legs, self._rng
        depth, wander = rng.uniform(0.5, 1.25), wander or rng.uniform(*CROUCH_SPREAD)
        noise = [
            each * side
            for joint, each in zip(legs.joints, rng.standard_normal(len(legs.joints)), strict=True)
            for side in ((1, joint.sign) if joint.twin else (0,))
        ]
        middle = (1 - depth) * legs.pose("stance") + depth * legs.pose("crouch")
        pose = (middle + wander * self._spread * noise).clip(*np.transpose(legs.ranges))
        self._hold(pose, 0.0)
        turn = self._sole() @ self._flat.T
        return pose, np.arctan2(turn[0, 2], turn[2, 2])

    def _hold(self, pose: np.ndarray, pitch: float) -> bool:
        """False if its limbs jam."""
        data = self._data
        data.qpos[:7] = [0, 0, 2 * self._legs.height, np.cos(pitch / 2), 0, np.sin(pitch / 2), 0]
        data.qpos[self._angles] = pose
        mujoco.mj_fwdPosition(self._model, data)
        return not (data.contact.dist < -0.005).any()

    def _sole(self) -> np.ndarray:
        return self._data.xmat[self._feet[0]].reshape(3, 3).copy()

    def _ahead(self) -> float:
        """How far the centre of mass is ahead of the feet."""
        return self._data.subtree_com[self._model.jnt_bodyid[0], 0] - self._data.xipos[self._feet, 0].mean()
