"""Pursuit: blue wins by capturing every red evader in time."""

import math

import torch
from array_api_compat import array_namespace
from pydantic import Field
from torch import Tensor

from rondo_core.games.pursuit import PursuitRules
from rondo_core.log.format import Event
from rondo_core.robot.spec import Robot
from rondo_core.rules import BLUE, RED
from rondo_core.settings import Settings
from rondo_core.tracking import Array
from rondo_sim.common.arrays import native, tensor, unit
from rondo_sim.common.neighbours import gather, nearest
from rondo_sim.config.world import WorldConfig
from rondo_sim.sensors.sensed_world import SensedWorld
from rondo_sim.tasks.pursuit.evader import ScriptedEvader
from rondo_sim.tasks.pursuit.ground import evaders_ground
from rondo_sim.tasks.pursuit.pursuers import ScriptedPursuers
from rondo_sim.tasks.style import Style
from rondo_sim.tasks.task import Figures, Player, Task, Terms, Verdict, require_no_legs, require_opponents
from rondo_sim.world.state import Layout, State

WAYS_OUT, RING = 16, 6
"""An evader's ways out are this many directions, and this many of the nearest pursuers may close them."""
BREAK_OUT = 5.0
"""A way out is open if the evader would be first to a point this many capture radii along it."""
NEAR = 3.0
"""A pursuer this many capture radii from a capture gets 1/e of the pay for assisting."""
FORESIGHT = 2.25
"""The furthest ahead, in seconds, that an evader is taken to keep its velocity."""
APART = 6.0
"""Pursuers this many capture radii apart do not crowd each other."""
LEAST_SECTORS = 180
"""With fewer, a scan shows a distant obstacle no wider than a robot."""


class PursuitRewards(Settings):
    """Weights of what each pursuer is paid, and each evader is charged. All but the first three are potentials."""

    capture: float = 1.0
    """To the whole team, shared out over the evaders."""
    assist: float = 0.0
    """To each pursuer that is near a capture. In a swarm, the team's share says little of what one robot did."""
    intercept: float = Field(0.0, exclude_if=lambda weight: not weight)
    """To a pursuer alone, for each metre that it drives towards where an evader is heading.

    `approach` charges it for the evader's flight too, and so in a crowd teaches it to leave evaders in peace.
    """
    approach: float = 0.2
    """For each metre that it gains on the nearest evader."""
    encircle: float = 2.0
    """To the whole team, for taking away the ground that evaders would reach first; 1 is the whole arena."""
    surround: float = 0.0
    """For closing the ways out of the evader that is nearest to it; 1 is all of them."""
    spread: float = Field(0.0, exclude_if=lambda weight: not weight)
    """To a pursuer alone, for getting clear of teammates; 1 is of one at its side. Near an evader it counts less."""


