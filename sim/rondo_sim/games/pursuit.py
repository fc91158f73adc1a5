"""Pursuit: blue wins by capturing every red evader in time."""

import math

import torch
from array_api_compat import array_namespace
from torch import Tensor

from rondo_core.log.format import Event
from rondo_core.readings import Readings
from rondo_core.rules import PursuitRules
from rondo_core.tracking import Array
from rondo_sim.arrays import native, tensor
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
    """It works on `native` arrays."""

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
        self._ground = native(torch.stack([marks * length, marks * width])[..., None])
        self._xp, self._run = array_namespace(self._ground), BREAK_OUT * self._rules.capture_radius
        self._ways = native(self._run * torch.exp(2j * math.pi / WAYS_OUT * torch.arange(WAYS_OUT, device=device)))
        self._began = self._free = native(torch.ones(simulation.worlds, device=device))
        """How many evaders each episode began with, and how many are still free."""

    def starts(self, worlds: int) -> Layout:
        return self._placement.draw(worlds)

    scatter = starts

    def potential(self, layout: Layout, alive: Tensor) -> Tensor:
        (pursuers, evaders), (hunting, free) = self._sides(layout.position), self._sides(alive)
        xp, weights, far = self._xp, self._weights, 10 * max(self._scenario.arena.size)
        quarry, to_quarry = nearest(pursuers, evaders, free)
        ring, to_ring = nearest(evaders, pursuers, hunting, RING if weights.surround else 1)
        blue, red = (weights.approach * distance[..., 0].clip(0, far) for distance in (to_quarry, to_ring))
        if weights.encircle:
            ground = self._evaders_ground(xp.where(hunting, pursuers, far), xp.where(free, evaders, far))
            blue, red = blue + weights.encircle * ground, red + weights.encircle * ground
        if weights.surround:
            ways_out = weights.surround * self._ways_out(evaders, xp.where(ring >= 0, gather(pursuers, ring), far))
            blue, red = blue + gather(ways_out, quarry.clip(min=0))[..., 0], red + ways_out
        return tensor(xp.concat([-blue, red], axis=1))

    def judge(self, state: State, alive: Tensor, fresh: Tensor) -> Verdict:
        (pursuers, evaders), (hunting, free) = self._sides(state.position), self._sides(alive)
        xp, rules, weights = self._xp, self._rules, self._weights
        self._began = xp.where(native(fresh), free.sum(1, dtype=xp.float32), self._began)
        captor, _ = nearest(evaders, pursuers, hunting, reach=2 * rules.capture_radius)
        held = rules.captures(gather(pursuers, captor), evaders[..., None])[..., 0, 0]
        captured = held & free & (captor[..., 0] >= 0)
        self._captors, free = xp.where(captured, captor[..., 0], -1), free & ~captured
        self._free, price = free.sum(1, dtype=xp.float32), weights.capture * xp.astype(captured, xp.float32)
        pay = xp.zeros_like(pursuers.real) + (price.sum(1) / self._began)[:, None]
        if weights.assist:
            _, distance = nearest(pursuers, evaders, captured)
            pay += weights.assist * xp.exp(-((distance[..., 0] / (NEAR * rules.capture_radius)) ** 2))
        in_play, reward = xp.concat([hunting, free], axis=1), xp.concat([pay, -price], axis=1)
        return Verdict(tensor(in_play), result=tensor(1 * (self._free == 0)), reward=tensor(reward))

    def intervene(self) -> bool:
        return False

    def events(self, world: int) -> list[Event]:
        pairs = enumerate(self._captors[world].tolist(), self._blues)
        return [Event(kind="capture", robots=(self._names[by], self._names[of])) for of, by in pairs if by >= 0]

    def readings(self, true: bool) -> Readings:
        return {}

    def figures(self, ended: Tensor) -> Figures:
        return {"captured_fraction": (tensor(1 - self._free / self._began), ended)}

    def _sides(self, values: Tensor) -> tuple[Array, Array]:
        array = native(values)
        return array[:, : self._blues], array[:, self._blues :]

    def _evaders_ground(self, pursuers: Array, evaders: Array) -> Array:
        """The share of the arena that an evader would reach before any pursuer, `[world, 1]`."""
        xp, steepness = self._xp, 2 * GROUND_SAMPLES / max(self._scenario.arena.size)

        def least(robots: Array, scale: float) -> Array:
            """The scaled distance to the nearest, `[x, y, world]`."""
            x, y = (
                ((place.T[:, None] - marks) * scale) ** 2
                for place, marks in zip((robots.real, robots.imag), self._ground, strict=True)
            )
            squares = x[:, :, None] + y[:, None]
            return xp.sqrt(xp.min(squares, axis=0) if len(squares) > 1 else squares[0])

        lead = least(pursuers, steepness)
        lead -= least(evaders, steepness / self._scenario.opponent_speed)
        lead -= steepness * self._rules.capture_radius
        return _sigmoid(lead).reshape(GROUND_SAMPLES**2, -1).sum(0)[:, None] / GROUND_SAMPLES**2

    def _ways_out(self, evaders: Array, ring: Array) -> Array:
        """The share that is open, `[world, evader]`, given the places of each one's nearest pursuers.

        It depends on nothing far away, so it means the same in an arena of any size.
        """
        (length, width), radius = self._scenario.arena.size, self._rules.capture_radius
        xp, ways, evaders = self._xp, self._ways[:, None, None], evaders.T
        ends, ring = evaders + ways, (ring.swapaxes(0, 2) - evaders)[:, None]  # [pursuer, way, evader, world]
        x, y = ring.real - ways.real, ring.imag - ways.imag
        lead = xp.sqrt(xp.min(x * x + y * y, axis=0)) - radius - self._run / self._scenario.opponent_speed
        inside = xp.minimum(length / 2 - abs(ends.real), width / 2 - abs(ends.imag))
        return (_sigmoid(lead / radius) * _sigmoid(inside / radius)).mean(0).T


def _sigmoid(values: Array) -> Array:
    """In place."""
    return native(tensor(values).sigmoid_())
