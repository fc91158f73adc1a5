"""Get up: from lying on the front, the back or a side, stand, and be standing still when time runs out."""

import torch
from torch import Tensor

from rondo_sim.games import Figures, Verdict
from rondo_sim.games.solo import Solo
from rondo_sim.legs.falls import KINDS
from rondo_sim.rewards import GetUpRewards
from rondo_sim.simulation import Simulation, State

HOLD_SECONDS = 0.5
"""It has won if it has stood for this long at the end."""


class GetUp(Solo):
    def __init__(self, simulation: Simulation) -> None:
        super().__init__(simulation)
        assert simulation.skeleton and isinstance(simulation.scenario.rewards, GetUpRewards)
        self._skeleton, self._weights = simulation.skeleton, simulation.scenario.rewards
        self._skeleton.fallen_share = 1.0
        self._seconds = self._stood = torch.zeros(simulation.worlds, device=simulation.device)

    @property
    def result_on_time(self) -> Tensor:
        return torch.where(self._stood >= HOLD_SECONDS, 1, -1)

    def judge(self, state: State, alive: Tensor, fresh: Tensor) -> Verdict:
        posture, weights = state.posture, self._weights
        assert posture is not None
        self._seconds = torch.where(fresh, 0, self._seconds + self._period)
        self._stood = torch.where(posture.standing[:, 0] & ~fresh, self._stood + self._period, 0)
        # Height counts most once the trunk is upright, or sitting would do nearly as well as standing.
        rising = posture.stature * (1 + posture.up[..., 2].clamp(min=0) * posture.stature) / 2
        reward = self._period * (weights.rise * rising + weights.stand * posture.standing)
        return Verdict(alive, result=torch.zeros_like(fresh, dtype=torch.long), reward=reward)

    def figures(self, ended: Tensor) -> Figures:
        won, began = self.result_on_time > 0, self._skeleton.began[:, 0]
        by_kind = {f"win_rate_{kind}": (won, ended & (began == index)) for index, kind in enumerate(KINDS)}
        return {"mean_seconds": (self._seconds - won * (self._stood - self._period), ended), **by_kind}
