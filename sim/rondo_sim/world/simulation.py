"""Robots and objects in many worlds, driven by the robots' commands. It knows no task, and no kind of robot."""

import math
from contextlib import nullcontext
from dataclasses import dataclass

import numpy as np
import psutil
import torch
from array_api_compat import array_namespace
from torch import Tensor
from torch.nn.functional import pad

from rondo_core.errors import RondoError
from rondo_core.importing import source_of, traced
from rondo_sim.backends import Compute
from rondo_sim.common.arrays import native, overwrite, surely_none, tensor
from rondo_sim.config.world import WorldConfig
from rondo_sim.robots.loading import load_robot
from rondo_sim.world.arenas import ArenaRange, Arenas
from rondo_sim.world.builder import compose, embodiment_of, working_memory
from rondo_sim.world.embodiments.free import upright
from rondo_sim.world.floor_plans import FloorPlans
from rondo_sim.world.randomisation import draw_fields
from rondo_sim.world.state import Layout, State

MAX_VELOCITY = 1e3
"""Any joint faster than this, in m/s or rad/s, means that the physics has blown up."""


@dataclass(frozen=True)
class Beginning:
    """A layout as the backend holds it, `[world, ...]`, so that a reset only copies rows."""

    qpos: Tensor
    qvel: Tensor
    mocap_pos: Tensor
    placed: object
    """What the embodiment keeps of it."""


