"""Bodies for large swarms: a sphere on slides and a hinge, with no wheels, no floor and no weight.

It takes its robot's commands within the same limits, and answers them about as promptly as wheels do.
"""

import mujoco
import torch
from torch import Tensor

from rondo_sim.backends import Backend
from rondo_sim.chassis import LIFT
from rondo_sim.contacts import PLANAR_BIT, STANDING_BIT
from rondo_sim.fleet import Fleet
from rondo_sim.robot import Robot

RESPONSE = 0.035
"""The time constant of its velocity, in seconds: a Burger's, with its rotors' inertia."""
CENTRE = 0.1
"""The height of every sphere's centre, in metres. With all at one height, no contact pushes up or down."""
X, Y, YAW, Z = range(4)
"""A body's joints, in order. All but the last are driven."""


def add_planar(spec: mujoco.MjSpec, name: str, robot: Robot, delay: float) -> None:
    """Its mass and inertia are 1, before randomisation. `delay` is the longest that a command takes, in seconds."""
    body = spec.worldbody.add_body(pos=[0, 0, CENTRE], mass=1, inertia=[1, 1, 1], ipos=[0, 0, 0], explicitinertial=True)
    body.add_geom(
        size=[robot.radius, 0, 0],
        contype=STANDING_BIT | PLANAR_BIT * robot.solid,
        conaffinity=PLANAR_BIT * robot.solid,
        condim=1,
        priority=1,
        solref=[2 * robot.timestep, 1],
        solimp=[0.99, 0.995, 0.001, 0.5, 2],
    )
    slide, hinge = mujoco.mjtJoint.mjJNT_SLIDE, mujoco.mjtJoint.mjJNT_HINGE
    for joint, kind, axis in (("x", slide, [1, 0, 0]), ("y", slide, [0, 1, 0]), ("yaw", hinge, [0, 0, 1])):
        body.add_joint(name=f"{name}/{joint}", type=kind, axis=axis)
        actuator = spec.add_actuator(target=f"{name}/{joint}", trntype=mujoco.mjtTrn.mjTRN_JOINT)
        actuator.set_to_velocity(kv=1 / RESPONSE)
        # Interpolated, or steps this long would round every delay up to a whole one.
        actuator.nsample, actuator.delay, actuator.interp = int(delay / robot.timestep) + 2, delay, 1
    body.add_joint(type=slide, axis=[0, 0, 1])


class Planar:
    def __init__(self, fleet: Fleet, backend: Backend) -> None:
        self._fleet, self._backend, robots = fleet, backend, len(fleet.robots)
        self._qpos, self._qvel = (values.unflatten(1, (robots, 4)) for values in (backend.qpos, backend.qvel))
        self.velocities = torch.arange(4 * robots, device=backend.qpos.device).view(robots, 4)[:, :YAW]

    def drive(self, commands: Tensor, working: Tensor | None, substeps: int) -> None:
        forwards, sideways, turn = self._fleet.each(lambda robot: robot.mover.motion(commands)).unbind(-1)
        # The actuators push along the arena's axes, so they are aimed along the chord of the arc that is to come.
        seconds, turning = substeps * self._fleet.robots[0].timestep, self._qvel[..., YAW]
        half_arc = turning * seconds / 2 + (turn - turning) * max(seconds / 2 - RESPONSE, 0)
        chord = torch.polar(torch.sinc(half_arc / torch.pi), self._qpos[..., YAW] + half_arc)
        velocity = torch.complex(forwards, sideways) * chord
        self._backend.ctrl[:] = torch.stack([velocity.real, velocity.imag, turn], -1).flatten(1)
        self._backend.step(substeps)
        # A contact is a knife edge: left alone, rounding would grow until one sphere slipped over another.
        self._qpos[..., Z], self._qvel[..., Z] = 0, 0

    def put(self, robots: Tensor, position: Tensor, heading: Tensor, velocity: Tensor) -> None:
        zero = torch.zeros_like(position.real)
        for array, values in (
            (self._qpos, [position.real, position.imag, heading.angle(), zero]),
            (self._qvel, [velocity.real, velocity.imag, zero, zero]),
        ):
            array[:] = torch.where(robots[..., None], torch.stack(values, -1), array)

    def lift(self, robots: Tensor) -> None:
        self._qpos[..., Z] = robots * LIFT
        self._qvel.masked_fill_(robots[..., None], 0)

    def poses(self) -> Tensor:
        x, y, yaw, z = self._qpos.unbind(-1)
        zero = torch.zeros_like(x)
        return torch.stack([x, y, z, (yaw / 2).cos(), zero, zero, (yaw / 2).sin()], -1).float()

    def wheel_speeds(self) -> Tensor:
        """Those that would give it this motion."""
        vx, vy, turn, _ = self._qvel.unbind(-1)
        own = torch.complex(vx, vy) * torch.polar(torch.ones_like(vx), -self._qpos[..., YAW])
        twist = torch.stack([own.real, turn], -1).float()
        velocity = torch.view_as_real(own).float()
        return self._fleet.each(lambda robot: velocity if robot.holonomic else robot.drive.controls(twist))
