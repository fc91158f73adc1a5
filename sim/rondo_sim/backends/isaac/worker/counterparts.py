"""Where each element of the MJCF lies in Newton's model, and in that of Newton's solver. Both have their own order."""

from dataclasses import dataclass

import mujoco
import numpy as np
from newton.solvers import SolverMuJoCo

from .usd import Converted


@dataclass(frozen=True)
class Places:
    mjcf: np.ndarray
    """`[element]`"""
    newton: np.ndarray
    """`[world, element]`"""
    solver: np.ndarray
    """`[element]`"""


def counterparts(model: mujoco.MjModel, usd: Converted, solver: SolverMuJoCo, root: str) -> dict[str, Places]:
    """By the prefix of MuJoCo's fields. `root` is the path of the scene in the first world."""
    newton = solver.model

    def find(paths: dict[int, str], labels: list[str], solver_to_newton: np.ndarray) -> Places:
        first = {labels[index]: place for place, index in enumerate(solver_to_newton[0]) if index >= 0}
        places = np.array([first[f"{root}/{path}"] for path in paths.values()], int)
        return Places(np.array(list(paths), int), solver_to_newton[:, places], places)

    joints = find(usd.joints, newton.mujoco.joint_dof_label, solver.mjc_jnt_to_newton_dof.numpy())
    on_joint = np.flatnonzero(model.actuator_trntype == mujoco.mjtTrn.mjTRN_JOINT)
    driven = np.searchsorted(joints.mjcf, model.actuator_trnid[on_joint, 0])
    theirs = solver.mj_model.actuator_trnid[:, 0].tolist()
    return {
        "body": find(usd.bodies, newton.body_label, solver.mjc_body_to_newton.numpy()),
        "geom": find(usd.geoms, newton.shape_label, solver.mjc_geom_to_newton_shape.numpy()),
        "jnt": joints,
        "dof": Places(model.jnt_dofadr[joints.mjcf], joints.newton, solver.mj_model.jnt_dofadr[joints.solver]),
        "actuator": Places(
            on_joint, joints.newton[:, driven], np.array([*map(theirs.index, joints.solver[driven])], int)
        ),
    }
