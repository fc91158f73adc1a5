"""Games, each written once on tensors shaped `[world, robot, ...]`, for any backend and any robot."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Protocol

from torch import Tensor

from rondo_core.log.format import Event
from rondo_core.readings import Readings

if TYPE_CHECKING:  # A scenario looks up a lab's own game in this package.
    from rondo_sim.simulation import Layout, State

Figures = dict[str, tuple[Tensor, Tensor]]
"""By name, a value for each world, and whether it counts. Evaluation reports the mean of all that counted."""


@dataclass(frozen=True)
class Verdict:
    alive: Tensor
    """`[world, robot]`: still in play."""
    result: Tensor
    """`[world]`: 1 if blue has just won, -1 if red has, else 0."""
    reward: Tensor
    """`[world, robot]`"""


class Game(Protocol):
    """Made for one simulation."""

    removes_robots: bool
    """Whether play can go on after a robot has left it."""

    @property
    def result_on_time(self) -> int | Tensor:
        """The result when time runs out, in all worlds or in each."""

    def starts(self, worlds: int) -> Layout:
        """Where episodes begin by the rules."""

    def scatter(self, worlds: int) -> Layout:
        """Everything anywhere, as in the midst of play."""

    def potential(self, layout: Layout, alive: Tensor) -> Tensor:
        """How well things stand for each robot, `[world, robot]`, in units of reward."""

    def judge(self, state: State, alive: Tensor, fresh: Tensor) -> Verdict:
        """Apply the rules after a step. The worlds of the mask `fresh` have just been reset."""

    def intervene(self) -> Tensor | bool:
        """Move what the last verdict said to move; returns its mask, `[world, body]`."""

    def events(self, world: int) -> list[Event]:
        """What the last verdict found in one world, for its log."""

    def readings(self, true: bool) -> Readings:
        """What the game itself tells blue's robots, `[world, robot, ...]`; with `true`, also what it keeps back."""

    def figures(self, ended: Tensor) -> Figures:
        """Its own measures of the last verdict, for the recipe's team. Episodes have `ended` in those worlds."""
