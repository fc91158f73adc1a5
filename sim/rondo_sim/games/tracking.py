"""Target tracking, after arXiv 2011.08055: blue turns range and bearing sensors on red's wandering targets."""

import math

import torch
from torch import Tensor

from rondo_core.log.format import Event
from rondo_core.readings import Readings
from rondo_core.rules import RED, TrackingRules
from rondo_sim.games import Figures, Verdict
from rondo_sim.games.beliefs import Beliefs
from rondo_sim.neighbours import gather, nearest
from rondo_sim.rewards import TrackingRewards
from rondo_sim.simulation import Layout, Simulation, State

TARGETS, ERRORS = "targets", "errors"
WATCHERS = 8
"""A target can be sighted by this many of the robots that are nearest to it."""
CLOSEST = 1.0
"""Within this range, in metres, a bearing tells no more than it does there."""


class Tracking:
    """A target begins half to one sensor range from some blue robot, and its belief up to half a range from it."""

    removes_robots = False

    def __init__(self, simulation: Simulation) -> None:
        scenario, self._simulation, self._period = simulation.scenario, simulation, 1 / simulation.robot.control_rate
        assert isinstance(scenario.game, TrackingRules) and isinstance(scenario.rewards, TrackingRewards)
        self._rules, self._weights, (self._blues, self._reds) = scenario.game, scenario.rewards, scenario.teams
        x, y = (side / 2 - 2 * simulation.fleet.largest for side in scenario.arena.size)
        fastest = max(target.drive.max_speed for target in scenario.kit(RED))
        self._bounds = torch.tensor([x, y, fastest, fastest], device=simulation.device)
        shape = simulation.worlds, self._reds
        self._beliefs = Beliefs(shape, self._period, self._rules.filter_noise, simulation.device)

    @property
    def result_on_time(self) -> Tensor:
        return torch.where((self._lost & self._there).any(1), -1, 1)

    def starts(self, worlds: int) -> Layout:
        blue = torch.view_as_complex((2 * self._uniform(worlds, self._blues, 2) - 1) * self._bounds[:2])
        near = blue.gather(1, (self._uniform(worlds, self._reds) * self._blues).long())
        red = torch.view_as_real(near + self._offsets(near, 0.5, 1))
        red = torch.view_as_complex((2 * self._inside(red) - red).contiguous())  # Mirrored, so none begins at a wall.
        position = torch.view_as_complex(self._inside(torch.view_as_real(torch.cat([blue, red], 1))))
        heading = torch.exp(2j * math.pi * self._uniform(*position.shape))
        return Layout(position, heading, obstacles=position[:, :0], velocity=0 * position)

    scatter = starts

    def potential(self, layout: Layout, alive: Tensor) -> Tensor:
        return torch.zeros_like(layout.position.real)

    def judge(self, state: State, alive: Tensor, fresh: Tensor) -> Verdict:
        beliefs, rules, targets = self._beliefs, self._rules, state.position[:, self._blues :]
        self._state, self._there = state, alive[:, self._blues :]
        beliefs.predict()
        beliefs.begin(fresh, targets + self._offsets(targets, 0, 0.5), rules.first_variance)
        before = beliefs.log_det
        watchers, sighted = self._sight(state, alive)
        beliefs.mean = self._inside(beliefs.mean)
        self._seen, self._log_det = sighted.any(-1), beliefs.log_det
        self._position, self._velocity = torch.view_as_complex(beliefs.mean.float().unflatten(-1, (2, 2))).unbind(-1)
        self._lost = rules.lost(self._position, targets)
        self._mean_log_det = self._mean(self._log_det)

        shares = sighted * ((before - self._log_det) / sighted.sum(-1).clamp(min=1))[..., None]
        earned = torch.zeros_like(state.position.real).scatter_add(
            1, watchers.clamp(min=0).flatten(1), shares.flatten(1)
        )
        reward = self._weights.information * earned
        reward[:, : self._blues] -= self._weights.certainty * self._period * self._mean_log_det[:, None]
        return Verdict(alive, result=torch.zeros_like(fresh, dtype=torch.long), reward=reward)

    def intervene(self) -> bool:
        return False

    def events(self, world: int) -> list[Event]:
        return []

    def readings(self, true: bool) -> Readings:
        """The beliefs that are nearest to each robot; with `true`, also how far each is off."""
        state, senses = self._state, self._simulation.scenario.senses
        origin, turn = state.position[:, : self._blues], state.heading[:, : self._blues, None].conj()
        index, _ = nearest(origin, self._position, self._there, senses.neighbours)
        offset, present = (gather(self._position, index) - origin[..., None]) * turn, index >= 0
        velocity, about = gather(self._velocity, index) * turn, (self._log_det, self._seen.float())
        columns = [offset.real, offset.imag, velocity.real, velocity.imag, *(gather(each, index) for each in about)]
        readings = {TARGETS: torch.stack([*columns, present], -1) * present[..., None]}
        if true:
            error = gather(state.position[:, self._blues :] - self._position, index) * turn * present
            readings[ERRORS] = torch.view_as_real(error)
        return readings

    def figures(self, ended: Tensor) -> Figures:
        return {
            "mean_log_det": (self._mean_log_det, torch.ones_like(ended)),
            "tracked_fraction": (self._mean(~self._lost), ended),
        }

    def beliefs(self, world: int) -> Tensor:
        """For the log, `[target, 7]`: x, y, the position's covariance xx, xy and yy, the log det, and seen."""
        mean, covariance = self._beliefs.mean[world], self._beliefs.covariance[world]
        spread = covariance[:, 0, 0], covariance[:, 0, 1], covariance[:, 1, 1]
        return torch.stack([mean[:, 0], mean[:, 1], *spread, self._log_det[world], self._seen[world]], -1).float()

    def _sight(self, state: State, alive: Tensor) -> tuple[Tensor, Tensor]:
        """Update the beliefs. Returns who is near each target, `[world, target, watcher]`, and whether it saw it."""
        rules, robots, targets = self._rules, state.position[:, : self._blues], state.position[:, self._blues :]
        watchers, _ = nearest(targets, robots, alive[:, : self._blues], WATCHERS, rules.sensor_range)
        origin = gather(robots, watchers)
        line = targets[..., None] - origin
        in_view = (line * gather(state.heading, watchers).conj()).angle().abs() <= math.radians(rules.field_of_view) / 2
        sighted = (watchers >= 0) & in_view & self._there[..., None]

        noise = torch.randn(2, *line.shape, generator=self._simulation.generator, device=line.device)
        distance = line.abs() + rules.range_noise * noise[0]
        direction = torch.exp(1j * (line.angle() + rules.bearing_noise * noise[1]))
        # Each sighting becomes a position whose error lies along and across its line.
        axes = torch.view_as_real(torch.stack([direction, 1j * direction], -1)).double()
        deviations = [torch.full_like(distance, rules.range_noise), distance.clamp(min=CLOSEST) * rules.bearing_noise]
        scaled = axes * (sighted[..., None] / torch.stack(deviations, -1))[..., None]
        self._beliefs.update(torch.view_as_real(origin + distance * direction), scaled.mT @ scaled)
        return watchers, sighted

    def _mean(self, values: Tensor) -> Tensor:
        return (values * self._there).sum(1) / self._there.sum(1).clamp(min=1)

    def _inside(self, values: Tensor) -> Tensor:
        bounds = self._bounds[: values.shape[-1]]
        return values.clamp(-bounds, bounds)

    def _offsets(self, like: Tensor, least: float, most: float) -> Tensor:
        """In any direction, and of lengths between those shares of the sensor's range."""
        length, turn = self._uniform(2, *like.shape)
        return torch.polar((least + (most - least) * length) * self._rules.sensor_range, 2 * math.pi * turn)

    def _uniform(self, *shape: int) -> Tensor:
        return torch.rand(shape, generator=self._simulation.generator, device=self._simulation.device)
