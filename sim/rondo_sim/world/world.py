"""A simulation at its control steps: the state, the last commands, and who is in play."""

import torch
from torch import Tensor

from rondo_core.rules import BLUE, RED
from rondo_sim.backends import Compute
from rondo_sim.config.world import WorldConfig
from rondo_sim.robots.fleet import Fleet
from rondo_sim.world.arenas import ArenaRange
from rondo_sim.world.simulation import Simulation
from rondo_sim.world.state import State, TrueScene


class World:
    """Many worlds, which sensors and tasks read. Masks are `[world, robot]` unless stated."""

    state: State
    rewarded = True
    """Whether anyone learns here. If not, a task need not work out its rewards."""

    def __init__(
        self, scenario: WorldConfig, worlds: int, seed: int, compute: Compute, arenas: ArenaRange | None = None
    ) -> None:
        self.scenario, self.worlds = scenario, worlds
        self.simulation = simulation = Simulation(scenario, worlds, seed, compute, arenas)
        self.robot, self.device, self.generator = simulation.robot, simulation.device, simulation.generator
        self.period = 1 / self.robot.control_rate
        blues, reds = scenario.teams
        self.teams = (slice(0, blues), slice(blues, blues + reds))
        self.fleets = (Fleet(scenario.robots(BLUE), self.device), Fleet(scenario.robots(RED), self.device))
        self.commands = torch.zeros(worlds, blues + reds, len(self.robot.drive.command.columns), device=self.device)
        """The last that were played."""
        self.memory = torch.zeros(worlds, 0, device=self.device)
        """That of a lab's own game."""
        self.first_memory: Tensor | float = 0.0
        """What it begins each episode with."""
        self.first_goals: Tensor | None = None
        """If a log gives them, where the robots are to drive, in place of any goals that a task would draw."""
        self.fresh = torch.ones(worlds, dtype=torch.bool, device=self.device)
        """`[world]`: its episode has just begun, so players forget what they knew of it."""
        self.alive = torch.ones(worlds, blues + reds, dtype=torch.bool, device=self.device)
        """In play: neither captured, nor broken, nor away."""
        self.broken = ~self.alive
        """Robots that have failed. They are still there to be sensed and run into."""
        self.newcomers = self.alive
        """In a fresh world, or it has just joined. It has no past to remember."""
        self.size = simulation.arenas.size
        """`[world, 2]`: the length and the width of each arena, which differ under `training.arenas`."""

    def scene(self) -> TrueScene:
        """The state in real numbers, for a lab's own code."""
        state, robots, names = self.state, self.alive.shape[1], self.simulation.scene.objects
        position, heading, velocity = map(pairs, (state.position, state.heading, state.velocity))
        return TrueScene(
            blue=position[:, self.teams[BLUE]],
            red=position[:, self.teams[RED]],
            obstacles=pairs(state.obstacles),
            size=self.size,
            memory=self.memory,
            objects=dict(zip(names, position[:, robots:].unbind(1), strict=True)),
            position=position[:, :robots],
            heading=heading[:, :robots],
            velocity=velocity[:, :robots],
            object_velocities=dict(zip(names, velocity[:, robots:].unbind(1), strict=True)),
        )

    def with_objects(self, robots: Tensor, objects: Tensor | bool) -> Tensor:
        """From a mask of robots to one of bodies."""
        if not (count := len(self.simulation.scene.objects)):
            return robots
        return torch.cat([robots, robots.new_zeros(self.worlds, count) | objects], 1)


def pairs(vectors: Tensor) -> Tensor:
    """From x + iy to `[..., 2]`."""
    return torch.stack([vectors.real, vectors.imag], -1)
