"""Hide-and-seek: blue wins by finding every red hider in time."""

from typing import Any, ClassVar

import numpy as np
import torch
from torch import Tensor

from rondo_core.arena import Wall
from rondo_core.games.hide_and_seek import HideAndSeekRules
from rondo_core.log.format import Event
from rondo_core.robot.spec import Robot
from rondo_core.rules import BLUE, RED
from rondo_core.settings import Settings
from rondo_sim.config.consistency import require_lidars
from rondo_sim.config.world import WorldConfig
from rondo_sim.sensors.sensed_world import SensedWorld
from rondo_sim.tasks.free_space import Grid
from rondo_sim.tasks.hide_and_seek.partitions import draw_partitions
from rondo_sim.tasks.hide_and_seek.players import ScriptedHiders, ScriptedSeekers
from rondo_sim.tasks.hide_and_seek.staleness import CELLS, cell_centres, nearness_to, searched
from rondo_sim.tasks.hide_and_seek.starts import Starts
from rondo_sim.tasks.placement import robot_radius
from rondo_sim.tasks.style import Style
from rondo_sim.tasks.task import Figures, Player, Task, Terms, Verdict, require_no_legs, require_opponents
from rondo_sim.world.state import Layout, State
from rondo_sim.world.world import pairs

MOST_PLAYERS = 32
"""In a team. Every pair of opponents is tested against every wall."""
BOX = {"size": (0.35, 0.35, 0.3), "mass": 0.4}
"""One Burger can push it, and its lidar sees it."""


class HideAndSeekRewards(Settings):
    found: float = 2.0
    """To every seeker, shared out over the hiders. The hider is charged all of it."""
    rally: float = 1.0
    """To a seeker, for each metre that it drives towards a hider whom any seeker sees."""
    search: float = 5.0
    """To a seeker, for the stale ground that it comes near; 1 is the whole arena."""
    witnesses: float = 0.5
    """A potential: the seekers who see a hider, as a share of those that it takes. The hider is charged it."""
    distance: float = 0.3
    """A potential, for a hider: its distance in metres from the nearest seeker, up to twice the range of sight."""


