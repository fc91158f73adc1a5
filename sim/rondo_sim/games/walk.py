"""Walk: follow a twist that changes now and then, and do not fall."""

import torch
from torch import Tensor

from rondo_core.readings import TWIST, Readings
from rondo_core.rules import WalkRules
from rondo_sim.games import Figures, Verdict
from rondo_sim.games.solo import Solo
from rondo_sim.legs.spec import BACKWARDS, feasible
from rondo_sim.rewards import WalkRewards
from rondo_sim.simulation import Simulation, State

TWIST_ERROR = "twist_error"
SMOOTHING_SECONDS = 0.2
"""The trunk sways with each step, so the error in its twist is low-passed."""
SETTLING_SECONDS = 1.0
"""Figures leave out this long after each new twist."""
SLOW = 0.1
"""In m/s."""
DRILLS = ("speed", "turn_rate", "slow_speed", "standing_drift")
SHARES = (0.2, 0.12, 0.05, 0.08)
"""Of twists: full speed ahead, the fastest turn either way, `SLOW` ahead, and zero. The rest are any."""


class Walk(Solo):
    result_on_time = 1

    def __init__(self, simulation: Simulation) -> None:
        super().__init__(simulation)
        scenario, legs = simulation.scenario, simulation.robot.legs
        assert legs and isinstance(scenario.game, WalkRules) and isinstance(scenario.rewards, WalkRewards)
        self._rules, self._weights, self._before = scenario.game, scenario.rewards, simulation.read()
        new = self._before.position.real.new_tensor
        self._top, self._bounds = new(legs.top_twist), new(SHARES).cumsum(0)
        self._drills = new([[1, 0, 0], [0, 0, 1], [SLOW / legs.max_speed, 0, 0], [0, 0, 0], [0, 0, 0]])
        self._either_way, self._lowest = new([0, 0, 0.5]), new([-BACKWARDS, -1, -1])
        self._drill, self._wanted = self._draw()
        self._error, self._held = torch.zeros_like(self._wanted), torch.zeros_like(self._wanted[:, 0])

    def judge(self, state: State, alive: Tensor, fresh: Tensor) -> Verdict:
        assert state.posture is not None
        before, self._before = self._before, state
        moved = (state.position - before.position) * (state.heading + before.heading).sgn().conj()
        twist = torch.cat([moved.real, moved.imag, (state.heading * before.heading.conj()).angle()], 1) / self._period
        error = torch.lerp(self._error, twist - self._wanted, self._period / SMOOTHING_SECONDS)
        self._error, fallen = torch.where(fresh[:, None], 0, error), state.posture.fallen[:, 0]
        self._last = twist, self._wanted, self._drill, self._held >= SETTLING_SECONDS, fallen

        misses = torch.stack([self._error[:, :2].norm(dim=1), self._error[:, 2].abs()], 1) / self._top[::2]
        # A narrow peak for precision, on a wide slope that a beginner can climb.
        tracking = (torch.exp(-(misses / 0.2).square()) + 2 * (1 - misses)) / 3
        weights = self._weights
        reward = self._period * (weights.speed * tracking[:, 0] + weights.turn * tracking[:, 1]) - weights.fall * fallen

        change = fresh | (self._uniform(len(fresh)) < self._period / self._rules.twist_seconds)
        drill, wanted = self._draw()
        self._drill, self._wanted = (
            torch.where(change, drill, self._drill),
            torch.where(change[:, None], wanted, self._wanted),
        )
        self._held = torch.where(change, 0, self._held + self._period)
        return Verdict(alive, result=-fallen.long(), reward=reward[:, None])

    def readings(self, true: bool) -> Readings:
        return {TWIST.name: self._wanted[:, None]} | ({TWIST_ERROR: self._error[:, None]} if true else {})

    def figures(self, ended: Tensor) -> Figures:
        twist, wanted, drill, settled, fallen = self._last
        drift = self._error[:, :2].norm(dim=1)
        values = twist[:, 0], twist[:, 2] * wanted[:, 2].sign(), twist[:, 0], drift
        return {
            **{name: (values[index], settled & (drill == index)) for index, name in enumerate(DRILLS)},
            "tracking_error": (drift, settled),
            "turn_error": (self._error[:, 2].abs(), settled),
            "fall_rate": (fallen, ended),
        }

    def _draw(self) -> tuple[Tensor, Tensor]:
        """For each world an index of `DRILLS`, or one past them, and a twist."""
        kind, chance, used = self._uniform(self._simulation.worlds, 7).split([1, 3, 3], 1)
        drill = torch.bucketize(kind[:, 0].contiguous(), self._bounds)
        fixed = self._drills[drill] * torch.where(chance < self._either_way, -1, 1)
        # Mostly forwards, and often along one axis or two alone.
        mixed = feasible(torch.lerp(self._lowest, chance.new_ones(3), chance) * (used < 0.7))
        return drill, torch.where(drill[:, None] < len(DRILLS), fixed, mixed) * self._top
