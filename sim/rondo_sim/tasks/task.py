"""The interface of a task."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, ClassVar, Protocol

import mujoco
import numpy as np
from pydantic import ConfigDict, Field
from torch import Tensor

from rondo_core.arena import Wall
from rondo_core.log.format import Event
from rondo_core.log.writer import LogWriter
from rondo_core.readings import Readings, Signal
from rondo_core.robot.spec import Robot
from rondo_core.settings import Settings
from rondo_sim.config.world import WorldConfig
from rondo_sim.sensors.sensed_world import SensedWorld
from rondo_sim.tasks.placement import Placement, grid
from rondo_sim.tasks.style import Style
from rondo_sim.world.state import Layout, State

Terms = dict[str, Tensor]
"""Reward terms by name, each `[world, robot]`. They are not yet weighted: the recipe's `rewards` has the weights."""
Figures = dict[str, tuple[Tensor, Tensor]]
"""By name, a value for each world, and whether it counts. Evaluation reports the mean of all that counted."""
TOUCHING = 0.002
"""Hulls this close, in metres, count as in contact."""


class OwnRules(Settings):
    """The settings of a lab's game or task. Each annotated attribute is a key of a recipe's section `game`."""

    seconds: float = Field(30.0, gt=0, le=36_000)
    """Length of an episode."""


class AnyWeights(Settings):
    """Of whatever reward terms a task names. Each is 1 unless it is given."""

    model_config = ConfigDict(extra="allow")
    __pydantic_extra__: dict[str, float] = Field(init=False)


class Player(Protocol):
    """Whatever gives a team its commands. It is made for one team of one world."""

    def act(self) -> Tensor:
        """The team's commands for the next step, `[world, robot, ...]`: twists, or targets for joints."""


@dataclass(frozen=True)
class Verdict:
    """What the rules make of a step."""

    result: Tensor
    """`[world]`: 1 if blue has just won, -1 if red has, else 0."""
    rewards: Terms = field(default_factory=dict)
    alive: Tensor | None = None
    """`[world, robot]`: who is still in play, if the task takes anyone out."""


