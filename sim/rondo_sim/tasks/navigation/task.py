"""Navigation: the team wins if every robot reaches its own goal in time."""

from typing import Any, ClassVar

import numpy as np
import torch
from torch import Tensor

from rondo_core.arena import Wall
from rondo_core.games.navigation import LayoutName, NavigationRules
from rondo_core.log.format import Event
from rondo_core.log.writer import LogWriter
from rondo_core.readings import GOAL, Readings
from rondo_core.robot.spec import Robot
from rondo_core.rules import BLUE, RED
from rondo_core.settings import Settings
from rondo_sim.common.arrays import surely_none, uniform
from rondo_sim.config.world import WorldConfig
from rondo_sim.sensors.sensed_world import SensedWorld
from rondo_sim.tasks.free_space import APART, PASSABLE, FreeSpace, Grid
from rondo_sim.tasks.navigation.crowd import Crowd
from rondo_sim.tasks.navigation.layouts import draw_walls
from rondo_sim.tasks.navigation.missions import Missions
from rondo_sim.tasks.navigation.orca import Orca
from rondo_sim.tasks.navigation.routes import Routes
from rondo_sim.tasks.task import Figures, Player, Task, Terms, Verdict, require_no_legs
from rondo_sim.world.state import Layout, State
from rondo_sim.world.world import pairs

ROUTE = "route"
"""Among the true readings: the way along the shortest route, the neighbours' mean way, its length, the trips left."""
USUAL_RADIUS = 0.105
"""The default openings suit a robot of this radius, and grow with a larger one."""


class NavigationRewards(Settings):
    progress: float = 1.0
    """For each metre by which a robot's shortest route to its goal gets shorter."""
    arrival: float = 0.5
    courtesy: float = 1.0
    """For the mean progress of its neighbours, so that it pays to make way."""
    crowding: float = 0.15
    """Charged each second for each neighbour and for the nearest wall: all of it in contact, and none from 2 radii."""
    touch: float = 5.0
    """Charged for each second in contact."""
    smoothness: float = 0.005
    """Charged for the square of each change of command, in units of the robot's limits."""


