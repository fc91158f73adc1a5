"""Target tracking, after arXiv 2011.08055: blue turns range and bearing sensors on red's wandering targets."""

import math
from typing import Any, ClassVar

import torch
from pydantic import Field
from torch import Tensor
from torch.nn.functional import pad

from rondo_core.games.tracking import TrackingRules
from rondo_core.log.writer import LogWriter
from rondo_core.readings import BELIEFS, TEAMMATES, WALLS, Readings, Signal
from rondo_core.robot.spec import Robot
from rondo_core.rules import BLUE, RED
from rondo_core.settings import Settings
from rondo_sim.common.arrays import uniform
from rondo_sim.common.neighbours import gather, nearest
from rondo_sim.config.world import WorldConfig
from rondo_sim.sensors.sensed_world import SensedWorld
from rondo_sim.tasks.task import Figures, Player, Task, Verdict, require_no_legs, require_opponents
from rondo_sim.tasks.tracking.beliefs import ERRORS, TARGETS, Beliefs
from rondo_sim.tasks.tracking.trackers import DriftingTargets, GreedyTrackers
from rondo_sim.world.state import Layout, State

WATCHERS = 8
"""A target can be sighted by this many of the robots that are nearest to it."""
CLOSEST = 1.0
"""Within this range, in metres, a bearing tells no more than it does there."""
APART, REDRAWS = 10.0, 4
"""Trackers that would begin within this many radii of each other are placed anew, up to so many times."""
ELBOW_ROOM = 16.0
"""A teammate further than this many radii does not crowd a tracker."""


class TrackingRewards(Settings):
    certainty: float = 0.004
    """To the whole team, each second, for each unit by which the beliefs' mean log det is below 0."""
    information: float = 0.01
    """For each unit that a sighting takes off a belief's log det, shared among those who made it."""
    crowding: float = Field(0.0, exclude_if=lambda weight: not weight)
    """Charged each second for the nearest teammate: 1 at no distance, and falling as a square to 0 at 16 radii."""


