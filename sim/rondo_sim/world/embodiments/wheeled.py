"""Robots on driven wheels."""

import numpy as np
import torch
from torch import Tensor

from rondo_core.robot.differential import DifferentialDrive
from rondo_core.tracking import Array
from rondo_sim.backends import Backend
from rondo_sim.common.arrays import native, write_known
from rondo_sim.config.world import WorldConfig
from rondo_sim.robots.drivers import Drivers
from rondo_sim.robots.plant import Fields, past_dead_band
from rondo_sim.world.embodiments.embodiment import Draws
from rondo_sim.world.embodiments.free import FreeBodies
from rondo_sim.world.randomisation import draw_plants
from rondo_sim.world.scene import SceneModel
from rondo_sim.world.state import Moment, State


class Wheeled(FreeBodies):
    own_sensor = "wheel odometry"

    @classmethod
    def randomise(cls, scene: SceneModel, config: WorldConfig, fields: Fields, rng: np.random.Generator) -> Draws:
        bands = np.zeros((len(fields["body_mass"]), len(scene.names), 1))
        for index, (robot, values) in enumerate(
            zip(scene.robots, draw_plants(scene, config, fields, rng), strict=True)
        ):
            if isinstance(robot.drive, DifferentialDrive) and "dead_band" in values:
                bands[:, index, 0] = values["dead_band"] / robot.drive.wheel_radius
        return {"dead_bands": bands}

    def __init__(
        self, scene: SceneModel, config: WorldConfig, backend: Backend, drawn: Draws, generator: torch.Generator
    ) -> None:
        super().__init__(scene, config, backend, drawn, generator)
        self._drivers = Drivers(self.fleet, len(backend.qpos), generator.device)
        self._dofs = torch.tensor(scene.joint_dofs, device=generator.device)
        self._dead_bands = self._heights.new_tensor(drawn["dead_bands"]) if drawn["dead_bands"].any() else None

    def apply(self, commands: Tensor, working: Tensor | None, substeps: int) -> None:
        obeyed = native(self._drivers.send(commands))
        controls = self.fleet.each(lambda robot: robot.mover.controls(obeyed), at_any_speed=True)
        if self._dead_bands is not None:
            controls = past_dead_band(controls, native(self._dead_bands))
        self._hold(self._to_joints(controls), substeps)

    def reset(self, robots: Tensor, placed: object) -> None:
        self._drivers.reset(robots)

    def resume(self, moment: Moment, floor: np.ndarray) -> None:
        super().resume(moment, floor)
        state, robots = self.read(torch.empty(0)), len(self._dofs)
        speed = (state.velocity * state.heading.conj()).real[:1, :robots]
        self._roll(torch.stack([speed, speed.new_tensor(moment.spin[None, :robots, 2])], -1))

    def read(self, obstacles: Tensor) -> State:
        state = super().read(obstacles)
        native(state.wheel_speeds).swapaxes(0, 2)[:, : len(self._dofs)] = self._wheel_speeds()
        return state

    def _roll(self, twists: Tensor) -> None:
        """Turn the first world's wheels as fast as those twists need."""
        speeds = self.fleet.each(lambda robot: robot.mover.controls(twists))
        write_known(self.backend.qvel[0], self._dofs, speeds[0].cpu().numpy())

    def _to_joints(self, controls: Array) -> Array:
        return controls

    def _wheel_speeds(self) -> Array:
        """`[2, robot, world]`"""
        return self._columns(self.backend.qvel, self._dofs)
