"""A task's scripted team, in another style in each episode."""

from torch import Tensor

from rondo_sim.tasks.style import Style, Trait
from rondo_sim.tasks.task import Player

PACE = Trait(1.0, 0.6, 1.0, chance=0.4)
"""The share of its commands that it keeps."""


class Varied:
    def __init__(self, player: Player, style: Style) -> None:
        self._player, self._style, self._pace = player, style, style.values(PACE)

    def act(self) -> Tensor:
        self._style.renew()
        return self._player.act() * self._pace[..., None]
