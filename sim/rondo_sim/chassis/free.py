"""Bodies on a free joint, which stand on wheels or legs."""

import mujoco
import numpy as np
import torch
from torch import Tensor

from rondo_sim.backends import Backend
from rondo_sim.chassis import LIFT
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
        self._wheeled = self._dofs.shape[1] == 2

    def drive(self, commands: Tensor, working: Tensor | None, substeps: int) -> None:
        backend, controls = self._backend, self._fleet.each(lambda robot: robot.drive.controls(commands))
        if self._dead_bands is not None:
            controls = past_dead_band(controls, self._dead_bands)
        backend.ctrl[:, self._actuators] = (controls + self._zeros).to(backend.ctrl.dtype)
        backend.step(substeps)

    def put(self, robots: Tensor, position: Tensor, heading: Tensor, velocity: Tensor) -> None:
        half_turn, zero = heading.angle() / 2, torch.zeros_like(position.real)
        pose = [position.real, position.imag, zero + self._heights, half_turn.cos(), zero, zero, half_turn.sin()]
        overwrite(self._backend.qpos, self._own_poses, robots, torch.stack(pose, -1))
        twist = torch.stack([velocity.real, velocity.imag, *[zero] * 4], -1)
        overwrite(self._backend.qvel, self._own_twists, robots, twist)

    def lift(self, robots: Tensor) -> None:
        overwrite(self._backend.qpos, self._own_poses[:, 2:3], robots, LIFT)
        overwrite(self._backend.qvel, self._own_twists, robots, 0.0)

    def poses(self) -> Tensor:
        return self._backend.qpos[:, self._poses].float()

    def wheel_speeds(self) -> Tensor:
        qvel = self._backend.qvel
        return (qvel[:, self._dofs] if self._wheeled else qvel.new_zeros(len(qvel), len(self._dofs), 2)).float()


def overwrite(array: Tensor, columns: Tensor, robots: Tensor, values: Tensor | float) -> None:
    """In `array` `[world, ...]`, each robot has its row of `columns`. Give `values` to those of the mask."""
    array[:, columns] = torch.where(robots[..., None], values, array[:, columns])
