"""Robots in many worlds, driven by twists. It knows no game."""

from dataclasses import dataclass

import numpy as np
import psutil
import torch
from torch import Tensor

from rondo_core.errors import RondoError
from rondo_sim.backends import Compute
from rondo_sim.randomisation import draw_fields
from rondo_sim.robot import load_robot
from rondo_sim.scenario import Scenario
from rondo_sim.scene import compose

MAX_VELOCITY = 1e3
"""Any joint faster than this, in m/s or rad/s, means that the physics has blown up."""


@dataclass(frozen=True)
class Layout:
    """Where things stand, in the arena's frame. Planar vectors are complex numbers, x + iy."""

    position: Tensor
    """`[world, robot]`"""
    heading: Tensor
    """`[world, robot]`, of unit length."""
    obstacles: Tensor
    """`[world, obstacle]`"""


@dataclass(frozen=True)
class State(Layout):
    velocity: Tensor
    """`[world, robot]`"""
    wheel_speeds: Tensor
    """`[world, robot, 2]`: left and right, in rad/s."""


class Simulation:
    def __init__(self, scenario: Scenario, worlds: int, seed: int, compute: Compute) -> None:
        _check_size(scenario, worlds)
        self.scenario, self.worlds, self.device = scenario, worlds, torch.device(compute.device)
        self.robot = load_robot(scenario.robot)
        self.scene = compose(scenario, self.robot)
        self.generator = torch.Generator(self.device).manual_seed(seed)
        fields, draws = draw_fields(self.scene, scenario.randomisation, worlds, np.random.default_rng(seed))
        self.dynamics = torch.tensor(draws, dtype=torch.float32, device=self.device)
        """`[world, robot, 4]`: mass, friction, motor strength and command delay, from -1 to 1."""
        self.backend = backend = compute.start(self.scene.model, worlds, fields)
        by_robot = (len(self.scene.names), -1)
        self._qpos, self._qvel = backend.qpos.unflatten(1, by_robot), backend.qvel.unflatten(1, by_robot)
        self._ctrl = backend.ctrl.unflatten(1, by_robot)
        self._wheel_dofs = torch.tensor(self.scene.wheel_dofs, device=self.device)
        self._wheel_actuators = torch.tensor(self.scene.wheel_actuators, device=self.device)

    def step(self, commands: Tensor, substeps: int | None = None) -> None:
        """Hold the twists `[world, robot, 2]` for some physics steps: by default, one control step."""
        substeps = substeps or self.robot.substeps
        self._ctrl[..., self._wheel_actuators] = self.robot.drive.wheel_speeds(commands).to(self._ctrl.dtype)
        settings = self.scenario.randomisation
        chance = torch.rand((*commands.shape[:2], 3), generator=self.generator, device=self.device)
        pushed = chance[..., :1] < substeps * self.robot.timestep / settings.push_interval
        self._qvel[..., :2] += pushed * (2 * chance[..., 1:] - 1) * settings.push_speed
        self.backend.step(substeps)

    def diverged(self) -> Tensor:
        """The mask of worlds whose physics has blown up, and which need a reset."""
        return ~(self.backend.qvel.abs().amax(1) < MAX_VELOCITY) | ~self.backend.qpos.sum(1).isfinite()

    def reset(self, worlds: Tensor, layout: Layout) -> None:
        """Stand the masked worlds' robots still, at their rows of `layout`."""
        self.backend.reset(worlds)
        half_turn = layout.heading.angle() / 2
        for view, values in (
            (self._qpos[..., 0:2], torch.view_as_real(layout.position)),
            (self._qpos[..., 3:7:3], torch.stack([half_turn.cos(), half_turn.sin()], -1)),
            (self.backend.mocap_pos[..., 0:2], torch.view_as_real(layout.obstacles)),
        ):
            view.copy_(torch.where(worlds[:, None, None], values, view))

    def read(self) -> State:
        x, y, _, qw, qx, qy, qz = self._qpos[..., :7].float().unbind(-1)
        qvel, obstacles = self._qvel.float(), self.backend.mocap_pos.float()
        forwards = torch.complex(1 - 2 * (qy * qy + qz * qz), 2 * (qx * qy + qw * qz))
        return State(
            position=torch.complex(x, y),
            heading=forwards.sgn(),
            obstacles=torch.complex(obstacles[..., 0], obstacles[..., 1]),
            velocity=torch.complex(qvel[..., 0], qvel[..., 1]),
            wheel_speeds=qvel[..., self._wheel_dofs],
        )


def _check_size(scenario: Scenario, worlds: int) -> None:
    robots, obstacles = sum(scenario.teams), scenario.arena.obstacles
    # Every robot looks at every other, past every obstacle.
    each = robots * (20_000 + 100 * (robots + obstacles) + 50 * max(scenario.teams) * obstacles)
    most = psutil.virtual_memory().total // each
    if worlds > most:
        raise RondoError(
            f"{worlds:,} worlds of {robots:,} robots and {obstacles:,} obstacles do not fit in memory, which holds "
            f"{most:,}; lower training.worlds, teams or arena.obstacles"
        )
