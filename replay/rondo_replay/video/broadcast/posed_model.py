"""A humanoid's visible parts, posed by MuJoCo."""

import mujoco
import numpy as np

from rondo_replay.drawing.colours import Colour
from rondo_replay.match.humanoid import Humanoid
from rondo_replay.video.broadcast.solids import Solids

VISUAL_GROUP = 2
JERSEY = "jersey"
BLACK_LEVEL = 26
"""Added to the darkest parts, whose faces could not be told apart otherwise."""


class PosedModel:
    """It has the boxes, cylinders and capsules of the MJCF."""

    def __init__(self, humanoid: Humanoid, jersey: Colour) -> None:
        self._model = model = mujoco.MjModel.from_xml_path(str(humanoid.mjcf))
        self._data, kinds = mujoco.MjData(model), mujoco.mjtGeom
        self.stance = humanoid.stance
        self._angles = [model.joint(name).qposadr[0] for name in self.stance]
        box, cylinder, capsule = (
            model.geom_type == int(each) for each in (kinds.mjGEOM_BOX, kinds.mjGEOM_CYLINDER, kinds.mjGEOM_CAPSULE)
        )
        self._shown = shown = (model.geom_group == VISUAL_GROUP) & (box | cylinder | capsule)
        halves = np.where(box[:, None], model.geom_size, model.geom_size[:, [0, 0, 1]])
        halves[capsule, 2] += 0.7 * halves[capsule, 0]
        colours = BLACK_LEVEL + (255 - BLACK_LEVEL) * model.geom_rgba[:, :3]
        colours[[model.geom(index).name == JERSEY for index in range(model.ngeom)]] = jersey
        self._solids = Solids(np.empty(0), np.empty(0), halves[shown], ~box[shown], colours[shown])

    def pose(self, trunk: np.ndarray, angles: np.ndarray, grounded: bool = False) -> Solids:
        """From the trunk's x, y, z and quaternion, and angles in the order of `stance`.

        A `grounded` one, whose height is not known, is raised or lowered until it touches the floor.
        """
        data = self._data
        data.qpos[:7], data.qpos[self._angles] = trunk, angles
        mujoco.mj_kinematics(self._model, data)
        solids = self._solids.placed(data.geom_xpos[self._shown], data.geom_xmat[self._shown])
        if grounded:
            return solids.placed(solids.centres - [0, 0, solids.corners[..., 2].min()], solids.rotations)
        return solids
