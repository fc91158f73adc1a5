"""Each world's own masses, friction, sizes and motors, written into Newton's model as Isaac Lab's randomisers do."""

from dataclasses import dataclass

import mujoco
import numpy as np
import warp as wp
from newton import ModelFlags
from newton.solvers import SolverMuJoCo
from scipy.spatial.transform import Rotation

from .counterparts import Places

RAW_SOLREF = 1
"""The mode in which Newton takes a shape's `solref` as MuJoCo does."""


@dataclass(frozen=True)
class Fields:
    """Any of the model's arrays, `[world, ...]`."""

    model: mujoco.MjModel
    worlds: int
    varied: dict[str, np.ndarray]

    def __getitem__(self, name: str) -> np.ndarray:
        shared = getattr(self.model, name)
        return self.varied.get(name, np.broadcast_to(shared, (self.worlds, *shared.shape)))


def set_fields(fields: Fields, places: dict[str, Places], solver: SolverMuJoCo) -> None:
    newton = solver.model
    body, geom, joint, dof, servo = (places[kind] for kind in ("body", "geom", "jnt", "dof", "actuator"))

    def own(name: str) -> np.ndarray:
        return fields[name][:, places[name.split("_")[0]].mjcf]

    def write(array: wp.array, index: object, values: np.ndarray | int) -> None:
        on_host = array.numpy()
        on_host[index] = values
        array.assign(on_host)

    write(newton.body_mass, body.newton, own("body_mass"))
    write(newton.body_inertia, body.newton, inertia_matrices(own("body_inertia"), own("body_iquat")))
    materials = newton.shape_material_mu, newton.shape_material_mu_torsional, newton.shape_material_mu_rolling
    for array, values in zip(materials, np.moveaxis(own("geom_friction"), -1, 0), strict=True):
        write(array, geom.newton, values)
    write(newton.mujoco.solref, geom.newton, own("geom_solref"))
    write(newton.mujoco.solref_mode, geom.newton, RAW_SOLREF)
    growth = own("geom_size")[..., :1] / np.maximum(fields.model.geom_size[geom.mjcf, :1], 1e-9)
    write(newton.shape_scale, geom.newton, newton.shape_scale.numpy()[geom.newton] * growth)
    write(newton.joint_damping, dof.newton, own("dof_damping"))
    write(newton.joint_friction, dof.newton, own("dof_frictionloss"))
    write(newton.joint_target_ke, servo.newton, -own("actuator_biasprm")[..., 1])
    write(newton.joint_target_kd, servo.newton, -own("actuator_biasprm")[..., 2])
    if "body_pos" in fields.varied:
        hinges = solver.mjc_jnt_to_newton_jnt.numpy()[:, joint.solver], slice(3)
        shift = (fields["body_pos"] - fields.model.body_pos)[:, fields.model.jnt_bodyid[joint.mjcf]]
        write(newton.joint_X_p, hinges, newton.joint_X_p.numpy()[hinges] + shift)
    if "geom_pos" in fields.varied:
        shapes, shift = (geom.newton, slice(3)), own("geom_pos") - fields.model.geom_pos[geom.mjcf]
        write(newton.shape_transform, shapes, newton.shape_transform.numpy()[shapes] + shift)
    solver.notify_model_changed(ModelFlags.ALL)
    # Newton's model has no place for the rest. All worlds share the boxes, so these fit the largest.
    boxes, solids = solver.mjw_model.geom_aabb, (slice(None), geom.solver)
    write(boxes, solids, boxes.numpy()[solids] * growth.max(0, initial=1)[..., None])
    write(solver.mjw_model.actuator_forcerange, (slice(None), servo.solver), own("actuator_forcerange"))
    write(solver.mjw_model.geom_rbound, solids, own("geom_rbound"))


def inertia_matrices(moments: np.ndarray, axes: np.ndarray) -> np.ndarray:
    """From principal moments `[..., 3]`, and their axes as quaternions WXYZ."""
    turn = Rotation.from_quat(axes.reshape(-1, 4), scalar_first=True).as_matrix().reshape(*moments.shape, 3)
    return turn * moments[..., None, :] @ turn.swapaxes(-1, -2)
