"""A lab's own reward terms, which a recipe adds to those of any task."""

from dataclasses import dataclass
from functools import cached_property

import torch
from torch import Tensor

from rondo_core.readings import Readings
from rondo_core.rules import TEAM_NAMES, Team
from rondo_sim.common.custom_code import checked, named_code
from rondo_sim.sensors.sensed_world import SensedWorld
from rondo_sim.world.state import TrueScene


@dataclass(frozen=True)
class Step:
    """One control step, for a reward term. It is asked once for each team."""

    team: Team
    before: TrueScene
    after: TrueScene
    _world: SensedWorld

    @property
    def seconds(self) -> float:
        return self._world.period

    @cached_property
    def readings(self) -> Readings:
        """The team's after the step, `[world, robot, ...]`, without noise or delay."""
        return self._world.truth(TEAM_NAMES.index(self.team))


class CustomTerms:
    def __init__(self, world: SensedWorld) -> None:
        self._world, self._before = world, world.scene()
        self._terms = {
            name: (named_code(term.code, f"reward_terms.{name}.code"), term.weight)
            for name, term in world.scenario.reward_terms.items()
            if term.weight
        }

    def step(self) -> dict[str, Tensor]:
        """Weighted, and `[world, robot]`."""
        world, before = self._world, self._before
        self._before = after = world.scene()
        sides = zip(TEAM_NAMES, world.scenario.teams, strict=True)
        steps = [(Step(team, before, after, world), size) for team, size in sides if size]
        terms = {}
        for name, (term, weight) in self._terms.items():
            paid = [(checked(term, [(world.worlds,), (world.worlds, size)], step), size) for step, size in steps]
            terms[name] = weight * torch.cat([each.view(world.worlds, -1).expand(-1, size) for each, size in paid], 1)
        return terms
