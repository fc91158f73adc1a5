"""Bodies on a free joint, of which some have omni wheels: balls, each driven about one axis of the chassis."""

import mujoco
import numpy as np
import torch
from torch import Tensor

from rondo_core.tracking import Array
from rondo_sim import quaternions
from rondo_sim.arrays import native, tensor
from rondo_sim.backends import Backend
from rondo_sim.chassis.free import Free
from rondo_sim.fleet import Fleet
from rondo_sim.scene import Scene


class OmniWheeled(Free):
    """A robot with fewer wheels than the others repeats its own in the scene's arrays."""

    def __init__(self, scene: Scene, fleet: Fleet, backend: Backend, zeros: Tensor, dead_bands: Tensor | None) -> None:
        super().__init__(scene, fleet, backend, zeros, dead_bands)
        model, joints = scene.model, scene.model.dof_jntid[scene.joint_dofs]
        balls = (model.jnt_type[joints] == mujoco.mjtJoint.mjJNT_BALL)[..., None]
        gears = model.actuator_gear[scene.joint_actuators, :3]
        left_and_right = np.resize(np.eye(2), (joints.shape[1], 2))
        mix = np.where(balls, np.stack([gears[..., 1], -gears[..., 0]], -1), left_and_right)
        # A turn moves the wheels too, and odometry must not take that for a velocity.
        x, y, _ = np.moveaxis(model.body_pos[model.jnt_bodyid[joints]], -1, 0)
        turning = (x * mix[..., 1] - y * mix[..., 0])[..., None] * balls
        unmix = np.linalg.pinv(np.concatenate([mix, turning], -1))[:, :2]
        self._mix, self._unmix, self._gears = (zeros.new_tensor(each) for each in (mix, unmix, gears))
        self._balls = torch.tensor(balls[..., 0], device=zeros.device)
        self._turns = torch.tensor(model.jnt_qposadr[joints, None] + balls * np.arange(4), device=zeros.device)
        self._spins = torch.tensor(scene.joint_dofs[..., None] + balls * np.arange(3), device=zeros.device)

    def _to_joints(self, controls: Array) -> Array:
        return native((self._mix * tensor(controls)[:, :, None]).sum(-1))

    def _wheel_speeds(self) -> Array:
        turns, spins = self._backend.qpos[:, self._turns].float(), self._backend.qvel[:, self._spins].float()
        speeds = torch.where(self._balls, (quaternions.rotate(turns, spins) * self._gears).sum(-1), spins[..., 0])
        return native((self._unmix * speeds[:, :, None]).sum(-1)).swapaxes(0, 2)
