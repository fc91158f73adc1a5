"""MuJoCo's mocap bodies, each of which hangs from an anchor that is fixed to the world."""

import mujoco
import numpy as np
import torch
import warp as wp
from newton.solvers import SolverMuJoCo
from torch import Tensor

from .counterparts import Places


class Obstacles:
    """Isaac Lab's own call to move a fixed base has the solver work out every joint's constants again."""

    def __init__(self, model: mujoco.MjModel, bodies: Places, solver: SolverMuJoCo, device: str) -> None:
        moved, theirs = np.flatnonzero(model.body_mocapid >= 0), solver.mj_model
        anchors = theirs.body_mocapid[theirs.body_rootid[bodies.solver[np.searchsorted(bodies.mjcf, moved)]]]
        self._homes = torch.tensor(model.body_pos[moved], dtype=torch.float32, device=device)
        self._anchors = torch.tensor(anchors, dtype=torch.long, device=device)
        if moved.size:
            self._joints = wp.to_torch(solver.mjc_mocap_to_newton_jnt)[:, self._anchors].long()
            self._in_newton = wp.to_torch(solver.model.joint_X_p)[:, :3]
            self._in_solver = wp.to_torch(solver.mjw_data.mocap_pos)

    def move(self, mocap_pos: Tensor) -> None:
        """`mocap_pos` is `[world, obstacle, 3]`."""
        if len(self._anchors):
            shift = mocap_pos - self._homes
            self._in_newton[self._joints] = shift
            self._in_solver[:, self._anchors] = shift
