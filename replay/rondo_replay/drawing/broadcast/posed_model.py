"""A humanoid's visible parts, posed by MuJoCo."""

import mujoco
import numpy as np

from rondo_core.robot.spec import Robot
from rondo_replay.drawing.broadcast.solids import Solids
from rondo_replay.drawing.looks import Looks


class PosedModel:
    """A round part is drawn as a rod, and any other as the box around it."""

    def __init__(self, robot: Robot, team: int) -> None:
        looks, kinds = Looks(robot, team), mujoco.mjtGeom
        self._model, self._data, self._shown = (model := looks.model), mujoco.MjData(model), looks.shown
        self._angles = [model.joint(name).qposadr[0] for name in robot.drive.stance]
        self._offsets, halves = np.hsplit(model.geom_aabb.copy(), 2)
        capsules = looks.of_kind(kinds.mjGEOM_CAPSULE)
        halves[capsules, 2] -= 0.3 * halves[capsules, 0]
        rods = capsules | looks.of_kind(kinds.mjGEOM_CYLINDER, kinds.mjGEOM_SPHERE)
        self._solids = Solids(np.empty(0), np.empty(0), *(each[looks.shown] for each in (halves, rods, looks.colours)))

    def pose(self, trunk: np.ndarray, angles: np.ndarray, grounded: bool = False) -> Solids:
        """From the trunk's x, y, z and quaternion, and angles in the order of the drive's `stance`.

        A `grounded` one, whose height is not known, is raised or lowered until it touches the floor.
        """
        data = self._data
        data.qpos[:7], data.qpos[self._angles] = trunk, angles
        mujoco.mj_kinematics(self._model, data)
        centres = data.geom_xpos + (data.geom_xmat.reshape(-1, 3, 3) @ self._offsets[..., None])[..., 0]
        solids = self._solids.placed(centres[self._shown], data.geom_xmat[self._shown])
        if grounded:
            return solids.placed(solids.centres - [0, 0, solids.corners[..., 2].min()], solids.rotations)
        return solids