class Simulation:
    def __init__(
        self, scenario: WorldConfig, worlds: int, seed: int, compute: Compute, arenas: ArenaRange | None = None
    ) -> None:
        _check_size(scenario, worlds)
        self.scenario, self.worlds, self.device = scenario, worlds, torch.device(compute.device)
        self.robot = load_robot(scenario.robot)
        """The recipe's, which sets the rates. `fleet` has every robot's own body."""
        streamlined = compute.backend == "mujoco"
        self.floor_plans = plans = FloorPlans(scenario, scenario.floor_plans(worlds, seed))
        self.walls = torch.tensor(plans.table(), dtype=torch.float32, device=self.device).expand(worlds, -1, -1)
        """`[world, wall, 4]`, as in `FloorPlans.table`."""
        self.scene = scene = compose(plans.modelled(), streamlined)
        self.generator = torch.Generator(self.device).manual_seed(seed)
        model, kind, rng = scene.model, embodiment_of(scenario), np.random.default_rng(seed)
        fields, draws = draw_fields(scene, scenario, worlds, rng)
        self.arenas = Arenas(scenario, arenas or ArenaRange(), worlds, seed, self.device)
        if self.arenas.varied:
            fields["geom_pos"] = self.arenas.each(lambda each: compose(each, streamlined).model.geom_pos)
        if plans.varied:
            if compute.backend == "isaac":
                raise RondoError("on isaac all worlds have one floor plan; give arena.map or arena.walls")
            plans.vary(model, fields)
        drawn = kind.randomise(scene, scenario, fields, rng)
        self.dynamics = torch.tensor(draws, dtype=torch.float32, device=self.device)
        """`[world, body, 4]`, from -1 to 1: a robot's or a box's mass, friction, motor strength and command delay, or
        a ball's size, mass, sliding friction and rolling resistance."""
        self.backend = backend = compute.start(scene.spec, model, worlds, fields)
        with traced(kind.__name__, source_of(kind.__init__)[0]) if scenario.robot.embodiment else nullcontext():
            self.embodiment = kind(scene, scenario, backend, drawn, self.generator)
        self.fleet = self.embodiment.fleet
        self._pushed = self.embodiment.velocities[: len(scene.names)]
        self.push_speed = scenario.randomisation.push_speed
        self._defaults = backend.qpos.new_tensor(model.qpos0)
        owners = scene.body_robot[model.jnt_bodyid]
        widths = np.diff(model.jnt_qposadr, append=model.nq), np.diff(model.jnt_dofadr, append=model.nv)
        self._owners = [torch.tensor(owners.repeat(each), device=self.device) for each in widths]
        """For each column of qpos, and of qvel, its robot; -1 for an object."""
        self.geom_scales = torch.ones(worlds, model.ngeom, device=self.device)
        """`[world, geom]`: its size there, over its size in the model."""
        sensors = map(model.sensor, range(model.nsensor))
        self._sensors = {each.name: slice(each.adr[0], each.adr[0] + each.dim[0]) for each in sensors}
        self._radii = {}
        """Of each ball, `[world]`."""
        for ball in map(model.geom, scene.balls):
            self._radii[ball.name] = backend.qpos.new_tensor(fields["geom_size"][:, ball.id, 0])
            self.geom_scales[:, ball.id] = self._radii[ball.name] / ball.size[0]

    def step(self, commands: Tensor, substeps: int | None = None, working: Tensor | None = None) -> None:
        """Hold the commands `[world, robot, ...]` for some physics steps: by default, one control step.

        `working` `[world, robot]` is the mask of robots that are in play.
        """
        substeps = substeps or self.robot.substeps
        self.push(substeps)
        self.embodiment.apply(commands, working, substeps)

    def push(self, substeps: int, among: Tensor | None = None) -> None:
        """Give the random pushes of that many physics steps, to the robots of a mask `[world, robot]`."""
        settings = self.scenario.randomisation
        chance = torch.rand((self.worlds, len(self._pushed), 3), generator=self.generator, device=self.device)
        luck, kick = native(chance).swapaxes(0, 2)[0], native(chance).swapaxes(0, 2)[1:]
        pushed = luck < substeps * self.robot.timestep / settings.push_interval
        pushed = pushed if among is None else pushed & native(among).T
        native(self.backend.qvel).T[native(self._pushed).T] += (2 * kick - 1) * self.push_speed * pushed

    def diverged(self) -> Tensor:
        """The mask of worlds whose physics has blown up, and which need a reset."""
        qpos, qvel = native(self.backend.qpos), native(self.backend.qvel)
        return tensor(~((abs(qvel) < MAX_VELOCITY).all(1) & (abs(qpos) < math.inf).all(1)))

    def prepare(self, layout: Layout) -> Beginning:
        backend = self.backend
        qpos, qvel = self._defaults.repeat(self.worlds, 1), backend.qvel.new_zeros(backend.qvel.shape)
        placed = self.embodiment.place(qpos, qvel, layout)
        for body, name in enumerate(self.scene.objects, len(self.scene.names)):
            pose, twist = self.scene.columns(name)
            motion = layout.position[:, body], layout.heading[:, body], layout.velocity[:, body]
            qpos[:, pose], qvel[:, twist] = self._on_the_floor(name, *motion)
        obstacles = pad(torch.view_as_real(layout.obstacles), (0, 1)).to(backend.mocap_pos.dtype)
        return Beginning(qpos, qvel, obstacles, placed)

    def begin(self, worlds: Tensor, beginning: Beginning) -> None:
        """Reset the masked worlds to their rows of `beginning`."""
        if surely_none(worlds):
            return
        backend = self.backend
        backend.reset(worlds)
        overwrite(backend.qpos, worlds, beginning.qpos)
        overwrite(backend.qvel, worlds, beginning.qvel)
        overwrite(backend.mocap_pos, worlds, beginning.mocap_pos)
        self.embodiment.reset(worlds[:, None], beginning.placed)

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
        self.embodiment.reset(robots, beginning.placed)

    def put_object(self, name: str, worlds: Tensor, position: Tensor, velocity: Tensor) -> None:
        """Set the masked worlds' object down on the floor. All are `[world]`."""
        pose, twist = self._on_the_floor(name, position, torch.ones_like(position), velocity)
        in_qpos, in_qvel = self.scene.columns(name)
        overwrite(self.backend.qpos[:, in_qpos], worlds, pose)
        overwrite(self.backend.qvel[:, in_qvel], worlds, twist)

    def poses(self) -> Tensor:
        """`[world, body, 7]`, as MuJoCo writes a pose: of each body, then each obstacle, then the world itself."""
        standing = pad(pad(pad(self.backend.mocap_pos, (0, 0, 0, 1)), (0, 1), value=1), (0, 3))
        return torch.cat([self.embodiment.poses(), standing.float()], 1)

    def read(self) -> State:
        x, y, _ = native(self.backend.mocap_pos).swapaxes(0, 2)
        xp = array_namespace(x)
        obstacles = xp.empty(x.shape, dtype=xp.complex64, device=x.device)
        obstacles.real[:], obstacles.imag[:] = x, y
        state = self.embodiment.read(tensor(obstacles.T))
        for name, columns in self._sensors.items():
            state.sensors[name] = self.backend.sensordata[:, columns].to(torch.float32, copy=True)
        return state

    def _on_the_floor(self, name: str, position: Tensor, heading: Tensor, velocity: Tensor) -> tuple[Tensor, Tensor]:
        """An object's qpos and qvel. A ball rolls."""
        zero = self._defaults.new_zeros(self.worlds)
        vx, vy = velocity.real + zero, velocity.imag + zero
        if (radius := self._radii.get(name)) is None:
            height = float(self.scene.model.body(name).pos[2])
            return upright(position, heading, zero + height), torch.stack([vx, vy, zero, zero, zero, zero], -1)
        pose = upright(position, torch.ones_like(heading), radius)
        return pose, torch.stack([vx, vy, zero, -vy / radius, vx / radius, zero], -1)


def _check_size(scenario: WorldConfig, worlds: int) -> None:
    robots, obstacles = sum(scenario.teams), scenario.arena.obstacles
    each = 30_000 * robots + 1000 * obstacles
    total, stepping = psutil.virtual_memory().total, working_memory(scenario)
    most = max(0, total - stepping) // each
    if worlds > most:
        mend = "lower training.worlds, teams or arena.obstacles"
        raise RondoError(
            f"{worlds:,} worlds of {robots:,} robots and {obstacles:,} obstacles do not fit in memory: they need "
            f"{(stepping + worlds * each) / 1e9:,.1f} GB, and this machine's {total / 1e9:,.1f} GB holds {most:,}; "
            + mend
            + ("" if scenario.robot.planar or scenario.area.movables else ", or set robot.planar")
        )
