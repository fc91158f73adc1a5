"""Walk: follow a twist that changes now and then, and do not fall."""

from dataclasses import replace

import torch
from torch import Tensor

from rondo_core.games.skills import WalkRules
from rondo_core.readings import TWIST, Readings, Signal
from rondo_core.robot.legs import BACKWARDS, feasible
from rondo_core.settings import Settings, unless_zero
from rondo_sim.common.arrays import uniform
from rondo_sim.config.world import WorldConfig
from rondo_sim.sensors.sensed_world import SensedWorld
from rondo_sim.tasks.skill import Skill
from rondo_sim.tasks.task import Figures, Verdict
from rondo_sim.tasks.walk.course import Course
from rondo_sim.tasks.walk.steps import Steps
from rondo_sim.world.state import Layout, State

TWIST_ERROR, GROUND = "twist_error", "ground"
SMOOTHING_SECONDS = 0.2
"""The trunk sways with each step, so the error in its twist is low-passed."""
SETTLING_SECONDS = 1.0
"""Figures leave out this long after each new twist."""
SLOW = 0.1
"""In m/s."""
DRILLS = ("speed", "turn_rate", "slow_speed", "standing_drift")
SHARES = (0.2, 0.12, 0.05, 0.08)
"""Of twists: full speed ahead, the fastest turn either way, `SLOW` ahead, and zero. The rest are any."""


class WalkRewards(Settings):
    speed: float = 3.5
    """For each second at the wanted velocity."""
    turn: float = 2.0
    """For each second at the wanted turn rate."""
    fall: float = 10.0
    """Against a fall, which also ends the episode."""
    steps: float = unless_zero()
    """For each second with every foot as high as the gait clock asks."""
    foot_tilt: float = unless_zero()
    """Against each rad² by which a biped's soles tilt, each second."""
    close_feet: float = unless_zero()
    """Against each second with the feet together."""


class Walk(Skill):
    Rewards = WalkRewards
    takes_objects = False
    takes_terrain = True

    @classmethod
    def signals(cls, config: WorldConfig, team: int) -> tuple[Signal, ...]:
        return (TWIST,)

    def __init__(self, world: SensedWorld) -> None:
        super().__init__(world)
        legs, terrain = self.body.legs, world.scenario.terrain
        assert isinstance(world.scenario.game, WalkRules)
        self._rules, self._period, self._before = world.scenario.game, world.period, world.simulation.read()
        new = self._before.position.real.new_tensor
        self._top, self._bounds = new(legs.top_twist), new(SHARES).cumsum(0)
        self._drills = new([[1, 0, 0], [0, 0, 1], [SLOW / legs.max_speed, 0, 0], [0, 0, 0], [0, 0, 0]])
        self._either_way, self._lowest = new([0, 0, 0.5]), new([-BACKWARDS, -1, -1])
        self._drill, self._wanted = self._draw()
        self._error, self._held = torch.zeros_like(self._wanted), torch.zeros_like(self._wanted[:, 0])
        self._steps = Steps(self.body, self._rules.foot_lift * legs.height, self._period, self._wanted)
        self._course = Course(world, self.body, terrain) if terrain else None

    def reset(self, worlds: int) -> Layout:
        layout = super().reset(worlds)
        return replace(layout, position=self._course.starts()[:worlds]) if self._course else layout

    def step(self, state: State) -> Verdict:
        fresh = self.world.fresh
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
        speed, turn = (self._period * tracking).split(1, 1)

        rewards = {"speed": speed, "turn": turn, "fall": -fallen.float()[:, None]}
        if self.world.rewarded:
            rates = self._steps.terms(state.posture, self._wanted / self._top, misses[:, :1], fresh)
            rewards |= {name: self._period * rate for name, rate in rates.items()}

        change = uniform(self.world.generator, len(fresh)) < self._period / self._rules.twist_seconds
        drill, wanted = self._draw()
        if self._course:
            self._course.step(state, fallen)
            crossing = self._course.pace > 0
            change, drill = change & ~crossing, torch.where(crossing, len(DRILLS), drill)
            wanted = torch.where(crossing[:, None], self._course.pace[:, None] * self._drills[0] * self._top, wanted)
        change = change | fresh
        self._drill, self._wanted = (
            torch.where(change, drill, self._drill),
            torch.where(change[:, None], wanted, self._wanted),
        )
        self._held = torch.where(change, 0, self._held + self._period)
        return Verdict(-fallen.long(), rewards)

    def result_on_time(self) -> int:
        return 1

    def readings(self, team: int, noisy: bool) -> Readings:
        readings = {TWIST.name: self._wanted[:, None]}
        if not noisy:
            readings[TWIST_ERROR] = self._error[:, None]
        if self._course and not noisy:
            readings[GROUND] = self._course.heights(self.world.state)
        return readings

    def figures(self, ended: Tensor) -> Figures:
        twist, wanted, drill, settled, fallen = self._last
        drift = self._error[:, :2].norm(dim=1)
        values = twist[:, 0], twist[:, 2] * wanted[:, 2].sign(), twist[:, 0], drift
        return {
            **{name: (values[index], settled & (drill == index)) for index, name in enumerate(DRILLS)},
            "tracking_error": (drift, settled),
            "turn_error": (self._error[:, 2].abs(), settled),
            "fall_rate": (fallen, ended),
            **(self._course.figures() if self._course else {}),
        }

    def _draw(self) -> tuple[Tensor, Tensor]:
        """For each world an index of `DRILLS`, or one past them, and a twist."""
        kind, chance, used = uniform(self.world.generator, self.world.worlds, 7).split([1, 3, 3], 1)
        drill = torch.bucketize(kind[:, 0].contiguous(), self._bounds)
        fixed = self._drills[drill] * torch.where(chance < self._either_way, -1, 1)
        # Mostly forwards, and often along one axis or two alone.
        mixed = feasible(torch.lerp(self._lowest, chance.new_ones(3), chance) * (used < 0.7))
        return drill, torch.where(drill[:, None] < len(DRILLS), fixed, mixed) * self._top
