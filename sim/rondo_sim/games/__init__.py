"""Games, each written once on tensors shaped `[world, robot, ...]`, for any backend and any robot."""

from dataclasses import dataclass
from typing import Protocol

from torch import Tensor

from rondo_core.log.format import Event
from rondo_sim.simulation import Layout, State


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

    result_on_time: int
    """The result when time runs out."""
    removes_robots: bool
    """Whether play can go on after a robot has left it."""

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
