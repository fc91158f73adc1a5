"""Which robots are in each world: teams of mixed sizes, and blue robots that fail, leave and join."""

from typing import Annotated

import torch
from pydantic import Field
from torch import Tensor

from rondo_core.settings import Settings
from rondo_sim.common.arrays import uniform
from rondo_sim.env.scenario import Scenario

FAILURES_WITHIN = 0.1
"""The share of an episode, from its start, in which a recipe's `failures` come. Many episodes are won soon after."""

Chance = Annotated[float, Field(ge=0, le=1)]


class TurnoverSettings(Settings):
    """What happens to the teams in training. Chances are for one blue robot in an episode of full length."""

    fewest: tuple[Annotated[int, Field(ge=1)], Annotated[int, Field(ge=1)]] | None = None
    """If set, each episode begins with anything from this many of each team up to `teams`."""
    share: Chance = Field(1.0, exclude_if=lambda share: share == 1)
    """Of episodes whose sizes are drawn so. The others begin with full teams."""
    fail: Chance = 0.0
    """That it stops where it is, or lands, for good."""
    leave: Chance = 0.0
    """That it is taken out of the arena."""
    join: Chance = 0.0
    """That one which is out is put in, at a free place."""


class Turnover:
    """Masks are `[world, robot]`."""

    def __init__(
        self, scenario: Scenario, turnover: TurnoverSettings, worlds: int, max_steps: int, generator: torch.Generator
    ) -> None:
        self._scenario, self._turnover, self._max_steps, self._generator = scenario, turnover, max_steps, generator
        (blues, reds), device = scenario.teams, generator.device
        self._team = (torch.arange(blues + reds, device=device) >= blues).long()
        self._shirt = torch.arange(blues + reds, device=device) - blues * self._team
        self._most = torch.tensor(scenario.teams, device=device)
        self._fewest = torch.minimum(torch.tensor(turnover.fewest or scenario.teams, device=device), self._most)
        self.admits = turnover.join > 0
        self.away = torch.zeros(worlds, blues + reds, dtype=torch.bool, device=device)
        """Out of the arena."""
        self.broken = self.failed = self.joined = self.away
        """`broken` robots stand in the arena and do nothing. The other two are of the last update alone."""
        self._due = torch.zeros_like(self.away, dtype=torch.float32)
        """The step at which each is to fail."""

    def update(self, fresh: Tensor, steps: Tensor, vacant: Tensor | bool) -> None:
        """Before each step. Episodes begin in the worlds `fresh`. A robot can join only if its place is `vacant`."""
        turnover, fresh, blue = self._turnover, fresh[:, None], self._team == 0
        fail, leave, join, order, when = uniform(self._generator, 5, *self.away.shape)
        sizes = self._fewest + (uniform(self._generator, len(fresh), 2) * (self._most - self._fewest + 1)).long()
        if turnover.share < 1:
            sizes = torch.where(uniform(self._generator, len(fresh), 1) < turnover.share, sizes, self._most)
        absent = self._shirt >= sizes[:, self._team]
        if share := self._scenario.failures:
            rank = torch.where(blue & ~absent, order, 2).argsort(1).argsort(1)
            doomed = rank < (share * sizes[:, :1] + 0.5).long()
            due = torch.where(doomed, 1 + when * FAILURES_WITHIN * self._max_steps, torch.inf)
            self._due = torch.where(fresh, due, self._due)
            fail = torch.where(steps[:, None] >= self._due, -1, fail)

        at_work = blue & ~(self.away | self.broken | fresh)
        self.failed = at_work & (fail < turnover.fail / self._max_steps)
        leaving = at_work & ~self.failed & (leave < turnover.leave / self._max_steps)
        self.joined = blue & self.away & ~fresh & vacant & (join < turnover.join / self._max_steps)
        self.away = torch.where(fresh, absent, (self.away | leaving) & ~self.joined)
        self.broken = (self.broken | self.failed) & ~fresh
