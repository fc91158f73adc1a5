"""A game, played in many worlds: episodes, rewards, and what each team senses."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from rondo_core.readings import Readings
from rondo_core.surroundings import Senses, Viewpoint, surroundings
from rondo_core.tracking import Array, Tracks
from rondo_sim.backends import Compute
from rondo_sim.games.pursuit import Pursuit
from rondo_sim.placement import Placement
from rondo_sim.scenario import Scenario
from rondo_sim.sensors import SensorRig
from rondo_sim.simulation import Simulation

BLUE, RED = 0, 1
LAYOUT_STEPS = 16
"""Starting layouts are drawn for all worlds at once, this often: one large draw costs about what a small one does."""


def seed_for(purpose: str, *numbers: int) -> int:
    """Independent streams from one user's seed, so that no evaluation ever meets a world that was trained on."""
    return int(np.random.SeedSequence([*purpose.encode(), *numbers]).generate_state(1)[0])


def by_robot(readings: Readings) -> Readings:
    """From `[world, robot, ...]` to one leading axis, as a policy takes them."""
    return {name: values.flatten(0, 1) for name, values in readings.items()}


@dataclass(frozen=True)
class Outcome:
    """What one step brought. Masks are `[world]` unless stated."""

    reward: Tensor
    """`[world, blue robot]`"""
    acted: Tensor
    """`[world, robot]`: its command was played. False for the captured, and in a world that was reset."""
    terminated: Tensor
    """`[world, robot]`: nothing more can come to it in this episode. Running out of time is not this."""
    ended: Tensor
    """The episode is over, whether won or out of time."""
    won: Tensor
    diverged: Tensor
    """The physics blew up, and the world was reset."""
    captures: Tensor
    """`[world, pursuer, evader]`"""


class Environment:
    """An episode's last state stays readable for one step, which is what a time-out is bootstrapped from.

    The step after it ignores that world's commands and resets it.
    """

    def __init__(self, scenario: Scenario, worlds: int, seed: int, compute: Compute) -> None:
        self.scenario, self.worlds = scenario, worlds
        self.simulation = simulation = Simulation(scenario, worlds, seed, compute)
        self.robot, self.device = simulation.robot, simulation.device
        self.period = 1 / self.robot.control_rate
        self.max_steps = max(1, round(scenario.game.seconds / self.period))
        blues, reds = scenario.teams
        self.teams = (slice(0, blues), slice(blues, blues + reds))
        self.drives = (self.robot.drive, self.robot.drive.faster(scenario.opponent_speed))
        blue, red = map(self._arrays, torch.arange(blues + reds, device=self.device).split([blues, reds]))
        self._viewpoints = (Viewpoint(blue, blue, red), Viewpoint(red, red, blue))
        self._game = Pursuit(scenario, self.device)
        self._placement = Placement(scenario, self.robot.radius, simulation.generator)
        self._perfect_senses = scenario.senses.model_copy(update={"occlusion": False, "range": np.inf})
        self._ticks = 0

        self.steps = torch.zeros(worlds, dtype=torch.long, device=self.device)
        """Control steps into each world's episode."""
        self.fresh = torch.ones(worlds, dtype=torch.bool, device=self.device)
        """The worlds whose episode has just begun: players forget what they knew of these."""
        self.alive = torch.ones(worlds, blues + reds, dtype=torch.bool, device=self.device)
        self._ended = ~self.fresh
        self._commands = torch.zeros(worlds, blues + reds, 2, device=self.device)
        self._restart()
        self._sensors = SensorRig(scenario.sensors, self.period, self.state, simulation.generator)
        self._sensors.measure(self.state, self.fresh)
        self._game.judge(self.state, self.alive)

    def step(self, blue: Tensor, red: Tensor) -> Outcome:
        """Play each team's twists, `[world, robot, 2]`, for one control period."""
        self._commands = torch.where(self.alive[..., None], torch.cat([blue, red], 1), 0.0)
        self.simulation.step(self._commands)
        diverged = self.simulation.diverged()
        self.fresh = self._ended | diverged
        self.steps = self.steps + 1
        acted = self.alive & ~self.fresh[:, None]
        self._restart()
        self._sensors.measure(self.state, self.fresh)

        verdict = self._game.judge(self.state, self.alive)
        self.alive = verdict.alive
        self._ended = verdict.won | (self.steps >= self.max_steps)
        return Outcome(
            reward=torch.where(acted[:, self.teams[BLUE]], verdict.reward, 0.0),
            acted=acted,
            terminated=verdict.won[:, None] | ~self.alive,
            ended=self._ended,
            won=verdict.won,
            diverged=diverged,
            captures=verdict.captures,
        )

    def readings(self, team: int) -> Readings:
        """What the team's robots really sense, each `[world, robot, ...]`."""
        tracks, senses = self._sensors.tracks, self.scenario.senses
        present = self.alive & (tracks.stamp >= -senses.timeout)
        return self._sense(team, tracks, present, self._sensors.wheel_speeds, senses)

    def truth(self, team: int) -> Readings:
        """The same readings from perfect senses, which no real robot has."""
        state = self.state
        tracks = Tracks(state.position, state.heading, state.velocity, stamp=None)
        return self._sense(team, tracks, self.alive, state.wheel_speeds, self._perfect_senses)

    @property
    def ages(self) -> Tensor:
        """Seconds since each robot was last measured, `[world, robot]`."""
        return -self._sensors.tracks.stamp

    def _sense(self, team: int, tracks: Tracks, present: Tensor, wheel_speeds: Tensor, senses: Senses) -> Readings:
        members, arrays = self.teams[team], self._arrays
        tracks = Tracks(arrays(tracks.position), arrays(tracks.heading), arrays(tracks.velocity), stamp=None)
        around = surroundings(
            tracks, arrays(present), arrays(self.state.obstacles), self._viewpoints[team], self.scenario.arena, senses
        )
        return {
            "odometry": self.robot.drive.twist(wheel_speeds[:, members]),
            "last_command": self._commands[:, members],
            **{name: torch.as_tensor(values) for name, values in around.items()},
        }

    def _arrays(self, values: Tensor) -> Array:
        """On a CPU numpy is the faster on arrays this small, and it shares torch's memory."""
        return values.numpy() if self.device.type == "cpu" else values

    def _restart(self) -> None:
        """Begin a new episode in the fresh worlds, and read the state of all."""
        if self._ticks % LAYOUT_STEPS == 1 or not self._ticks:
            self._layout = self._placement.draw(self.worlds)
        self._ticks += 1
        self.simulation.reset(self.fresh, self._layout)
        self.state = self.simulation.read()
        self.steps = torch.where(self.fresh, 0, self.steps)
        self.alive = self.alive | self.fresh[:, None]
        self._commands = torch.where(self.fresh[:, None, None], 0.0, self._commands)