class HideAndSeek(Task):
    Rewards = HideAndSeekRewards
    defaults: ClassVar[dict[str, Any]] = {
        "opponent_speed": 0.8,
        "arena": {"size": (4, 4), "obstacles": 0, "objects": [{"name": f"box{number}", **BOX} for number in (1, 2)]},
        "senses": {"range": 10.0},
        "sensors": {"lidar": {"sectors": 36, "range": 1.0}},
    }
    adapter = "hide-and-seek"

    @classmethod
    def check(cls, config: WorldConfig) -> None:
        require_no_legs(config)
        require_opponents(config)
        if config.camera or not config.sensors.lidar:
            raise ValueError("in hide-and-seek robots find walls by lidar; keep sensors.lidar, and leave out camera")
        for team in (BLUE, RED):
            require_lidars(config, team)
        if max(config.teams) > MOST_PLAYERS:
            raise ValueError(f"teams: hide-and-seek has up to {MOST_PLAYERS} a side")
        if (witnesses := _rules(config).witnesses) > config.teams[BLUE]:
            raise ValueError(f"game.witnesses: it takes {witnesses} seekers to find a hider, and teams has fewer")

    @classmethod
    def check_room(cls, config: WorldConfig) -> None:
        """`Starts` knows what room the walls leave."""
        Grid.over(config.arena.size, robot_radius(config))

    @classmethod
    def clearance(cls, config: WorldConfig) -> float:
        """No hider begins found."""
        return _rules(config).sight

    @classmethod
    def floor_plans(cls, config: WorldConfig, worlds: int, seed: int) -> list[tuple[Wall, ...]]:
        if config.arena.walls:
            return [config.arena.walls]
        rng, count, radius = np.random.default_rng([seed, 2]), _rules(config).partitions, robot_radius(config)
        return [draw_partitions(config.arena.size, count, radius, rng) for _ in range(worlds)]

    def __init__(self, world: SensedWorld) -> None:
        super().__init__(world)
        self._rules, (self._blue, self._red) = _rules(world.scenario), world.teams
        self.removes_robots = world.scenario.teams[RED] > 1
        self._starts, self._cells = Starts(world, self._rules.sight), cell_centres(world.size)
        self._searched = torch.zeros(world.worlds, CELLS, device=world.device)
        self._spotted = ~world.alive[:, self._red]
        """`[world, hider]`: some seeker has seen it in this episode."""

    def reset(self, worlds: int) -> Layout:
        return self._starts.draw(worlds)

    def step(self, state: State) -> Verdict:
        world, hidden = self.world, self.world.alive[:, self._red]
        self._seen = seen = self._sightings(state, world.alive)
        self._found = found = self._rules.found(seen)
        self._spotted = self._spotted & ~world.fresh[:, None] | seen.any(1)
        self._free = hidden & ~found
        rewards = {"found": self._joined(found.float().mean(1, keepdim=True), -found.float())}
        if world.rewarded:
            rewards |= {
                "rally": self._joined(self._rally(state), 0.0),
                "search": self._joined(self._search(state), 0.0),
            }
        return Verdict(1 * ~self._free.any(1), rewards, torch.cat([world.alive[:, self._blue], self._free], 1))

    def result_on_time(self) -> int:
        return -1

    def potentials(self, layout: Layout, alive: Tensor) -> Terms:
        seen = self._seen & alive[:, None, self._red] if layout is self.world.state else self._sightings(layout, alive)
        share = (seen.sum(1) / self._rules.witnesses).clamp(max=1)
        apart = (layout.position[:, self._blue, None] - layout.position[:, None, self._red]).abs().amin(1)
        return {
            "witnesses": self._joined(share.amax(1, keepdim=True), -share),
            "distance": self._joined(0.0, (apart - 2 * self._rules.sight).clamp(max=0)),
        }

    def styled(self, team: int, robot: Robot, style: Style) -> Player:
        if team == BLUE:
            return ScriptedSeekers(self.world, robot, style, self._rules.sight)
        return ScriptedHiders(self.world, robot, style)

    def events(self, world: int) -> list[Event]:
        """A capture is credited to the nearest of those who saw it."""
        names, places = self.world.simulation.scene.names, self.world.state.position[world]
        apart = (places[self._blue, None] - places[self._red]).abs().where(self._seen[world], torch.inf)
        finds = zip(apart.argmin(0).tolist(), names[self._red], self._found[world].tolist(), strict=True)
        return [Event(kind="capture", robots=(names[seeker], hider)) for seeker, hider, found in finds if found]

    def figures(self, ended: Tensor) -> Figures:
        return {
            "captured_fraction": (1 - self._free.float().mean(1), ended),
            "spotted_fraction": (self._spotted.float().mean(1), ended),
        }

    def _sightings(self, layout: Layout, alive: Tensor) -> Tensor:
        """`[world, seeker, hider]`"""
        sight = self.world.motion_capture.sight
        assert sight is not None
        seen = sight.sees(layout.position[:, self._blue], layout.position[:, None, self._red], layout)
        return seen & alive[:, self._blue, None] & alive[:, None, self._red]

    def _rally(self, state: State) -> Tensor:
        offsets = state.position[:, None, self._red] - state.position[:, self._blue, None]
        distance, nearest = offsets.abs().where(self._seen.any(1, keepdim=True), torch.inf).min(2, keepdim=True)
        way = (offsets.gather(2, nearest) / distance.clamp(min=1e-3))[..., 0]
        return (state.velocity[:, self._blue] * way.conj()).real * self.world.period

    def _search(self, state: State) -> Tensor:
        """It goes by the square of staleness, or it would pay to shuffle on the spot. Seekers share a cell's pay."""
        world, before = self.world, self._searched * ~self.world.fresh[:, None]
        nearness = nearness_to(self._cells, pairs(state.position[:, self._blue]), self._rules.sight)
        self._searched = searched(before, nearness, world.period)
        gain = ((1 - before).square() - (1 - self._searched).square()).clamp(min=0) / nearness.sum(1).clamp(min=1e-6)
        return (nearness * gain[:, None]).mean(2)

    def _joined(self, blue: Tensor | float, red: Tensor | float) -> Tensor:
        """`[world, robot]`. One column serves a whole team."""
        joined = torch.empty(self.world.alive.shape, device=self.world.device)
        joined[:, self._blue], joined[:, self._red] = blue, red
        return joined


def _rules(config: WorldConfig) -> HideAndSeekRules:
    assert isinstance(config.game, HideAndSeekRules)
    return config.game
