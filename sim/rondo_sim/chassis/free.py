"""Bodies on a free joint, which stand on wheels or legs."""

import mujoco
import numpy as np
import torch
from array_api_compat import array_namespace
from torch import Tensor

from rondo_core.tracking import Array
from rondo_sim.arrays import native, surely_none, tensor, unit
from rondo_sim.backends import Backend
from rondo_sim.chassis import LIFT, Motion
from rondo_sim.fleet import Fleet
from rondo_sim.plant import past_dead_band
from rondo_sim.scene import Scene


class Free:
    def __init__(
        self, scene: Scene, fleet: Fleet, backend: Backend, zeros: Tensor, dead_bands: Tensor | None = None
    ) -> None:
        """`zeros` are the true angles that the joints take for 0. Wheels' `dead_bands` are in rad/s."""
        self._dead_bands = dead_bands
        self._fleet, self._backend, self._zeros, model = fleet, backend, zeros, scene.model
        robots, free, device = len(scene.names), model.jnt_type == mujoco.mjtJoint.mjJNT_FREE, zeros.device
        self._poses = torch.tensor(model.jnt_qposadr[free, None] + np.arange(7), device=device)
        twists = torch.tensor(model.jnt_dofadr[free, None] + np.arange(6), device=device)
        self.velocities, self._own_poses, self._own_twists = twists[:, :2], self._poses[:robots], twists[:robots]
        self._heights = torch.tensor(model.qpos0, dtype=torch.float32, device=device)[self._own_poses[:, 2]]
        self._dofs = torch.tensor(scene.joint_dofs, device=device)
        self._actuators = torch.tensor(scene.joint_actuators, device=device)
        self._wheeled = not (scene.robots[0].legs or scene.robots[0].flight)
        self._xp = array_namespace(native(zeros))

    def drive(self, commands: Tensor, working: Tensor | None, substeps: int) -> None:
        backend = self._backend
        controls = self._fleet.each(lambda robot: robot.drive.controls(native(commands)), at_any_speed=True)
        if self._dead_bands is not None:
            controls = past_dead_band(controls, native(self._dead_bands))
        ctrl = native(backend.ctrl)
        ctrl[:, native(self._actuators)] = self._xp.astype(self._to_joints(controls), ctrl.dtype)
        backend.step(substeps)

    def place(self, qpos: Tensor, qvel: Tensor, position: Tensor, heading: Tensor, velocity: Tensor) -> None:
        half_turn, zero = heading.angle() / 2, torch.zeros_like(position.real)
        pose = [position.real, position.imag, zero + self._heights, half_turn.cos(), zero, zero, half_turn.sin()]
        qpos[:, self._own_poses] = torch.stack(pose, -1).to(qpos.dtype)
        qvel[:, self._own_twists[:, :2]] = torch.stack([velocity.real, velocity.imag], -1).to(qvel.dtype)

    def settle(self, robots: Tensor) -> None:
        pass

    def lift(self, robots: Tensor) -> None:
        if not surely_none(robots):
            fill(self._backend.qpos, self._own_poses[:, 2:3], robots, LIFT)
            fill(self._backend.qvel, self._own_twists, robots, 0.0)

    def poses(self) -> Tensor:
        return self._backend.qpos[:, self._poses].float()

    def read(self) -> Motion:
        xp, backend, columns = self._xp, self._backend, self._columns
        x, y, z, qw, qx, qy, qz = columns(backend.qpos, self._poses)
        forwards = 1 - 2 * (qy * qy + qz * qz) + 2j * (qx * qy + qw * qz)
        vx, vy = columns(backend.qvel, self.velocities)
        wheel_speeds = xp.zeros((2, *x.shape), dtype=x.dtype, device=x.device)
        if self._wheeled:
            wheel_speeds[:, : len(self._dofs)] = self._wheel_speeds()
        motion = (x + 1j * y).T, unit(forwards).T, (vx + 1j * vy).T, wheel_speeds.swapaxes(0, 2), z.T
        return Motion(*map(tensor, motion))

    def _to_joints(self, controls: Array) -> Array:
        return controls + native(self._zeros)

    def _wheel_speeds(self) -> Array:
        """`[2, robot, world]`"""
        return self._columns(self._backend.qvel, self._dofs)

    def _columns(self, array: Tensor, index: Tensor) -> Array:
        """`[column, body, world]`"""
        return self._xp.astype(native(array).T[native(index).T], self._xp.float32, copy=False)


def fill(array: Tensor, columns: Tensor, robots: Tensor, values: Tensor | float) -> None:
    """In `array` `[world, ...]`, each robot has its row of `columns`. Give `values` to those of the mask."""
    array[:, columns] = torch.where(robots[..., None], values, array[:, columns])
