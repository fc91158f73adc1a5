"""What robots on a free joint share, whether they have wheels, legs or rotors."""

import mujoco
import numpy as np
import torch
from array_api_compat import array_namespace
from torch import Tensor

from rondo_core.tracking import Array
from rondo_sim.backends import Backend
from rondo_sim.common.arrays import native, surely_none, tensor, unit, write_known
from rondo_sim.config.world import WorldConfig
from rondo_sim.world.embodiments.embodiment import LIFT, Draws, Embodiment
from rondo_sim.world.scene import SceneModel
from rondo_sim.world.state import Layout, Moment, State


class FreeBodies(Embodiment):
    def __init__(
        self, scene: SceneModel, config: WorldConfig, backend: Backend, drawn: Draws, generator: torch.Generator
    ) -> None:
        super().__init__(scene, config, backend, drawn, generator)
        model, robots, device = scene.model, len(scene.names), generator.device
        free = model.jnt_type == mujoco.mjtJoint.mjJNT_FREE
        self._poses = torch.tensor(model.jnt_qposadr[free, None] + np.arange(7), device=device)
        twists = torch.tensor(model.jnt_dofadr[free, None] + np.arange(6), device=device)
        self._twists, self.velocities = twists, twists[:, :2]
        self._own_poses, self._own_twists = self._poses[:robots], twists[:robots]
        self._heights = torch.tensor(model.qpos0, dtype=torch.float32, device=device)[self._own_poses[:, 2]]
        self._actuators = torch.tensor(scene.joint_actuators, device=device)
        self._xp = array_namespace(native(self._heights))

    def place(self, qpos: Tensor, qvel: Tensor, layout: Layout) -> object:
        robots = len(self._heights)
        position, heading, velocity = (each[:, :robots] for each in (layout.position, layout.heading, layout.velocity))
        qpos[:, self._own_poses] = upright(position, heading, self._heights).to(qpos.dtype)
        qvel[:, self._own_twists[:, :2]] = torch.stack([velocity.real, velocity.imag], -1).to(qvel.dtype)
        return None

    def resume(self, moment: Moment, floor: np.ndarray) -> None:
        qpos, qvel, robots = self.backend.qpos[0], self.backend.qvel[0], len(self._heights)
        heights = qpos[self._poses[:, 2]].cpu().numpy() + floor
        heights[robots:] = np.fmax(heights, moment.attitude[:, 0])[robots:]
        write_known(qpos, self._poses[:, 2], heights)
        write_known(qvel, self._twists[robots:, 2], moment.climb[robots:])
        if self.stays_level:
            write_known(qvel, self._own_twists[:, 5], moment.spin[:robots, 2])
        else:
            write_known(qpos, self._own_poses[:, 2:], moment.attitude[:robots])
            write_known(qvel, self._own_twists[:, 2:], np.column_stack([moment.climb, moment.spin])[:robots])

    def lift(self, robots: Tensor) -> None:
        if not surely_none(robots):
            fill(self.backend.qpos, self._own_poses[:, 2:3], robots, LIFT)
            fill(self.backend.qvel, self._own_twists, robots, 0.0)

    def poses(self) -> Tensor:
        return self.backend.qpos[:, self._poses].float()

    def read(self, obstacles: Tensor) -> State:
        x, y, _, qw, qx, qy, qz = self._columns(self.backend.qpos, self._poses)
        forwards = 1 - 2 * (qy * qy + qz * qz) + 2j * (qx * qy + qw * qz)
        vx, vy = self._columns(self.backend.qvel, self.velocities)
        wheel_speeds = self._xp.zeros((2, *x.shape), dtype=x.dtype, device=x.device)
        return State(
            position=tensor((x + 1j * y).T),
            heading=tensor(unit(forwards).T),
            obstacles=obstacles,
            velocity=tensor((vx + 1j * vy).T),
            wheel_speeds=tensor(wheel_speeds.swapaxes(0, 2)),
        )

    def _hold(self, controls: Array, substeps: int) -> None:
        """Give the drives' actuators these controls, and step the physics."""
        ctrl = native(self.backend.ctrl)
        ctrl[:, native(self._actuators)] = self._xp.astype(controls, ctrl.dtype)
        self.backend.step(substeps)

    def _columns(self, array: Tensor, index: Tensor) -> Array:
        """`[column, body, world]`"""
        return self._xp.astype(native(array).T[native(index).T], self._xp.float32, copy=False)


def upright(position: Tensor, heading: Tensor, height: Tensor | float) -> Tensor:
    """`[..., 7]`: a free joint's qpos."""
    half_turn, zero = heading.angle() / 2, torch.zeros_like(position.real)
    return torch.stack([position.real, position.imag, zero + height, half_turn.cos(), zero, zero, half_turn.sin()], -1)


def fill(array: Tensor, columns: Tensor, robots: Tensor, values: Tensor | float) -> None:
    """In `array` `[world, ...]`, each robot has its row of `columns`. Give `values` to those of the mask."""
    array[:, columns] = torch.where(robots[..., None], values, array[:, columns])
