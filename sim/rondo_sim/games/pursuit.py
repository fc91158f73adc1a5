"""Pursuit: blue wins by capturing every red evader in time."""

import math

import torch
from torch import Tensor

from rondo_core.log.format import Event
from rondo_core.readings import Readings
from rondo_core.rules import PursuitRules
from rondo_sim.games import Figures, Verdict
from rondo_sim.neighbours import gather, nearest
from rondo_sim.placement import Placement
from rondo_sim.rewards import PursuitRewards
from rondo_sim.simulation import Layout, Simulation, State

GROUND_SAMPLES = 8
"""Points along each side of the arena, at which the teams' shares of the ground are compared."""
WAYS_OUT, RING = 16, 6
"""An evader's ways out are this many directions, and this many of the nearest pursuers may close them."""
BREAK_OUT = 5.0
"""A way out is open if the evader would be first to a point this many capture radii along it."""
NEAR = 3.0
"""A pursuer this many capture radii from a capture gets 1/e of the pay for assisting."""


class Pursuit:
    result_on_time = -1

    def __init__(self, simulation: Simulation) -> None:
        self._scenario = scenario = simulation.scenario
        assert isinstance(scenario.game, PursuitRules) and isinstance(scenario.rewards, PursuitRewards)
        self._rules, self._weights, self._names = scenario.game, scenario.rewards, simulation.scene.names
        self._blues, reds = scenario.teams
        self.removes_robots = reds > 1
        self._placement, device = Placement(scenario, simulation.generator), simulation.device
        marks = (torch.arange(GROUND_SAMPLES, device=device) + 0.5) / GROUND_SAMPLES - 0.5
        length, width = scenario.arena.size
        self._ground = torch.stack([marks * length, marks * width])[..., None]
        self._sign = torch.tensor([1.0] * self._blues + [-1.0] * reds, device=device)
        self._run = BREAK_OUT * self._rules.capture_radius
        self._ways = self._run * torch.exp(2j * math.pi / WAYS_OUT * torch.arange(WAYS_OUT, device=device))
        self._began = self._free = torch.ones(simulation.worlds, device=device)
        """How many evaders each episode began with, and how many are still free."""

    def starts(self, worlds: int) -> Layout:
        return self._placement.draw(worlds)

    scatter = starts

    def potential(self, layout: Layout, alive: Tensor) -> Tensor:
        (pursuers, evaders), (hunting, free) = self._sides(layout.position), self._sides(alive)
        weights, far = self._weights, 10 * max(self._scenario.arena.size)
        quarry, to_quarry = nearest(pursuers, evaders, free)
        ring, to_ring = nearest(evaders, pursuers, hunting, RING if weights.surround else 1)
        potential = weights.approach * torch.cat([to_quarry, to_ring[..., :1]], 1)[..., 0].clamp(max=far)
        if weights.encircle:
            ground = self._evaders_ground(torch.where(hunting, pursuers, far), torch.where(free, evaders, far))
            potential = potential + weights.encircle * ground
        if weights.surround:
            ways_out = self._ways_out(evaders, torch.where(ring >= 0, gather(pursuers, ring), far))
            potential = potential + weights.surround * torch.cat([gather(ways_out, quarry)[..., 0], ways_out], 1)
        return -self._sign * potential

    def judge(self, state: State, alive: Tensor, fresh: Tensor) -> Verdict:
        (pursuers, evaders), (hunting, free) = self._sides(state.position), self._sides(alive)
        self._began = torch.where(fresh, free.sum(1), self._began)
        captor, _ = nearest(evaders, pursuers, hunting, reach=2 * self._rules.capture_radius)
        held = self._rules.captures(gather(pursuers, captor), evaders[..., None])[..., 0, 0]
        captured = held & free & (captor[..., 0] >= 0)
        self._captors, free = torch.where(captured, captor[..., 0], -1), free & ~captured
        self._free, price = free.sum(1), self._weights.capture * captured.float()
        pay = (price.sum(1) / self._began)[:, None].expand_as(hunting)
        if self._weights.assist:
            _, distance = nearest(pursuers, evaders, captured)
            pay = pay + self._weights.assist * torch.exp(
                -((distance[..., 0] / (NEAR * self._rules.capture_radius)) ** 2)
            )
        return Verdict(
            torch.cat([hunting, free], 1), result=(self._free == 0).long(), reward=torch.cat([pay, -price], 1)
        )

    def intervene(self) -> bool:
        return False

    def events(self, world: int) -> list[Event]:
        pairs = enumerate(self._captors[world].tolist(), self._blues)
        return [Event(kind="capture", robots=(self._names[by], self._names[of])) for of, by in pairs if by >= 0]

    def readings(self, true: bool) -> Readings:
        return {}

    def figures(self, ended: Tensor) -> Figures:
        return {"captured_fraction": (1 - self._free / self._began, ended)}

    def _sides(self, values: Tensor) -> tuple[Tensor, Tensor]:
        return values[:, : self._blues], values[:, self._blues :]

    def _evaders_ground(self, pursuers: Tensor, evaders: Tensor) -> Tensor:
        """The share of the arena that an evader would reach before any pursuer, `[world, 1]`."""

        def least(robots: Tensor) -> Tensor:
            """`[x, y, world]`"""
            x, y = (
                (torch.view_as_real(robots).permute(1, 2, 0).contiguous()[:, :, None] - self._ground)
                .square_()
                .unbind(1)
            )
            return (x[:, :, None] + y[:, None]).amin(0).sqrt_()

        lead = least(pursuers).sub_(least(evaders), alpha=1 / self._scenario.opponent_speed)
        spacing = max(self._scenario.arena.size) / GROUND_SAMPLES
        return lead.sub_(self._rules.capture_radius).mul_(2 / spacing).sigmoid_().mean((0, 1))[:, None]

    def _ways_out(self, evaders: Tensor, ring: Tensor) -> Tensor:
        """The share that is open, `[world, evader]`, given the places of each one's nearest pursuers.

        It depends on nothing far away, so it means the same in an arena of any size.
        """
        (length, width), radius = self._scenario.arena.size, self._rules.capture_radius
        ends, ring = evaders[..., None] + self._ways, ring - evaders[..., None]
        x, y = ring.real[..., None] - self._ways.real, ring.imag[..., None] - self._ways.imag
        lead = (x * x + y * y).amin(2).sqrt() - radius - self._run / self._scenario.opponent_speed
        inside = torch.minimum(length / 2 - ends.real.abs(), width / 2 - ends.imag.abs())
        return (torch.sigmoid(lead / radius) * torch.sigmoid(inside / radius)).mean(-1)
