"""Quadrotors: rigid bodies on four motors, which follow velocities through their flight controller."""

from dataclasses import replace

import mujoco
import numpy as np
import torch
from torch import Tensor

from rondo_core.robot.spec import Robot
from rondo_core.rules import BLUE
from rondo_sim.backends import Backend
from rondo_sim.config.world import WorldConfig
from rondo_sim.robots.flight_controller import TUNING, FlightController
from rondo_sim.robots.models.rotors import Airframe
from rondo_sim.robots.plant import Fields, kept_under_drag
from rondo_sim.world.embodiments.embodiment import Draws
from rondo_sim.world.embodiments.free import FreeBodies, fill
from rondo_sim.world.scene import SceneModel
from rondo_sim.world.state import State

TOUCHDOWN = 0.02
"""A drone that lands by itself stops its motors this near the floor, in metres."""


class Flying(FreeBodies):
    own_sensor = "tracked velocity"
    stays_level = False

    @classmethod
    def check(cls, config: WorldConfig) -> None:
        if config.camera:
            raise ValueError(f"cameras need wheels or legs, and {config.kit(BLUE)[0].name} flies")

    @classmethod
    def obstacle_height(cls, robot: Robot) -> float:
        assert robot.flight
        return 2.5 * robot.flight.height

    @classmethod
    def randomise(cls, scene: SceneModel, config: WorldConfig, fields: Fields, rng: np.random.Generator) -> Draws:
        """What it needs to know of each drone, `[world, robot]`. The delay is taken out of `fields`."""
        model, motors = scene.model, scene.joint_actuators[:, 0]
        bodies = [scene.body_robot.tolist().index(robot) for robot in range(len(scene.names))]
        hover = fields["body_mass"][:, bodies] / model.body_mass[bodies] / fields["actuator_gainprm"][:, motors, 0]
        values = {name: np.full(hover.shape, TUNING.get(name, 0.0)) for name in Airframe.fitted}
        for robot, known in enumerate(config.known_ranges()):
            for name in filter(known.__contains__, Airframe.fitted):
                values[name][:, robot] = rng.uniform(*known[name], len(hover))
        return values | {"hover": hover, "command_delay": fields.pop("actuator_delay")[:, motors]}

    def __init__(
        self, scene: SceneModel, config: WorldConfig, backend: Backend, drawn: Draws, generator: torch.Generator
    ) -> None:
        super().__init__(scene, config, backend, drawn, generator)
        flight = scene.robots[0].flight
        assert flight is not None
        values = {name: backend.qpos.new_tensor(each, dtype=torch.float32) for name, each in drawn.items()}
        delays, timestep = values["command_delay"], scene.model.opt.timestep
        self._flight = flight
        self._controller = FlightController(scene.model, scene.joint_actuators[0], values["hover"], values)
        kept = kept_under_drag(drawn["drag"], timestep)
        self._kept = backend.qvel.new_tensor(kept)[..., None] if drawn["drag"].any() else None
        self._on_floor = self._heights
        self._heights = torch.full_like(self._on_floor, flight.height)
        steps = (delays / timestep)[..., None].expand(-1, -1, 3)
        self._lateness = torch.stack([steps.floor(), steps.ceil()]).long()
        self._older_share = steps.frac()
        """A delay that falls between two physics steps gives a mean of their commands."""
        self._sent = delays.new_zeros(int(self._lateness.max()) + 1, *steps.shape)
        """The velocities of the last physics steps, newest first."""

    def apply(self, commands: Tensor, working: Tensor | None, substeps: int) -> None:
        """Commands are level, and turn with the drone's heading. It holds its height, as the onboard node would."""
        _, _, height, w, _, _, z = self.backend.qpos[:, self._own_poses].float().unbind(-1)
        level = self.fleet.each(lambda robot: robot.mover.feasible(commands))
        velocity = torch.view_as_complex(level.contiguous()) * torch.complex(w, z).sgn().square()
        working = torch.ones_like(w, dtype=torch.bool) if working is None else working
        climb = torch.where(working, self._flight.hold(height), -self._flight.climb_speed)
        powered = working | (height > self._on_floor + TOUCHDOWN)
        self.fly(torch.stack([velocity.real, velocity.imag, climb], -1), powered, substeps)

    def fly(self, velocity: Tensor, powered: Tensor, substeps: int) -> None:
        """Follow velocities `[world, robot, 3]` in the arena's frame. Motors run only in the mask `powered`."""
        backend = self.backend
        for _ in range(substeps):
            self._sent = torch.cat([velocity[None], self._sent[:-1]])
            newer, older = self._sent.gather(0, self._lateness)
            attitude = backend.qpos[:, self._own_poses[:, 3:]].float()
            twist = backend.qvel[:, self._own_twists].float()
            thrusts = self._controller.step(newer.lerp(older, self._older_share), attitude, twist, powered)
            backend.ctrl[:, self._actuators] = thrusts.to(backend.ctrl.dtype)
            if self._kept is not None:
                backend.qvel[:, self._own_twists[:, :2]] *= self._kept
            backend.step(1)

    def reset(self, robots: Tensor, placed: object) -> None:
        """In a steady hover."""
        self._controller.settle(robots)
        self._sent = torch.where(robots[..., None], 0.0, self._sent)

    def read(self, obstacles: Tensor) -> State:
        return replace(super().read(obstacles), height=self.backend.qpos[:, self._poses[:, 2]].float())

    def in_the_way(self, state: State, broken: Tensor) -> Tensor:
        """Drones fly over one that has landed."""
        assert state.height is not None
        return broken & ~self._flight.below(state.height[:, : broken.shape[1]])

    def ground(self, robots: Tensor) -> None:
        """Set the masked drones down on the floor beneath them, with their motors still."""
        fill(self.backend.qpos, self._own_poses[:, 2:3], robots, self._on_floor[:, None])
        fill(self.backend.qvel, self._own_twists, robots, 0.0)
        self._controller.cut(robots)

    @classmethod
    def _commanded(cls, robot: mujoco.MjSpec) -> list[mujoco.MjsActuator]:
        """Its velocities are late, and not its motors."""
        return []