class Navigation(Task):
    Rewards = NavigationRewards
    defaults: ClassVar[dict[str, Any]] = {
        "teams": (8, 0),
        "arena": {"obstacles": 0},
        "sensors": {"lidar": {}},
    }
    adapter = "navigation"
    has_turnover = only_tells_blue = True
    takes_objects = False

    @classmethod
    def sized(cls, radius: float, team_size: int) -> dict[str, Any]:
        scale, usual = max(1.0, radius / USUAL_RADIUS), NavigationRules()
        return {"game": {"openings": [round(scale * width, 2) for width in usual.openings]}}

    @classmethod
    def check(cls, config: WorldConfig) -> None:
        require_no_legs(config)
        if config.teams[RED] or config.side == RED:
            raise ValueError(f"teams: navigation has only blue; write [{sum(config.teams)}, 0]")
        if config.camera or not config.sensors.lidar:
            raise ValueError("navigation is by lidar; keep sensors.lidar, and leave out camera")
        if len(config.kit(BLUE)) > 1:
            raise ValueError("bodies: a lidar may pass over a robot of another kind, so in navigation all are alike")
        if config.arena.obstacles and config.arena.obstacle_radius > (
            most := (APART - 1.5) * config.kit(BLUE)[0].radius
        ):
            raise ValueError(
                f"arena.obstacle_radius: in navigation at most {most:.2f} m; give larger ones as arena.walls"
            )
        if _rules(config).openings[0] < (least := 3.5 * config.kit(BLUE)[0].radius) and not config.arena.walls:
            raise ValueError(f"game.openings: this robot needs at least {least:.2f} m")

    @classmethod
    def check_room(cls, config: WorldConfig) -> None:
        """`Missions` knows what room the walls leave."""
        Grid.over(config.arena.size, config.kit(BLUE)[0].radius)

    @classmethod
    def floor_plans(cls, config: WorldConfig, worlds: int, seed: int) -> list[tuple[Wall, ...]]:
        if config.arena.walls:
            return [config.arena.walls]
        rng, openings = np.random.default_rng([seed, 2]), _rules(config).openings
        return [draw_walls(layout, config.arena.size, openings, rng) for layout in _layouts(config, worlds, seed)]

    def __init__(self, world: SensedWorld) -> None:
        super().__init__(world)
        config, simulation, seed = world.scenario, world.simulation, world.generator.initial_seed()
        self._rules, self._radius = _rules(config), simulation.fleet.largest
        self._grid = Grid.over(config.arena.size, self._radius)
        spaces = [
            FreeSpace(self._grid, config.arena.size, walls, self._radius) for walls in simulation.floor_plans.table()
        ]
        self._passable = torch.tensor(np.stack([space.passable for space in spaces]), device=world.device)
        self._missions = Missions(world, _layouts(config, world.worlds, seed), spaces, np.random.default_rng([seed, 3]))
        self._top_twist = world.size.new_tensor(world.robot.drive.top_twist)
        zeros = torch.zeros(world.alive.shape, device=world.device)
        self.goals = self._homes = torch.complex(zeros, zeros)
        """`[world, robot]`. A robot's next goal is where it came from."""
        self._trips = zeros
        """How many each has yet to finish."""
        self._seconds = self._route_lengths = zeros
        """For how long each has been under way, and the length of its route."""
        self._touched, self._commands = zeros > 0, world.commands
        self._logged = self.goals[0]
        self._routes: Routes | None = None

    def reset(self, worlds: int) -> Layout:
        return self._missions.starts(worlds)

    def step(self, state: State) -> Verdict:
        world, position = self.world, state.position
        self._begin(state)
        under_way = world.alive & (self._trips > 0)
        self._seconds = self._seconds + world.period * (under_way & ~world.newcomers)
        arriving = under_way & self._rules.arrived(position, self.goals)
        self._crowd = Crowd.of(world)
        self._touched = self._touched | (world.alive & self._crowd.touching)
        rewards = self._rewards(state, arriving) if world.rewarded else {}
        self._trips = self._trips - arriving.float()
        if self._rules.trips > 1:
            self._assign(arriving & (self._trips > 0), self._homes, self.goals, state)
        return Verdict(1 * (world.alive.any(1) & ~(world.alive & (self._trips > 0)).any(1)), rewards)

    def step_unjudged(self) -> None:
        self._begin(self.world.state)

    def result_on_time(self) -> int:
        return -1

    def readings(self, team: int, noisy: bool) -> Readings:
        """Each robot's goal, from where its odometry says that it is."""
        world, members = self.world, self.world.teams[team]
        poses = world.believed_poses(team) if noisy else world.state
        offset = pairs((self.goals - poses.position) * poses.heading.conj())
        readings = {GOAL.name: torch.cat([offset, 0 * offset, torch.ones_like(offset[..., :1])], -1)}
        if not noisy:
            left, way = self.routes.follow(poses.position, self.goals)
            way = way * (self._trips > 0)
            ways = torch.stack([way, self._crowd.mean(way)], -1) * poses.heading.conj()[..., None]
            readings[ROUTE] = torch.cat([pairs(ways).flatten(2), torch.stack([left, self._trips], -1)], -1)
        return {name: values[:, members] for name, values in readings.items()}

    def scripted(self, team: int, robot: Robot) -> Player:
        return Orca(self.world, robot, lambda places: self.routes.follow(places, self.goals))

    def record(self, log: LogWriter, time: int) -> None:
        changed, self._logged = (self.goals[0] != self._logged) | self.world.newcomers[0], self.goals[0]
        for name, goal, new in zip(
            self.world.simulation.scene.names, self._logged.tolist(), changed.tolist(), strict=True
        ):
            if new:
                log.event(
                    time, Event(kind="destination", robots=(name,), spot=(round(goal.real, 4), round(goal.imag, 4)))
                )

    def figures(self, ended: Tensor) -> Figures:
        """Of the robots that are in play. One that never arrives counts with the whole episode."""
        alive = self.world.alive
        counts = ended & alive.any(1)

        def mean(values: Tensor) -> tuple[Tensor, Tensor]:
            return (values * alive).sum(1) / alive.sum(1).clamp(min=1), counts

        return {
            "arrived_fraction": mean(self._trips == 0),
            "touched_fraction": mean(self._touched),
            "flow_time": mean(self._seconds),
            "makespan": ((self._seconds * alive).amax(1), counts),
        }

    @property
    def routes(self) -> Routes:
        """They are planned only once someone asks, as they are large."""
        if self._routes is None:
            clearance = self.world.scenario.arena.obstacle_radius + PASSABLE * self._radius
            self._routes = Routes(self._grid, self._passable, self.goals.shape, clearance)
            self._routes.plan(torch.ones_like(self._touched), self.goals, self.world.state.obstacles)
        return self._routes

    def _begin(self, state: State) -> None:
        """Give goals to the robots that have just been put in place."""
        new = self.world.newcomers.contiguous()
        draws, trips = self._missions.draws(len(new)), uniform(self.world.generator, *new.shape) * self._rules.trips
        if surely_none(new):  # After the draws, so that a seed gives the same numbers on any device.
            return
        self._trips = torch.where(new, 1 + trips.floor(), self._trips)
        self._seconds, self._touched = self._seconds * ~new, self._touched & ~new
        logged = self.world.first_goals
        self._assign(new, self._missions.goals(state, draws) if logged is None else logged, state.position, state)

    def _assign(self, robots: Tensor, goals: Tensor, homes: Tensor, state: State) -> None:
        if surely_none(robots):
            return
        self.goals, self._homes = torch.where(robots, goals, self.goals), torch.where(robots, homes, self._homes)
        if self._routes:
            self._routes.plan(robots, self.goals, state.obstacles)
        if self.world.rewarded:
            self._route_lengths = torch.where(
                robots, self.routes.lengths(state.position, self.goals), self._route_lengths
            )

    def _rewards(self, state: State, arriving: Tensor) -> Terms:
        world, left = self.world, self.routes.lengths(state.position, self.goals)
        farthest = 2 * world.robot.drive.max_speed * world.period  # A route leaps where it is found or lost.
        progress, self._route_lengths = (self._route_lengths - left).clamp(-farthest, farthest) * world.alive, left
        change, self._commands = (world.commands - self._commands) / self._top_twist, world.commands
        return {
            "progress": progress,
            "arrival": arriving.float(),
            "courtesy": self._crowd.mean(progress),
            "crowding": -world.period * self._crowd.pressure,
            "touch": -world.period * self._crowd.touching,
            "smoothness": -change.square().sum(-1),
        }


def _rules(config: WorldConfig) -> NavigationRules:
    assert isinstance(config.game, NavigationRules)
    return config.game


def _layouts(config: WorldConfig, worlds: int, seed: int) -> list[LayoutName]:
    """Each world's, or one for them all. The seed picks the first."""
    layouts = _rules(config).layouts
    return ["open"] if config.arena.walls else [layouts[(seed + world) % len(layouts)] for world in range(worlds)]