class Tracking(Task):
    """A target begins half to one sensor range from some blue robot, and its belief up to half a range from it."""

    Rewards = TrackingRewards
    defaults: ClassVar[dict[str, Any]] = {
        "teams": (4, 4),
        "opponent_speed": 1.0,
        "robot": {"name": "unicycle"},
        "bodies": {"red": ["target"]},
        "arena": {"size": (50, 50), "obstacles": 0},
        "senses": {"range": 50, "neighbours": 4},
    }
    adapter = "tracking"
    takes_objects = False
    has_turnover = True
    only_tells_blue = True

    @classmethod
    def check(cls, config: WorldConfig) -> None:
        require_no_legs(config)
        if config.arena.obstacles or config.side == RED or config.kit(BLUE)[0].holonomic or config.camera:
            raise ValueError("in tracking, blue turns its sensors on open ground: no obstacles, drones or cameras")
        if not all(each.holonomic for each in config.kit(RED)):
            raise ValueError("tracking's targets move any way without turning; set bodies.red to [target]")
        require_opponents(config)

    @classmethod
    def check_room(cls, config: WorldConfig) -> None:
        """Its robots may begin anywhere."""

    @classmethod
    def signals(cls, config: WorldConfig, team: int) -> tuple[Signal, ...]:
        return WALLS, TEAMMATES, BELIEFS

    def __init__(self, world: SensedWorld) -> None:
        super().__init__(world)
        scenario, simulation = world.scenario, world.simulation
        assert isinstance(scenario.game, TrackingRules)
        self._rules, self._period = scenario.game, world.period
        self._blues, self._reds = scenario.teams
        x, y = (side / 2 - 2 * simulation.fleet.largest for side in scenario.arena.size)
        fastest = max(target.drive.max_speed for target in scenario.kit(RED))
        self._bounds = torch.tensor([x, y, fastest, fastest], device=simulation.device)
        self._apart, self._elbow_room = APART * simulation.fleet.largest, ELBOW_ROOM * simulation.fleet.largest
        shape = simulation.worlds, self._reds
        self._beliefs = Beliefs(shape, self._period, self._rules.filter_noise, simulation.device)

    def result_on_time(self) -> Tensor:
        return torch.where((self._lost & self._there).any(1), -1, 1)

    def reset(self, worlds: int) -> Layout:
        blue = self._anywhere(worlds)
        for _ in range(REDRAWS):
            crowded = nearest(blue, blue, count=2, reach=self._apart)[1].isfinite().sum(-1) > 1  # It finds itself too.
            blue = torch.where(crowded, self._anywhere(worlds), blue)
        near = blue.gather(1, (uniform(self.world.generator, worlds, self._reds) * self._blues).long())
        red = torch.view_as_real(near + self._offsets(near, 0.5, 1))
        red = torch.view_as_complex((2 * self._inside(red) - red).contiguous())  # Mirrored, so none begins at a wall.
        position = torch.view_as_complex(self._inside(torch.view_as_real(torch.cat([blue, red], 1))))
        heading = torch.exp(2j * math.pi * uniform(self.world.generator, *position.shape))
        return Layout(position, heading, obstacles=position[:, :0], velocity=0 * position)

    def step(self, state: State) -> Verdict:
        alive, fresh = self.world.alive, self.world.fresh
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
        certainty = torch.zeros_like(earned)
        certainty[:, : self._blues] = -self._period * self._mean_log_det[:, None]
        rewards = {"information": earned, "certainty": certainty}
        if self.weight("crowding"):
            rewards["crowding"] = pad(-self._period * self._crowding(state), (0, self._reds))
        return Verdict(torch.zeros_like(fresh, dtype=torch.long), rewards)

    def scripted(self, team: int, robot: Robot) -> Player:
        return (GreedyTrackers if team == BLUE else DriftingTargets)(self.world, robot)

    def record(self, log: LogWriter, time: int) -> None:
        log.beliefs(time, self.beliefs(0).cpu().numpy())

    def readings(self, team: int, noisy: bool) -> Readings:
        """The beliefs that are nearest to each of blue's robots; unless `noisy`, also how far each is off."""
        state, senses = self._state, self.world.scenario.senses
        origin, turn = state.position[:, : self._blues], state.heading[:, : self._blues, None].conj()
        index, _ = nearest(origin, self._position, self._there, senses.neighbours)
        offset, present = (gather(self._position, index) - origin[..., None]) * turn, index >= 0
        velocity, about = gather(self._velocity, index) * turn, (self._log_det, self._seen.float())
        columns = [offset.real, offset.imag, velocity.real, velocity.imag, *(gather(each, index) for each in about)]
        readings = {TARGETS: torch.stack([*columns, present], -1) * present[..., None]}
        if not noisy:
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

    def _anywhere(self, worlds: int) -> Tensor:
        return torch.view_as_complex((2 * uniform(self.world.generator, worlds, self._blues, 2) - 1) * self._bounds[:2])

    def _crowding(self, state: State) -> Tensor:
        """`[world, tracker]`. One that has failed is still in the way."""
        robots, there = state.position[:, : self._blues], (self.world.alive | self.world.broken)[:, : self._blues]
        to_mate = nearest(robots, robots, there, 2, self._elbow_room)[1][..., 1:]  # The nearest is itself.
        return (1 - to_mate / self._elbow_room).clamp(min=0).square().sum(-1)

    def _sight(self, state: State, alive: Tensor) -> tuple[Tensor, Tensor]:
        """Update the beliefs. Returns who is near each target, `[world, target, watcher]`, and whether it saw it."""
        rules, robots, targets = self._rules, state.position[:, : self._blues], state.position[:, self._blues :]
        watchers, _ = nearest(targets, robots, alive[:, : self._blues], WATCHERS, rules.sensor_range)
        origin = gather(robots, watchers)
        line = targets[..., None] - origin
        in_view = (line * gather(state.heading, watchers).conj()).angle().abs() <= math.radians(rules.field_of_view) / 2
        sighted = (watchers >= 0) & in_view & self._there[..., None]

        noise = torch.randn(2, *line.shape, generator=self.world.generator, device=line.device)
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
        length, turn = uniform(self.world.generator, 2, *like.shape)
        return torch.polar((least + (most - least) * length) * self._rules.sensor_range, 2 * math.pi * turn)