class Pursuit(Task):
    """It works on `native` arrays."""

    Rewards = PursuitRewards
    adapter = "planar"
    has_turnover = fits_any_arena = True
    red_flees = True
    takes_objects = False

    @classmethod
    def check(cls, config: WorldConfig) -> None:
        require_no_legs(config)
        require_opponents(config)
        if not config.area.motion_capture:
            _check_lidars(config)
        reach = sum(max(robot.radius for robot in config.kit(team)) for team in (BLUE, RED))
        chosen = "capture_radius" in config.game.model_fields_set  # A small one makes a chase that never ends.
        if not chosen and cls.clearance(config) <= reach:
            raise ValueError(f"these robots' centres stay {reach:g} m apart; set game.capture_radius above that")

    @classmethod
    def clearance(cls, config: WorldConfig) -> float:
        """No evader begins captured."""
        assert isinstance(config.game, PursuitRules)
        return config.game.capture_radius

    def __init__(self, world: SensedWorld) -> None:
        super().__init__(world)
        self._scenario = scenario = world.scenario
        assert isinstance(scenario.game, PursuitRules)
        self._rules, self._names, device = scenario.game, world.simulation.scene.names, world.device
        self._blues, reds = scenario.teams
        self.removes_robots, self.lifts_robots = reds > 1, scenario.game.remove_captured
        self._xp, self._run = array_namespace(native(world.alive)), BREAK_OUT * self._rules.capture_radius
        self._ways = native(self._run * torch.exp(2j * math.pi / WAYS_OUT * torch.arange(WAYS_OUT, device=device)))
        self._top_speed = max(robot.drive.max_speed for robot in scenario.kit(BLUE))
        self._began = self._free = native(torch.ones(world.worlds, device=device))
        """How many evaders each episode began with, and how many are still free."""

    def step(self, state: State) -> Verdict:
        (pursuers, evaders), (hunting, free) = self._sides(state.position), self._sides(self.world.alive)
        xp, rules = self._xp, self._rules
        self._began = xp.where(native(self.world.fresh), free.sum(1, dtype=xp.float32), self._began)
        captor, _ = nearest(evaders, pursuers, hunting, reach=2 * rules.capture_radius)
        held = rules.captures(gather(pursuers, captor), evaders[..., None])[..., 0, 0]
        captured = held & free & (captor[..., 0] >= 0)
        self._captors = xp.where(captured, captor[..., 0], -1)
        free = free & ~captured
        self._free = free.sum(1, dtype=xp.float32)
        caught = xp.astype(captured, xp.float32)
        rewards = {"capture": self._joined((caught.sum(1) / self._began)[:, None], -caught)}
        if self.weight("assist"):
            _, distance = nearest(pursuers, evaders, captured)
            rewards["assist"] = self._joined(
                xp.exp(-((distance[..., 0] / (NEAR * rules.capture_radius)) ** 2)), 0 * caught
            )
        if self.weight("intercept"):
            rewards["intercept"] = self._joined(self._closing_speed(state, free) * self.world.period, 0 * caught)
        return Verdict(tensor(1 * (self._free == 0)), rewards, alive=self._joined(hunting, free))

    def result_on_time(self) -> int:
        return -1

    def potentials(self, layout: Layout, alive: Tensor) -> Terms:
        (pursuers, evaders), (hunting, free) = self._sides(layout.position), self._sides(alive)
        xp, far = self._xp, 10 * max(self._scenario.arena.size)
        quarry, to_quarry = nearest(pursuers, evaders, free)
        ring, to_ring = nearest(evaders, pursuers, hunting, RING if self.weight("surround") else 1)
        terms = {"approach": self._joined(-to_quarry[..., 0].clip(0, far), to_ring[..., 0].clip(0, far))}
        if self.weight("encircle"):
            arena, speed, radius = self.world.size, self._scenario.opponent_speed, self._rules.capture_radius
            ground = native(evaders_ground(layout.position, alive, self._blues, arena, speed, radius))
            terms["encircle"] = self._joined(-ground, ground)
        if self.weight("surround"):
            ways_out = self._ways_out(evaders, xp.where(ring >= 0, gather(pursuers, ring), far))
            terms["surround"] = self._joined(-gather(ways_out, quarry.clip(min=0))[..., 0], ways_out)
        if self.weight("spread"):
            apart = APART * self._rules.capture_radius
            to_mates = nearest(pursuers, pursuers, hunting, 1 + RING, apart)[1][..., 1:]  # The nearest is itself.
            crowding = ((1 - to_mates / apart).clip(min=0) ** 2).sum(-1) * (to_quarry[..., 0] / apart).clip(max=1)
            terms["spread"] = self._joined(-crowding, xp.zeros_like(to_ring[..., 0]))
        return terms

    def styled(self, team: int, robot: Robot, style: Style) -> Player:
        return (ScriptedPursuers if team == BLUE else ScriptedEvader)(self.world, robot, style)

    def events(self, world: int) -> list[Event]:
        pairs = enumerate(self._captors[world].tolist(), self._blues)
        return [Event(kind="capture", robots=(self._names[by], self._names[of])) for of, by in pairs if by >= 0]

    def figures(self, ended: Tensor) -> Figures:
        return {"captured_fraction": (tensor(1 - self._free / self._began), ended)}

    def _sides(self, values: Tensor) -> tuple[Array, Array]:
        array = native(values)
        return array[:, : self._blues], array[:, self._blues :]

    def _joined(self, blue: Array, red: Array) -> Tensor:
        """`[world, robot]`. One column serves a whole team."""
        joined = self._xp.empty((len(blue), sum(self._scenario.teams)), dtype=blue.dtype, device=blue.device)
        joined[:, : self._blues], joined[:, self._blues :] = blue, red
        return tensor(joined)

    def _closing_speed(self, state: State, free: Array) -> Array:
        """Each pursuer's, in m/s, towards its point of interception with the evader that is soon to be nearest."""
        (pursuers, evaders), (own, fleeing) = self._sides(state.position), self._sides(state.velocity)
        quarry, _ = nearest(pursuers, evaders + FORESIGHT * fleeing, free)
        offset = gather(evaders, quarry)[..., 0] - pursuers
        seconds = ((abs(offset) - self._rules.capture_radius) / self._top_speed).clip(0, FORESIGHT)
        bearing = unit(offset + seconds * gather(fleeing, quarry)[..., 0]) * (quarry[..., 0] >= 0)
        return (own * self._xp.conj(bearing)).real

    def _ways_out(self, evaders: Array, ring: Array) -> Array:
        """The share that is open, `[world, evader]`, given the places of each one's nearest pursuers.

        It depends on nothing far away, so it means the same in an arena of any size.
        """
        (length, width), radius = native(self.world.size).T, self._rules.capture_radius
        xp, ways, evaders = self._xp, self._ways[:, None, None], evaders.T
        ends, ring = evaders + ways, (ring.swapaxes(0, 2) - evaders)[:, None]  # [pursuer, way, evader, world]
        x, y = ring.real - ways.real, ring.imag - ways.imag
        lead = xp.sqrt(xp.min(x * x + y * y, axis=0)) - radius - self._run / self._scenario.opponent_speed
        inside = xp.minimum(length / 2 - abs(ends.real), width / 2 - abs(ends.imag))
        return (_sigmoid(lead / radius) * _sigmoid(inside / radius)).mean(0).T


def _check_lidars(config: WorldConfig) -> None:
    """Of pursuers that have no motion capture."""
    assert isinstance(config.game, PursuitRules)
    if config.camera or not config.sensors.lidar or config.sensors.lidar.sectors < LEAST_SECTORS:
        raise ValueError(
            f"without game.motion_capture pursuers see by lidar; set sensors.lidar.sectors to {LEAST_SECTORS} or more, "
            "and leave out camera"
        )
    if len(config.kit(BLUE)) > 1:
        raise ValueError("bodies: a lidar may pass over a robot of another kind, so pursuers that see by it are alike")
    if config.teams[RED] > 1 and not config.game.remove_captured:
        raise ValueError("a lidar cannot tell a captured evader from a free one; set game.remove_captured")


def _sigmoid(values: Array) -> Array:
    """In place."""
    return native(tensor(values).sigmoid_())
