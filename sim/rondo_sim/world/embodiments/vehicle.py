"""Robots of a lab's own kind, such as cars and boats, which take a twist."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import torch
from torch import Tensor

from rondo_core.errors import RondoError
from rondo_core.importing import source_of, traced
from rondo_core.readings import TWIST
from rondo_core.rules import BLUE
from rondo_core.settings import suggest
from rondo_sim.backends import Backend
from rondo_sim.common import quaternions
from rondo_sim.common.custom_code import checked, require_tensor
from rondo_sim.config.world import WorldConfig
from rondo_sim.robots.plant import Fields
from rondo_sim.world.embodiments.embodiment import Draws
from rondo_sim.world.embodiments.free import FreeBodies
from rondo_sim.world.scene import SceneModel
from rondo_sim.world.state import State


class Vehicle(FreeBodies):
    """Derive from this and write `controls`. Twists are `[world, robot, 2]`, in the columns of the spec's drive."""

    own_sensor = "wheel odometry"

    def controls(self, twists: Tensor) -> Mapping[str, Tensor]:
        """What the driver makes of twists that are within its limits: `[world, robot]` by the actuator's name."""
        raise RondoError(f"robot.embodiment: {type(self).__name__} needs a method controls(self, twists)")

    def odometry(self) -> Tensor:
        """The twists that the driver reports. Noise and delay are added to them."""
        return self.twists()

    def twists(self) -> Tensor:
        """How the robots really move now."""
        qpos, qvel = self.backend.qpos[:, self._own_poses].float(), self.backend.qvel[:, self._own_twists].float()
        motion = torch.cat([quaternions.unrotate(qpos[..., 3:], qvel[..., :3])[..., :2], qvel[..., 5:]], -1)
        return torch.stack([motion[..., TWIST.columns.index(name)] for name in self._command.columns], -1)

    def joint(self, name: str) -> tuple[Tensor, Tensor]:
        """A hinge's or a slide's position and velocity, each `[world, robot]`."""
        model = self.scene.model
        joints = self._named("joint", name, model.njnt)
        return self.backend.qpos[:, model.jnt_qposadr[joints]].float(), self.backend.qvel[
            :, model.jnt_dofadr[joints]
        ].float()

    @classmethod
    def check(cls, config: WorldConfig) -> None:
        if not config.robot.embodiment:
            robot = config.kit(BLUE)[0]
            raise ValueError(
                f"robot.embodiment: {robot.name} (kind: {robot.drive.kind}) leaves its actuators to a Vehicle of "
                "yours; name that as file.py:Class, or set robot.planar to simulate no model"
            )

    @classmethod
    def randomise(cls, scene: SceneModel, config: WorldConfig, fields: Fields, rng: np.random.Generator) -> Draws:
        return {}

    def __init__(
        self, scene: SceneModel, config: WorldConfig, backend: Backend, drawn: Draws, generator: torch.Generator
    ) -> None:
        super().__init__(scene, config, backend, drawn, generator)
        self._command = scene.robots[0].drive.command
        self._found: dict[tuple[str, str], list[int]] = {}

    def apply(self, commands: Tensor, working: Tensor | None, substeps: int) -> None:
        (file, line), ctrl = source_of(self.controls), self.backend.ctrl
        twists, returned = (
            self.fleet.each(lambda robot: robot.drive.feasible(commands)),
            f"{file}, line {line}: controls",
        )
        with traced("controls", file):
            controls = dict(self.controls(twists))
        for name, values in controls.items():
            values = require_tensor(values, [twists.shape[:2]], f"{returned} gave '{name}'", finite=False)
            ctrl[:, self._named("actuator", name, self.scene.model.nu)] = values.to(ctrl.dtype)
            if values.is_cpu and twists.isfinite().all() and not values.isfinite().all():
                raise RondoError(f"{returned} gave '{name}' values that are not finite")
        self.backend.step(substeps)

    def read(self, obstacles: Tensor) -> State:
        state, robots = super().read(obstacles), len(self.scene.names)
        twists = checked(self.odometry, [(len(state.position), robots, 2)])
        state.wheel_speeds[:, :robots] = self.fleet.each(lambda robot: robot.mover.controls(twists))
        return state

    @classmethod
    def _motor_range(cls, speed: float) -> float:
        """Some may steer, so none is narrowed. The drive's limits slow a slower robot."""
        return max(1.0, speed)

    def _named(self, kind: str, name: Any, count: int) -> list[int]:
        """The ids of each robot's joint or actuator of that name."""
        if (kind, name) not in self._found:
            find, first = getattr(self.scene.model, kind), f"{self.scene.names[0]}/"
            names = [each.name.removeprefix(first) for each in map(find, range(count)) if each.name.startswith(first)]
            if name not in names:
                mend = suggest(str(name), names) if names else f"give its {kind}s names"
                raise RondoError(f"{self.scene.robots[0].model} has no {kind} '{name}'; {mend}")
            self._found[kind, name] = [find(f"{robot}/{name}").id for robot in self.scene.names]
        return self._found[kind, name]
