"""Robots, balls and obstacles as Isaac Lab's assets, and their states as MuJoCo writes them.

MuJoCo's quaternions are WXYZ and Isaac Lab's XYZW. MuJoCo gives a free body's spin in its own frame, and Isaac Lab in
the world's.
"""

from functools import partial

import mujoco
import numpy as np
import torch
import warp as wp
from isaaclab.actuators import ImplicitActuatorCfg
from isaaclab.assets import Articulation, ArticulationCfg, AssetBaseCfg, RigidObject, RigidObjectCfg
from isaaclab.utils.math import quat_apply, quat_apply_inverse
from torch import Tensor

from .counterparts import Places
from .usd import is_free

TO_XYZW, TO_WXYZ = [0, 1, 2, 4, 5, 6, 3], [0, 1, 2, 6, 3, 4, 5]


def asset_cfg(model: mujoco.MjModel, root: int, path: str) -> AssetBaseCfg:
    if is_free(model, root) and np.count_nonzero(model.body_rootid == root) == 1:
        return RigidObjectCfg(prim_path=path)
    # None keeps the gains that came through USD.
    servos = ImplicitActuatorCfg(joint_names_expr=[".*"], stiffness=None, damping=None)
    jointed = np.count_nonzero(model.body_rootid[model.jnt_bodyid] == root) > is_free(model, root)
    return ArticulationCfg(
        prim_path=path if is_free(model, root) else path.rpartition("/")[0],
        actuators={"servos": servos} if jointed else {},
        init_state=ArticulationCfg.InitialStateCfg(joint_pos={".*": 0.0} if jointed else {}, joint_vel={}),
    )


class Asset:
    def __init__(self, model: mujoco.MjModel, root: int, asset: Articulation | RigidObject, dofs: Places) -> None:
        self.root, self.asset = root, asset
        joint = model.body_jntadr[root]
        self._free = (model.jnt_qposadr[joint], model.jnt_dofadr[joint]) if is_free(model, root) else None
        # An articulation keeps its joints in the order of Newton's model.
        ordered = dofs.mjcf[np.argsort(dofs.newton[0])]
        self.dofs = ordered[model.body_rootid[model.dof_bodyid[ordered]] == root]
        """Where its joints are in qvel."""
        on_device = partial(torch.tensor, dtype=torch.long, device=asset.device)
        self._angles, self._speeds = on_device(model.jnt_qposadr[model.dof_jntid[self.dofs]]), on_device(self.dofs)
        self._to_xyzw, self._to_wxyz = on_device(TO_XYZW), on_device(TO_WXYZ)

    def write(self, qpos: Tensor, qvel: Tensor, worlds: wp.array) -> None:
        if self._free:
            position, velocity = self._free
            pose, twist = qpos[:, position:][:, self._to_xyzw], qvel[:, velocity : velocity + 6]
            twist = torch.cat([twist[:, :3], quat_apply(pose[:, 3:], twist[:, 3:])], 1)
            self.asset.write_root_link_pose_to_sim_mask(root_pose=pose.contiguous(), env_mask=worlds)
            self.asset.write_root_link_velocity_to_sim_mask(root_velocity=twist, env_mask=worlds)
        if self.dofs.size:
            angles, speeds = qpos[:, self._angles].contiguous(), qvel[:, self._speeds].contiguous()
            self.asset.write_joint_state_to_sim_mask(position=angles, velocity=speeds, env_mask=worlds)

    def read(self, qpos: Tensor, qvel: Tensor) -> None:
        data = self.asset.data
        if self._free:
            position, velocity = self._free
            pose, twist = data.root_link_pose_w.torch, data.root_link_vel_w.torch
            qpos[:, position : position + 7] = pose[:, self._to_wxyz]
            qvel[:, velocity : velocity + 6] = torch.cat(
                [twist[:, :3], quat_apply_inverse(pose[:, 3:], twist[:, 3:])], 1
            )
        if self.dofs.size:
            qpos[:, self._angles], qvel[:, self._speeds] = data.joint_pos.torch, data.joint_vel.torch
