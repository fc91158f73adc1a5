"""What a lab writes a game against."""

from abc import abstractmethod
from typing import Any, ClassVar

import torch
from torch import Tensor

from rondo_core.rules import FAR_AWAY, Team
from rondo_sim.tasks.task import OwnRules
from rondo_sim.world.state import Scene, TrueScene


class Game(OwnRules):
    """Derive from this, and give it a `score`. A referee and a replay run its rules without its code.

    All but `starts` and `reward` is exported to ONNX, so write it in torch operations, with no branches on a tensor's
    values.
    """

    defaults: ClassVar[dict[str, Any]] = {}
    """Values of a recipe that suit it, such as its `teams` and its `arena`."""
    secret: ClassVar[bool] = False
    """Whether its memory is kept from the robots, who find zeros in its place."""
    by_shirt: ClassVar[bool] = False
    """Whether its rules tell teammates apart, by their rows. Robots are then told their shirts and the memory."""

    @property
    def memory_size(self) -> int:
        return 0

    def starts(self, scene: Scene) -> Scene:
        """Where an episode begins, given a scene in which everything stands at random and apart."""
        return scene

    def remember(self, scene: Scene) -> Tensor:
        """The next memory. Each step calls this first, and the other methods then find it in their scene.

        It may draw random numbers, and no other method but `starts` may.
        """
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

        A policy sees the nearest whose worth is not 0, in axes that point at the nearest above 0, and any
        further columns that they have. In a game `by_shirt` each robot may have its own, `[world, robot, target, 3]`.
        """
        others = scene.red if team == "blue" else scene.blue
        return torch.cat([others, (others[..., :1] < FAR_AWAY / 2).to(others.dtype)], -1)

    def reward(self, before: TrueScene, after: TrueScene) -> Tensor | dict[str, Tensor]:
        """For a step: `[world]`, which blue is paid and red is charged; or `[world, robot]`, blue's and then red's.

        A dict holds several such terms, which the recipe's `rewards` weighs by their names.
        """
        return self.score(after) - self.score(before)


class NoGame(Game):
    """What a policy is told of a lab's `Task`, whose rules it cannot run: no memory, and the usual targets."""

    def score(self, scene: Scene) -> Tensor:
        return 0 * scene.size[:, 0]
