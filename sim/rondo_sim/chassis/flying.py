"""Quadrotors: rigid bodies on four motors, under the velocity controller that runs on board.

It is a cascade, as in a Crazyflie's firmware: velocity gives a wanted force, its direction a wanted attitude, and
that the body rates, the torques and each motor's thrust.
"""

import math

import numpy as np
import torch
from torch import Tensor

from rondo_core.flight import Flight
from rondo_sim.backends import Backend
from rondo_sim.chassis.free import Free, fill
from rondo_sim.fleet import Fleet
from rondo_sim.quaternions import unrotate
from rondo_sim.scene import Scene

GRAVITY = 9.81
VELOCITY_GAIN, CLIMB_GAIN, TRIM_GAIN, ATTITUDE_GAIN, RATE_GAIN = 3.5, 6.0, 0.4, 10.0, 28.0
"""In 1/s, but for the trim, in 1/m: it integrates the error in climb rate into a factor on thrust."""
STEEPEST = math.tan(math.radians(20))
MOTOR_LAG = 0.025
"""The time constant of a rotor's thrust, in seconds."""
TOUCHDOWN = 0.02
"""A drone that lands by itself stops its motors this near the floor, in metres."""


class Flying(Free):
    def __init__(
        self, scene: Scene, fleet: Fleet, backend: Backend, flight: Flight, hover: Tensor, delays: Tensor
    ) -> None:
        """Each drone needs `hover` times the nominal thrust, and gets commands `delays` seconds late."""
        super().__init__(scene, fleet, backend, hover)
        model, self._flight, self._hover = scene.model, flight, hover
        self._timestep, self._on_floor = model.opt.timestep, self._heights
        self._heights = torch.full_like(self._on_floor, flight.height)
        body, motors = scene.body_robot.tolist().index(0), scene.joint_actuators[0]
        (x, y, _), gear = model.site_pos[model.actuator_trnid[motors, 0]].T, model.actuator_gear[motors]
        wrench = np.stack([np.ones(4), y, -x, gear[:, 5]])
        inertia = [model.body_subtreemass[body], *model.body_inertia[body]]
        self._mixer = hover.new_tensor((np.linalg.inv(wrench) * inertia).T)
        """From the acceleration along the thrust and about each axis to the four thrusts."""
        self._most = float(model.actuator_ctrlrange[motors[0], 1])
        self._trim, self._thrusts = hover.clone(), self._hovering()
        self._lateness = (delays / self._timestep).round().long()[None, ..., None].expand(-1, -1, -1, 3)
        self._sent = hover.new_zeros(int(self._lateness.max()) + 1, *hover.shape, 3)
        """The velocities of the last physics steps, newest first."""

    def drive(self, commands: Tensor, working: Tensor | None, substeps: int) -> None:
        """Commands are level, and turn with the drone's heading. It holds its height, as the onboard node would."""
        _, _, height, w, _, _, z = self.poses().unbind(-1)
        level = self._fleet.each(lambda robot: robot.mover.feasible(commands))
        velocity = torch.view_as_complex(level.contiguous()) * torch.complex(w, z).sgn().square()
        working = torch.ones_like(w, dtype=torch.bool) if working is None else working
        climb = torch.where(working, self._flight.hold(height), -self._flight.climb_speed)
        powered = working | (height > self._on_floor + TOUCHDOWN)
        self.fly(torch.stack([velocity.real, velocity.imag, climb], -1), powered, substeps)

    def fly(self, velocity: Tensor, powered: Tensor, substeps: int) -> None:
        """Follow velocities `[world, robot, 3]` in the arena's frame. Motors run only in the mask `powered`."""
        backend, powered = self._backend, powered[..., None]
        for _ in range(substeps):
            self._sent = torch.cat([velocity[None], self._sent[:-1]])
            wanted = self._control(self._sent.gather(0, self._lateness)[0]) * powered
            self._thrusts = torch.lerp(self._thrusts, wanted, 1 - math.exp(-self._timestep / MOTOR_LAG))
            backend.ctrl[:, self._actuators] = self._thrusts.to(backend.ctrl.dtype)
            backend.step(1)
        self._trim = torch.where(powered[..., 0], self._trim, self._hover)

    def settle(self, robots: Tensor) -> None:
        """In a steady hover."""
        self._trim = torch.where(robots, self._hover, self._trim)
        self._thrusts = torch.where(robots[..., None], self._hovering(), self._thrusts)
        self._sent = torch.where(robots[..., None], 0.0, self._sent)

    def ground(self, robots: Tensor) -> None:
        """Set the masked drones down on the floor beneath them, with their motors still."""
        fill(self._backend.qpos, self._own_poses[:, 2:3], robots, self._on_floor[:, None])
        fill(self._backend.qvel, self._own_twists, robots, 0.0)
        self._thrusts = self._thrusts * ~robots[..., None]

    def _hovering(self) -> Tensor:
        return GRAVITY * self._hover[..., None] * self._mixer[0]

    def _control(self, wanted: Tensor) -> Tensor:
        """Each motor's thrust, `[world, robot, 4]`."""
        twist, attitude = self._backend.qvel[:, self._own_twists].float(), self.poses()[..., 3:]
        error = wanted - twist[..., :3]
        self._trim = (self._trim + TRIM_GAIN * self._timestep * error[..., 2]).clamp(0.5, 2)
        up = (GRAVITY + CLIMB_GAIN * error[..., 2:]).clamp(GRAVITY / 2, 1.5 * GRAVITY)
        force = torch.cat([(VELOCITY_GAIN * error[..., :2]).clamp(-STEEPEST * up, STEEPEST * up), up], -1)
        # Into the body's frame, where the turn that brings its z onto the force is z × force.
        x, y, z = unrotate(attitude, force).unbind(-1)
        rates = torch.stack([-y, x, torch.zeros_like(x)], -1) * (ATTITUDE_GAIN / up)
        accelerations = torch.cat([(z * self._trim)[..., None], RATE_GAIN * (rates - twist[..., 3:])], -1)
        return (accelerations @ self._mixer).clamp(0, self._most)
