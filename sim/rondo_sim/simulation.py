"""Robots in many worlds, driven by their commands, and perhaps a ball. It knows no game."""

import math
from dataclasses import dataclass, fields

import numpy as np
import psutil
import torch
from array_api_compat import array_namespace
from torch import Tensor
from torch.nn.functional import pad

from rondo_core.errors import RondoError
from rondo_core.rules import BALL
from rondo_sim.arrays import native, overwrite, surely_none, tensor
from rondo_sim.backends import Compute
from rondo_sim.chassis import Chassis
from rondo_sim.chassis.flying import Flying
from rondo_sim.chassis.free import Free
from rondo_sim.chassis.omni import OmniWheeled
from rondo_sim.chassis.planar import Planar
from rondo_sim.drivers import Drivers
from rondo_sim.fleet import Fleet
from rondo_sim.legs.skeleton import Holding, Posture, Skeleton
from rondo_sim.neighbours import CANDIDATES
from rondo_sim.randomisation import draw_fields, draw_legs, draw_plants, draw_rotors
from rondo_sim.robot import load_robot
from rondo_sim.scenario import Scenario
from rondo_sim.scene import compose, working_memory

MAX_VELOCITY = 1e3
"""Any joint faster than this, in m/s or rad/s, means that the physics has blown up."""


@dataclass(frozen=True)
class Layout:
    """Where things stand, in the arena's frame. Planar vectors are complex numbers, x + iy.

    The bodies are blue's robots, then red's, then the ball if there is one.
    """

    position: Tensor
    """`[world, body]`"""
    heading: Tensor
    """`[world, body]`, of unit length. A ball's means nothing."""
    obstacles: Tensor
    """`[world, obstacle]`"""
    velocity: Tensor
    """`[world, body]`"""

    def __getitem__(self, worlds: Tensor) -> "Layout":
        return Layout(*(getattr(self, field.name)[worlds] for field in fields(Layout)))

    def where(self, worlds: Tensor, other: "Layout") -> "Layout":
        """This in the worlds of a mask, and `other` in the rest."""
        pairs = ((getattr(self, field.name), getattr(other, field.name)) for field in fields(Layout))
        return Layout(*(torch.where(worlds[:, None], *pair) for pair in pairs))


@dataclass(frozen=True)
class State(Layout):
    wheel_speeds: Tensor
    """`[world, body, 2]`: left and right, in rad/s. They are 0 for whatever has no wheels."""
    posture: Posture | None = None
    """Of robots on legs."""
    height: Tensor | None = None
    """Of drones, `[world, body]`."""


@dataclass(frozen=True)
class Beginning:
    """A layout as the backend holds it, `[world, ...]`, so that a reset only copies rows."""

    qpos: Tensor
    qvel: Tensor
    mocap_pos: Tensor
    holding: Holding | None


