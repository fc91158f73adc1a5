"""Pursuit: blue wins by capturing every red evader in time."""

from dataclasses import dataclass

import torch
from torch import Tensor

from rondo_sim.scenario import Scenario
from rondo_sim.simulation import State

GROUND_SAMPLES = 8
"""Points along each side of the arena, at which the teams' shares of the ground are compared."""


@dataclass(frozen=True)
class Verdict:
    alive: Tensor
    """`[world, robot]`: still in play."""
    captures: Tensor
    """`[world, pursuer, evader]`: made in this step."""
    won: Tensor
    """`[world]`: blue has won."""
    reward: Tensor
    """`[world, pursuer]`"""


class Pursuit:
    def __init__(self, scenario: Scenario, device: torch.device) -> None:
        self._scenario, self._blues = scenario, scenario.teams[0]
        marks = (torch.arange(GROUND_SAMPLES, device=device) + 0.5) / GROUND_SAMPLES - 0.5
        length, width = scenario.arena.size
        self._ground = torch.cartesian_prod(marks * length, marks * width).T.contiguous()
        self._potential = torch.zeros((), device=device)

    def judge(self, state: State, alive: Tensor) -> Verdict:
        """Apply the rules after a step. The first reward after a reset means nothing."""
        pursuers, evaders = state.position[:, : self._blues], state.position[:, self._blues :]
        free = alive[:, self._blues :]
        captures = self._scenario.game.captures(pursuers, evaders) & alive[:, : self._blues, None] & free[:, None]
        captured = captures.any(1)

        # Shaping is the gain in a potential, so it pays for progress and never for circling.
        before, potential = self._potential, self._shaping(pursuers, evaders, free)
        self._potential = potential
        bounty = self._scenario.rewards.capture * captured.float().mean(1, keepdim=True)
        free = free & ~captured
        if free.shape[1] > 1:  # The next step must not be charged for turning to another evader.
            self._potential = self._shaping(pursuers, evaders, free)
        alive = torch.cat([alive[:, : self._blues], free], 1)
        return Verdict(alive, captures, won=~free.any(1), reward=bounty + potential - before)

    def _shaping(self, pursuers: Tensor, evaders: Tensor, free: Tensor) -> Tensor:
        weights = self._scenario.rewards
        evaders = torch.where(free, evaders, 10 * max(self._scenario.arena.size))
        distance = (pursuers[..., None] - evaders[:, None]).abs().amin(-1)
        return -weights.approach * distance - weights.encircle * self._evaders_ground(pursuers, evaders)

    def _evaders_ground(self, pursuers: Tensor, evaders: Tensor) -> Tensor:
        """The share of the arena that an evader would reach before any pursuer, `[world, 1]`."""

        def nearest(robots: Tensor) -> Tensor:
            x, y = robots.real[..., None] - self._ground[0], robots.imag[..., None] - self._ground[1]
            return (x * x + y * y).amin(1).sqrt()

        lead = nearest(pursuers) - nearest(evaders) / self._scenario.opponent_speed
        spacing = max(self._scenario.arena.size) / GROUND_SAMPLES
        return torch.sigmoid((lead - self._scenario.game.capture_radius) * (2 / spacing)).mean(1, keepdim=True)
