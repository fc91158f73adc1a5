"""What a lab writes a game against. Both classes are public."""

from abc import abstractmethod
from dataclasses import dataclass

import torch
from pydantic import Field
from torch import Tensor

from rondo_core.rules import FAR_AWAY, Team
from rondo_core.settings import Settings


@dataclass(frozen=True)
class Scene:
    """Many worlds at one control step. Places are x and y in metres, from the arena's centre.

    The simulator and the referee give the true scene. A policy gives the one that its robot senses: the robot itself
    comes first in its team, the others nearest first, and any number of rows may stand far outside the arena.
    """

    blue: Tensor
    """`[world, robot, 2]`"""
    red: Tensor
    obstacles: Tensor
    """`[world, obstacle, 2]`: their centres."""
    size: Tensor
    """`[world, 2]`: the arena's length and width."""
    memory: Tensor
    """`[world, memory_size]`: zeros as an episode begins, and then what `Game.remember` last returned."""


class Game(Settings):
    """Derive from this, and give it a `score`. Each annotated attribute is a key of a recipe's section `game`.

    All but `reward` is exported to ONNX, so write it in torch operations, with no branches on a tensor's values.
    """

    seconds: float = Field(30.0, gt=0, le=36_000)
    """Length of an episode."""

    @property
    def memory_size(self) -> int:
        return 0

    def remember(self, scene: Scene) -> Tensor:
        """The next memory. Each step calls this first, and the other methods then find it in their scene."""
        return scene.memory

    @abstractmethod
    def score(self, scene: Scene) -> Tensor:
        """How well things stand for blue, `[world]`. A whole game should be worth about 1."""

    def result(self, scene: Scene, out_of_time: bool) -> Tensor:
        """`[world]`: above 0 if blue has won, and below if it has lost. 0 is to play on, or a draw if out of time."""
        score = self.score(scene)
        return score if out_of_time else torch.zeros_like(score)

    def targets(self, scene: Scene, team: Team) -> Tensor:
        """The places that matter to a team, `[world, target, 3]`: x, y and a worth from -1 to 1.

        A policy sees the nearest whose worth is not 0, and begins by heading for the nearest above 0.
        """
        others = scene.red if team == "blue" else scene.blue
        return torch.cat([others, (others[..., :1] < FAR_AWAY / 2).to(others.dtype)], -1)

    def reward(self, before: Scene, after: Scene) -> Tensor:
        """For a step: `[world]`, which blue is paid and red is charged; or `[world, robot]`, blue's and then red's."""
        return self.score(after) - self.score(before)
