"""Get up: from lying on the front, the back or a side, stand, and be standing still when time runs out."""

import torch
from torch import Tensor

from rondo_core.settings import Settings, unless_zero
from rondo_sim.config.world import WorldConfig
from rondo_sim.sensors.sensed_world import SensedWorld
from rondo_sim.tasks.skill import Skill, require_two_legs
from rondo_sim.tasks.task import Figures, Verdict
from rondo_sim.world.embodiments.falls import KINDS
from rondo_sim.world.state import State

HOLD_SECONDS = 0.5
"""It has won if it has stood for this long at the end."""


class GetUpRewards(Settings):
    rise: float = 2.0
    """For each second with the shoulders at their full height."""
    stand: float = 0.5
    """For each second of standing."""
    height: float = unless_zero()
    """For the square of that height. Half counts with the trunk level, and a quarter off its feet."""
    feet: float = unless_zero()
    """For each second with the feet flat on the floor, under the trunk: a fifth lying, and all at full height."""
    side: float = unless_zero()
    """Against each second on its side. A learner that can rise from its back would roll there from its front."""


class GetUp(Skill):
    Rewards = GetUpRewards
    takes_objects = False

    @classmethod
    def check(cls, config: WorldConfig) -> None:
        super().check(config)
        require_two_legs(config)

    def __init__(self, world: SensedWorld) -> None:
        super().__init__(world)
        self._period, self.body.fallen_share = world.period, 1.0
        self._seconds = self._stood = torch.zeros(world.worlds, device=world.device)

    def result_on_time(self) -> Tensor:
        return torch.where(self._stood >= HOLD_SECONDS, 1, -1)

    def step(self, state: State) -> Verdict:
        posture, fresh = state.posture, self.world.fresh
        assert posture is not None
        self._seconds = torch.where(fresh, 0, self._seconds + self._period)
        self._stood = torch.where(posture.standing[:, 0] & ~fresh, self._stood + self._period, 0)
        # Height counts most once the trunk is upright, or sitting would do nearly as well as standing.
        rising = posture.stature * (1 + posture.up[..., 2].clamp(min=0) * posture.stature) / 2
        support, upright = self._support(state), (1 + posture.up[..., 2]) / 2
        # On hands and feet it is as high as in a squat, to which only the lean of the trunk leads on.
        height = posture.stature.square() * (1 + 3 * support) / 4 * upright
        # Paid in full while it lies, a learner settles in a bridge, on head and feet.
        feet = support * (1 + 4 * posture.stature) / 5
        side = (2 * posture.up[..., 1].abs() - 1).relu()
        rates = {"rise": rising, "stand": posture.standing, "height": height, "feet": feet, "side": -side}
        rewards = {name: self._period * rate for name, rate in rates.items()}
        return Verdict(torch.zeros_like(fresh, dtype=torch.long), rewards)

    def figures(self, ended: Tensor) -> Figures:
        won, began = self.result_on_time() > 0, self.body.began[:, 0]
        by_kind = {f"win_rate_{kind}": (won, ended & (began == index)) for index, kind in enumerate(KINDS)}
        return {"mean_seconds": (self._seconds - won * (self._stood - self._period), ended), **by_kind}

    def _support(self, state: State) -> Tensor:
        """From 0 to 1: how flat on the floor the feet are, and how nearly under the middle of the trunk."""
        posture, legs = state.posture, self.body.legs
        assert posture is not None
        ahead, aside, height, flatness = posture.feet.unbind(-1)
        w, x, y, z = posture.orientation.unbind(-1)
        middle = legs.shoulders * torch.complex(x * z + w * y, y * z - w * x) * state.heading.conj()
        away = (torch.complex(ahead, aside).mean(-1) - middle).abs() / legs.height
        under = (torch.exp(-(away / 0.7).square()) + torch.exp(-(away / 0.25).square())) / 2
        return under * (flatness.relu().square() * torch.exp(-(height / (0.2 * legs.height)).square())).mean(-1)
