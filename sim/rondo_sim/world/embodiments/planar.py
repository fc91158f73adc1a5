"""Bodies for large swarms: a sphere on slides and a hinge, with no wheels, no floor and no weight.

It takes its robot's commands within the same limits, and answers them about as promptly as wheels do.
"""

import itertools

import mujoco
import numpy as np
import torch
from array_api_compat import array_namespace
from torch import Tensor

from rondo_core.robot.spec import Robot
from rondo_core.rules import BLUE, robot_names
from rondo_core.tracking import Array
from rondo_sim.backends import Backend
from rondo_sim.common.arrays import native, tensor, write_known
from rondo_sim.config.world import WorldConfig
from rondo_sim.robots.contacts import PLANAR_BIT, STANDING_BIT
from rondo_sim.robots.drivers import Drivers
from rondo_sim.robots.plant import Fields
from rondo_sim.world.embodiments.embodiment import LIFT, Draws, Embodiment
from rondo_sim.world.scene import SceneModel
from rondo_sim.world.state import Layout, Moment, State

RESPONSE = 0.035
"""The time constant of its velocity, in seconds: a Burger's, with its rotors' inertia."""
CENTRE = 0.1
"""The height of every sphere's centre, in metres. With all at one height, no contact pushes up or down."""
UNUSED = ("EQUALITY", "FRICTIONLOSS", "LIMIT", "SPRING", "DAMPER", "GRAVITY", "SENSOR", "CLAMPCTRL")
FEW_PAIRS = 400
"""Up to about so many, trying each pair of geoms is faster than MuJoCo's search for those that are near."""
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


