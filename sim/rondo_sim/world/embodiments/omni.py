"""Bodies on a free joint, of which some have omni wheels: balls, each driven about one axis of the chassis."""

import mujoco
import numpy as np
import torch

from rondo_core.tracking import Array
from rondo_sim.backends import Backend
from rondo_sim.common import quaternions
from rondo_sim.common.arrays import native, tensor
from rondo_sim.config.world import WorldConfig
from rondo_sim.world.embodiments.embodiment import Draws
from rondo_sim.world.embodiments.wheeled import Wheeled
from rondo_sim.world.scene import SceneModel


class OmniWheeled(Wheeled):
    """A robot with fewer wheels than the others repeats its own in the scene's arrays."""

    def __init__(
        self, scene: SceneModel, config: WorldConfig, backend: Backend, drawn: Draws, generator: torch.Generator
    ) -> None:
        super().__init__(scene, config, backend, drawn, generator)
        model, joints = scene.model, scene.model.dof_jntid[scene.joint_dofs]
        balls = (model.jnt_type[joints] == mujoco.mjtJoint.mjJNT_BALL)[..., None]
        gears = model.actuator_gear[scene.joint_actuators, :3]
        left_and_right = np.resize(np.eye(2), (joints.shape[1], 2))
        mix = np.where(balls, np.stack([gears[..., 1], -gears[..., 0]], -1), left_and_right)
        # A turn moves the wheels too, and odometry must not take that for a velocity.
        x, y, _ = np.moveaxis(model.body_pos[model.jnt_bodyid[joints]], -1, 0)
        turning = (x * mix[..., 1] - y * mix[..., 0])[..., None] * balls
        unmix = np.linalg.pinv(np.concatenate([mix, turning], -1))[:, :2]
        self._mix, self._unmix, self._gears = (self._heights.new_tensor(each) for each in (mix, unmix, gears))
        self._balls = torch.tensor(balls[..., 0], device=generator.device)
        self._turns = torch.tensor(model.jnt_qposadr[joints, None] + balls * np.arange(4), device=generator.device)
        self._spins = torch.tensor(scene.joint_dofs[..., None] + balls * np.arange(3), device=generator.device)

    def _roll(self, twists: torch.Tensor) -> None:
        """These wheels catch up within a step."""

    def _to_joints(self, controls: Array) -> Array:
        return native((self._mix * tensor(controls)[:, :, None]).sum(-1))

    def _wheel_speeds(self) -> Array:
        turns, spins = self.backend.qpos[:, self._turns].float(), self.backend.qvel[:, self._spins].float()
        speeds = torch.where(self._balls, (quaternions.rotate(turns, spins) * self._gears).sum(-1), spins[..., 0])
        return native((self._unmix * speeds[:, :, None]).sum(-1)).swapaxes(0, 2)