class Task(ABC):
    """A game or a skill: its objects, starts, rules, rewards and scripted players.

    The class says what a recipe needs. An instance plays in one batch of worlds.
    """

    Rules: ClassVar[type[OwnRules]] = OwnRules
    """A lab's settings, which are the keys of the recipe's section `game`."""
    Rewards: ClassVar[type[Settings]] = AnyWeights
    """The recipe's section `rewards`, with a weight for each term."""
    defaults: ClassVar[dict[str, Any]] = {}
    """Values of a recipe that suit it better than the usual ones."""
    adapter: ClassVar[str] = "game"
    """How a policy sees the arena and steers in it, unless the recipe names another way."""
    has_arena: ClassVar[bool] = True
    """Whether it is played within walls, under motion capture. A skill is practised alone on an open floor."""
    sides_alike: ClassVar[bool] = False
    """Whether both sides play the same game, so that a team can play itself."""
    has_turnover: ClassVar[bool] = False
    """Whether its rules allow for robots that fail, leave and join, and for teams of any size."""
    fits_any_arena: ClassVar[bool] = False
    """Whether it takes each world's size from `world.size`, so that `training.arenas` may vary it."""
    takes_objects: ClassVar[bool] = True
    """Whether a recipe may add `arena.objects`."""
    takes_terrain: ClassVar[bool] = False
    """Whether its robots begin only where `terrain` is level with the floor."""
    red_flees: ClassVar[bool] = False
    """Whether red does best to keep away from its focus."""
    only_tells_blue: ClassVar[bool] = False
    """Whether red lacks the task's own readings, and so can only be scripted."""

    removes_robots = False
    """Whether play can go on after a robot has left it."""
    lifts_robots = False
    """Whether such a robot is lifted out of the arena."""

    @classmethod
    def sized(cls, radius: float, team_size: int) -> dict[str, Any]:
        """Further defaults, which follow from the largest robot's radius and from the larger team."""
        return {}

    @classmethod
    def check(cls, config: WorldConfig) -> None:
        """Raise a ValueError for a recipe that it cannot be played with."""

    @classmethod
    def check_playable(cls, config: WorldConfig) -> None:
        """The same, for one whose world can still be simulated, as it is for the excitation routine."""

    @classmethod
    def check_room(cls, config: WorldConfig) -> None:
        """Refuse a crowd that has no room to start in, before a model takes minutes to be built for it."""
        grid(config, cls.clearance(config))

    @classmethod
    def clearance(cls, config: WorldConfig) -> float:
        """How far apart the centres of two robots must begin, beside their own size, in metres."""
        return 0.0

    @classmethod
    def build(cls, spec: mujoco.MjSpec, config: WorldConfig) -> None:
        """Add its own fittings and sensors."""

    @classmethod
    def floor_plans(cls, config: WorldConfig, worlds: int, seed: int) -> list[tuple[Wall, ...]]:
        """The walls within each world's arena, or one tuple for them all."""
        return [config.arena.walls]

    @classmethod
    def signals(cls, config: WorldConfig, team: int) -> tuple[Signal, ...]:
        """What a robot of that team reads beside its own body, unless it has a camera."""
        return config.area.signals(team) if cls.has_arena else ()

    def __init__(self, world: SensedWorld) -> None:
        self.world = world

    def reset(self, worlds: int) -> Layout:
        """Draw where episodes begin by the rules, for so many worlds. By default all stands at random, and apart."""
        return self.world.simulation.arenas.stretched(self._placement.draw(worlds))

    def scatter(self, worlds: int) -> Layout:
        """Everything anywhere, as in the midst of play."""
        return self.reset(worlds)

    @abstractmethod
    def step(self, state: State) -> Verdict:
        """Apply the rules after a control step. The worlds of `world.fresh` have just been reset."""

    def step_unjudged(self) -> None:
        """In place of `step` where a referee judges: bring up to date what its players and sensors read."""

    def floor_height(self, places: np.ndarray) -> np.ndarray:
        """At those places, x + iy, in metres."""
        return 0 * places.real

    def result_on_time(self) -> int | Tensor:
        """The result if time ran out now, in all worlds or in each."""
        return 0

    def potentials(self, layout: Layout, alive: Tensor) -> Terms:
        """How well things stand for each robot. It is paid their gain, as potential-based shaping."""
        return {}

    def intervene(self) -> Tensor | bool:
        """Move what the last verdict said to move; returns its mask, `[world, body]`."""
        return False

    def readings(self, team: int, noisy: bool) -> Readings:
        """What the task itself tells a team's robots; unless `noisy`, also what it keeps back."""
        return {}

    def scripted(self, team: int, robot: Robot) -> Player | None:
        """A baseline that is written by hand, and gives twists."""
        return self.styled(team, robot, Style(self.world, varied=False))

    def styled(self, team: int, robot: Robot, style: Style) -> Player | None:
        """In place of `scripted`: one that takes its constants from `style`, so that `varied` can draw them."""
        return None

    def events(self, world: int) -> list[Event]:
        """What the last verdict found in one world, for its log."""
        return []

    def record(self, log: LogWriter, time: int) -> None:
        """Add what else it knows of the first world to a log."""

    def figures(self, ended: Tensor) -> Figures:
        """Its own measures of the last verdict, for the recipe's team. Episodes have `ended` in those worlds."""
        return {}

    def weight(self, term: str) -> float:
        return getattr(self.world.scenario.rewards, term, 1.0)

    def potential(self, layout: Layout, alive: Tensor) -> Tensor:
        """The weighted sum of `potentials`."""
        terms = self.potentials(layout, alive).items()
        return sum((self.weight(name) * values for name, values in terms), alive.float() * 0)

    @cached_property
    def _placement(self) -> Placement:
        smallest = self.world.simulation.arenas.smallest
        return Placement(smallest, self.world.generator, self.clearance(smallest))


def require_opponents(config: WorldConfig) -> None:
    if not config.teams[1]:
        raise ValueError("teams: red needs at least 1 robot, unless blue plays soccer into an empty goal")


def require_no_legs(config: WorldConfig) -> None:
    if (robot := config.kit(0)[0]).legs:
        raise ValueError(
            f"{config.game.name} is played on wheels, and {robot.name} has legs; try soccer, walk or getup"
        )
