"""How a scripted team plays: in its one usual way, or in a style that each episode draws anew."""

from typing import NamedTuple

import torch
from torch import Tensor

from rondo_sim.common.arrays import uniform
from rondo_sim.world.world import World

USUAL_SHARE = 0.25
"""Of a varied team's episodes, in which it plays wholly as usual."""


class Trait(NamedTuple):
    """One constant of a scripted player."""

    usual: float
    low: float
    high: float
    chance: float = 1.0
    """That a style draws it from that range. Otherwise it is as usual."""


class Style:
    def __init__(self, world: World, varied: bool) -> None:
        self._world, self._varied = world, varied
        self._tables: list[tuple[Tensor, Tensor]] = []

    def values(self, *traits: Trait) -> Tensor:
        """`[world, trait]`, which `renew` changes in place."""
        table = torch.tensor(traits, device=self._world.device).T
        values = table[0].repeat(self._world.worlds, 1)
        self._tables.append((table, values))
        return values

    def renew(self) -> None:
        """Before each step: draw for the episodes that have just begun."""
        if not self._varied:
            return
        world = self._world
        unusual = uniform(world.generator, world.worlds, 1) >= USUAL_SHARE
        for (usual, low, high, chance), values in self._tables:
            luck, place = uniform(world.generator, 2, *values.shape)
            drawn = torch.where(unusual & (luck < chance), torch.lerp(low, high, place), usual)
            values.copy_(torch.where(world.fresh[:, None], drawn, values))