class Planar(Embodiment):
    own_sensor = "wheel odometry"
    bodies_each, bytes_each = 1, 10_000

    @classmethod
    def check(cls, config: WorldConfig) -> None:
        if config.camera:
            raise ValueError(f"cameras need wheels or legs, and {config.kit(BLUE)[0].name} here is planar")
        if config.area.movables:
            raise ValueError("a ball or objects need real wheels to push them; set robot.planar to false")

    @classmethod
    def joints(cls, robot: Robot) -> tuple[str, ...]:
        return ()

    @classmethod
    def streamline(cls, spec: mujoco.MjSpec) -> None:
        for name in UNUSED:
            spec.option.disableflags |= int(getattr(mujoco.mjtDisableBit, f"mjDSBL_{name}"))
        geoms = spec.geoms
        bodies = [geom for geom in geoms if geom.contype]
        if len(bodies) * len(geoms) > FEW_PAIRS:
            return
        for index, geom in enumerate(geoms):
            geom.name = geom.name or f"geom{index}"
        for other, body in itertools.combinations(geoms, 2):  # The bodies come last, and their contacts have priority.
            if body.contype & other.conaffinity:
                spec.add_pair(
                    geomname1=other.name, geomname2=body.name, condim=1, solref=body.solref, solimp=body.solimp
                )
        for geom in geoms:
            geom.contype = geom.conaffinity = 0

    @classmethod
    def attach(cls, spec: mujoco.MjSpec, config: WorldConfig) -> None:
        spec.option.gravity = [0, 0, 0]
        for name, robot in zip(robot_names(config.teams), config.everyone, strict=True):
            add_planar(spec, name, robot, config.randomisation.command_delay[1])

    @classmethod
    def randomise(cls, scene: SceneModel, config: WorldConfig, fields: Fields, rng: np.random.Generator) -> Draws:
        """It has no friction and no limit of force, and every field is copied for every step of a world."""
        del fields["geom_friction"], fields["actuator_forcerange"]
        return {}

    def __init__(
        self, scene: SceneModel, config: WorldConfig, backend: Backend, drawn: Draws, generator: torch.Generator
    ) -> None:
        super().__init__(scene, config, backend, drawn, generator)
        robots = len(scene.names)
        self._drivers = Drivers(self.fleet, len(backend.qpos), generator.device)
        self._qpos, self._qvel = (values.unflatten(1, (robots, -1)) for values in (backend.qpos, backend.qvel))
        self.velocities = torch.arange(backend.qvel.shape[1], device=backend.qpos.device).view(robots, -1)[:, :YAW]
        self._xp = array_namespace(native(backend.qpos))

    def apply(self, commands: Tensor, working: Tensor | None, substeps: int) -> None:
        xp, twists = self._xp, self._single(self._drivers.send(commands)).swapaxes(0, 2)
        forwards, sideways, turn = self.fleet.each(lambda robot: robot.mover.motion(twists)).swapaxes(0, 2)
        yaw, turning = (self._single(array[..., YAW]) for array in (self._qpos, self._qvel))
        # The actuators push along the arena's axes, so they are aimed along the chord of the arc that is to come.
        seconds = substeps * self.fleet.robots[0].timestep
        half_arc = turning * (seconds / 2) + (turn - turning) * max(seconds / 2 - RESPONSE, 0)
        arc = abs(half_arc) + 1e-9
        shortening, course = xp.sin(arc) / arc, yaw + half_arc
        x, y = shortening * xp.cos(course), shortening * xp.sin(course)
        controls = xp.stack([forwards * x - sideways * y, forwards * y + sideways * x, turn], axis=1)
        native(self.backend.ctrl)[:] = controls.reshape(-1, len(commands)).T
        self.backend.step(substeps)
        # A contact is a knife edge: left alone, rounding would grow until one sphere slipped over another.
        native(self._qpos)[..., Z], native(self._qvel)[..., Z] = 0, 0

    def place(self, qpos: Tensor, qvel: Tensor, layout: Layout) -> None:
        position, heading, velocity = layout.position, layout.heading, layout.velocity
        qpos, qvel = qpos.view_as(self._qpos), qvel.view_as(self._qvel)
        qpos[..., X], qpos[..., Y], qpos[..., YAW] = position.real, position.imag, heading.angle()
        qvel[..., X], qvel[..., Y] = velocity.real, velocity.imag

    def reset(self, robots: Tensor, placed: object) -> None:
        self._drivers.reset(robots)

    def resume(self, moment: Moment, floor: np.ndarray) -> None:
        write_known(self._qvel[0], (..., YAW), moment.spin[:, 2])

    def lift(self, robots: Tensor) -> None:
        self._qpos[..., Z] = robots * LIFT
        self._qvel.masked_fill_(robots[..., None], 0)

    def poses(self) -> Tensor:
        x, y, yaw, z = self._qpos.unbind(-1)
        zero = torch.zeros_like(x)
        return torch.stack([x, y, z, (yaw / 2).cos(), zero, zero, (yaw / 2).sin()], -1).float()

    def read(self, obstacles: Tensor) -> State:
        """The wheels' speeds are those that would give it this motion."""
        xp, (x, y, yaw), (vx, vy, turn) = self._xp, self._single(self._qpos)[:Z], self._single(self._qvel)[:Z]
        heading, velocity = xp.cos(yaw) + 1j * xp.sin(yaw), vx + 1j * vy
        own = velocity * xp.conj(heading)

        def speeds(robot: Robot) -> Array:
            pair = xp.stack([own.real, own.imag if robot.holonomic else turn]).swapaxes(0, 2)
            return robot.mover.controls(pair)

        wheel_speeds = self.fleet.each(speeds, at_any_speed=True)
        return State(tensor((x + 1j * y).T), tensor(heading.T), obstacles, tensor(velocity.T), tensor(wheel_speeds))

    def _single(self, values: Tensor) -> Array:
        """A copy in single precision, with the worlds last."""
        array, xp = native(values).swapaxes(0, -1), self._xp
        copy = xp.empty(array.shape, dtype=xp.float32, device=array.device)
        copy[:] = array
        return copy