class Simulation:
    def __init__(self, scenario: Scenario, worlds: int, seed: int, compute: Compute) -> None:
        _check_size(scenario, worlds)
        self.scenario, self.worlds, self.device = scenario, worlds, torch.device(compute.device)
        self.robot = load_robot(scenario.robot)
        """The recipe's, which sets the rates. `fleet` has every robot's own body."""
        self.scene = scene = compose(scenario, streamlined=self.robot.planar and compute.backend == "mujoco")
        self.fleet = Fleet(scene.robots, self.device)
        self._drivers = Drivers(self.fleet, worlds, self.device)
        self.generator = torch.Generator(self.device).manual_seed(seed)
        rng = np.random.default_rng(seed)
        varied, draws = draw_fields(scene, scenario, worlds, rng)
        loads = draw_legs(scene, scenario.randomisation, varied, rng) if self.robot.legs else (0, 0)
        bands = draw_plants(scene, scenario, varied, rng)
        self.payloads, self.zeros = (torch.tensor(values, dtype=torch.float32, device=self.device) for values in loads)
        """On legs, `[world, robot, ...]`: what the trunk carries, and the true angles that the joints take for 0."""
        self.dynamics = torch.tensor(draws, dtype=torch.float32, device=self.device)
        """`[world, body, 4]`, from -1 to 1: a robot's mass, friction, motor strength and command delay, or a ball's
        size, mass, sliding friction and rolling resistance."""
        model = scene.model
        if self.robot.planar:  # It has neither, and every field is copied for every step of a world.
            del varied["geom_friction"], varied["actuator_forcerange"]
        rotors = draw_rotors(scene, scenario, varied, rng) if self.robot.flight else {}
        self.backend = backend = compute.start(scene.spec, model, worlds, varied)
        self.chassis: Chassis
        if self.robot.flight:
            self.chassis = Flying(scene, self.fleet, backend, self.robot.flight, rotors)
        elif self.robot.planar:
            self.chassis = Planar(self.fleet, backend)
        else:
            dead_bands = self.zeros.new_tensor(bands) if bands.any() else None
            kind = OmniWheeled if any(kind.omni for kind in self.fleet.kinds) else Free
            self.chassis = kind(scene, self.fleet, backend, self.zeros, dead_bands)
        self._pushed = self.chassis.velocities[: len(scene.names)]
        self._defaults = backend.qpos.new_tensor(model.qpos0)
        owners = scene.body_robot[model.jnt_bodyid]
        widths = (
            np.diff(starts, append=end) for starts, end in ((model.jnt_qposadr, model.nq), (model.jnt_dofadr, model.nv))
        )
        self._owners = [torch.tensor(owners.repeat(each), device=self.device) for each in widths]
        """For each column of qpos, and of qvel, its robot; -1 for the ball."""
        self.skeleton = Skeleton(scene, self.robot.legs, backend, self.generator) if self.robot.legs else None
        self.geom_scales = torch.ones(worlds, model.ngeom, device=self.device)
        """`[world, geom]`: its size there, over its size in the model."""
        if scene.balls:
            ball = model.geom(BALL)
            self._ball_radius = backend.qpos.new_tensor(varied["geom_size"][:, ball.id, 0])
            self.geom_scales[:, ball.id] = self._ball_radius / ball.size[0]

    def step(self, commands: Tensor, substeps: int | None = None, working: Tensor | None = None) -> None:
        """Hold the commands `[world, robot, ...]` for some physics steps: by default, one control step.

        They reach the wheels through each robot's driver, which may truncate, clamp or reject them.
        Drones outside the mask `working` `[world, robot]` land.
        """
        substeps = substeps or self.robot.substeps
        self.push(substeps)
        self.chassis.drive(self._drivers.send(commands), working, substeps)

    def push(self, substeps: int, among: Tensor | None = None) -> None:
        """Give the random pushes of that many physics steps, to the robots of a mask `[world, robot]`."""
        settings = self.scenario.randomisation
        chance = torch.rand((self.worlds, len(self._pushed), 3), generator=self.generator, device=self.device)
        luck, kick = native(chance).swapaxes(0, 2)[0], native(chance).swapaxes(0, 2)[1:]
        pushed = luck < substeps * self.robot.timestep / settings.push_interval
        pushed = pushed if among is None else pushed & native(among).T
        native(self.backend.qvel).T[native(self._pushed).T] += (2 * kick - 1) * settings.push_speed * pushed

    def diverged(self) -> Tensor:
        """The mask of worlds whose physics has blown up, and which need a reset."""
        qpos, qvel = native(self.backend.qpos), native(self.backend.qvel)
        return tensor(~((abs(qvel) < MAX_VELOCITY).all(1) & (abs(qpos) < math.inf).all(1)))

    def prepare(self, layout: Layout) -> Beginning:
        """It draws the poses of robots on legs."""
        backend, own = self.backend, slice(len(self.scene.names))
        qpos, qvel = self._defaults.repeat(self.worlds, 1), backend.qvel.new_zeros(backend.qvel.shape)
        self.chassis.place(qpos, qvel, layout.position[:, own], layout.heading[:, own], layout.velocity[:, own])
        if self.scene.balls:
            qpos[:, -7:], qvel[:, -6:] = self._rolling(layout.position[:, -1], layout.velocity[:, -1])
        obstacles = pad(torch.view_as_real(layout.obstacles), (0, 1)).to(backend.mocap_pos.dtype)
        return Beginning(qpos, qvel, obstacles, self.skeleton.pose(qpos) if self.skeleton else None)

    def begin(self, worlds: Tensor, beginning: Beginning) -> None:
        """Reset the masked worlds to their rows of `beginning`."""
        if surely_none(worlds):
            return
        backend = self.backend
        backend.reset(worlds)
        overwrite(backend.qpos, worlds, beginning.qpos)
        overwrite(backend.qvel, worlds, beginning.qvel)
        overwrite(backend.mocap_pos, worlds, beginning.mocap_pos)
        self.chassis.settle(worlds[:, None])
        self._drivers.reset(worlds[:, None])
        if self.skeleton and beginning.holding:
            self.skeleton.hold(worlds, beginning.holding)

    def reset(self, worlds: Tensor, layout: Layout) -> None:
        """Put the masked worlds' bodies at their rows of `layout`."""
        self.begin(worlds, self.prepare(layout))

    def put(self, robots: Tensor, beginning: Beginning) -> None:
        """Put the robots of a mask `[world, robot]` at their places in `beginning`. They have no legs."""
        if surely_none(robots):
            return
        bodies = pad(robots, (0, 1))
        overwrite(self.backend.qpos, bodies[:, self._owners[0]], beginning.qpos)
        overwrite(self.backend.qvel, bodies[:, self._owners[1]], beginning.qvel)
        self.chassis.settle(robots)
        self._drivers.reset(robots)

    def put_ball(self, worlds: Tensor, position: Tensor, velocity: Tensor) -> None:
        """Set the masked worlds' ball down on the floor, rolling. All are `[world]`."""
        pose, twist = self._rolling(position, velocity)
        overwrite(self.backend.qpos[:, -7:], worlds, pose)
        overwrite(self.backend.qvel[:, -6:], worlds, twist)

    def poses(self) -> Tensor:
        """`[world, body, 7]`, as MuJoCo writes a pose: of each body, then each obstacle, then the world itself."""
        upright = pad(pad(pad(self.backend.mocap_pos, (0, 0, 0, 1)), (0, 1), value=1), (0, 3))
        return torch.cat([self.chassis.poses(), upright.float()], 1)

    def read(self) -> State:
        position, heading, velocity, wheel_speeds, height = self.chassis.read()
        x, y, _ = native(self.backend.mocap_pos).swapaxes(0, 2)
        obstacles = array_namespace(x).empty(x.shape, dtype=native(position).dtype, device=x.device)
        obstacles.real[:], obstacles.imag[:] = x, y
        return State(
            position=position,
            heading=heading,
            obstacles=tensor(obstacles.T),
            velocity=velocity,
            wheel_speeds=wheel_speeds,
            posture=self.skeleton.read() if self.skeleton else None,
            height=height if self.robot.flight else None,
        )

    def _rolling(self, position: Tensor, velocity: Tensor) -> tuple[Tensor, Tensor]:
        """The ball's qpos and qvel."""
        zero, radius, vx, vy = torch.zeros_like(self._ball_radius), self._ball_radius, velocity.real, velocity.imag
        pose = torch.stack([position.real, position.imag, radius, zero + 1, zero, zero, zero], -1)
        return pose, torch.stack([vx, vy, zero, -vy / radius, vx / radius, zero], -1)


def _check_size(scenario: Scenario, worlds: int) -> None:
    robots, obstacles = sum(scenario.teams), scenario.arena.obstacles
    # Each robot draws sight lines to its nearest opponents, past its nearest obstacles.
    each = robots * (30_000 + 50 * min(max(scenario.teams), CANDIDATES) * min(obstacles, CANDIDATES))
    total, stepping = psutil.virtual_memory().total, working_memory(scenario)
    most = max(0, total - stepping) // each
    if worlds > most:
        mend = "lower training.worlds, teams or arena.obstacles"
        raise RondoError(
            f"{worlds:,} worlds of {robots:,} robots and {obstacles:,} obstacles do not fit in memory: they need "
            f"{(stepping + worlds * each) / 1e9:,.1f} GB, and this machine's {total / 1e9:,.1f} GB holds {most:,}; "
            + mend
            + ("" if load_robot(scenario.robot).planar or scenario.pitch else ", or set robot.planar")
        )
