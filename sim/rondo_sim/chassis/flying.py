"""Quadrotors: rigid bodies on four motors, which follow velocities through their flight controller."""

from collections.abc import Mapping

import numpy as np
import torch
from torch import Tensor

from rondo_core.flight import Flight
from rondo_sim.backends import Backend
from rondo_sim.chassis.free import Free, fill
from rondo_sim.fleet import Fleet
from rondo_sim.flight_controller import FlightController
from rondo_sim.plant import kept_under_drag
from rondo_sim.scene import Scene

TOUCHDOWN = 0.02
"""A drone that lands by itself stops its motors this near the floor, in metres."""


class Flying(Free):
    def __init__(
        self, scene: Scene, fleet: Fleet, backend: Backend, flight: Flight, drawn: Mapping[str, np.ndarray]
    ) -> None:
        """`drawn` has each drone's own values, `[world, robot]`, as `draw_rotors` gives them."""
        values = {name: backend.qpos.new_tensor(each, dtype=torch.float32) for name, each in drawn.items()}
        delays, timestep = values["command_delay"], scene.model.opt.timestep
        super().__init__(scene, fleet, backend, torch.zeros_like(delays))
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

    def drive(self, commands: Tensor, working: Tensor | None, substeps: int) -> None:
        """Commands are level, and turn with the drone's heading. It holds its height, as the onboard node would."""
        _, _, height, w, _, _, z = self._backend.qpos[:, self._own_poses].float().unbind(-1)
        level = self._fleet.each(lambda robot: robot.mover.feasible(commands))
        velocity = torch.view_as_complex(level.contiguous()) * torch.complex(w, z).sgn().square()
        working = torch.ones_like(w, dtype=torch.bool) if working is None else working
        climb = torch.where(working, self._flight.hold(height), -self._flight.climb_speed)
        powered = working | (height > self._on_floor + TOUCHDOWN)
        self.fly(torch.stack([velocity.real, velocity.imag, climb], -1), powered, substeps)

    def fly(self, velocity: Tensor, powered: Tensor, substeps: int) -> None:
        """Follow velocities `[world, robot, 3]` in the arena's frame. Motors run only in the mask `powered`."""
        backend = self._backend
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

    def settle(self, robots: Tensor) -> None:
        """In a steady hover."""
        self._controller.settle(robots)
        self._sent = torch.where(robots[..., None], 0.0, self._sent)

    def ground(self, robots: Tensor) -> None:
        """Set the masked drones down on the floor beneath them, with their motors still."""
        fill(self._backend.qpos, self._own_poses[:, 2:3], robots, self._on_floor[:, None])
        fill(self._backend.qvel, self._own_twists, robots, 0.0)
        self._controller.cut(robots)
