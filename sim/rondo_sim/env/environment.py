"""Episodes of a task, in many worlds."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from rondo_core.errors import RondoError
from rondo_core.readings import Readings
from rondo_core.settings import suggest
from rondo_sim.backends import Compute
from rondo_sim.common.neighbours import nearest
from rondo_sim.env.reward_terms import CustomTerms
from rondo_sim.env.scenario import Scenario
from rondo_sim.env.turnover import Turnover, TurnoverSettings
from rondo_sim.sensors.sensed_world import SensedWorld
from rondo_sim.tasks.custom.checked_task import checked_task
from rondo_sim.tasks.custom.loading import own_task
from rondo_sim.tasks.placement import GAP
from rondo_sim.tasks.task import Terms, Verdict
from rondo_sim.world.arenas import ArenaRange
from rondo_sim.world.state import Layout

LAYOUT_STEPS = 16
"""Starting layouts are drawn for all worlds at once, this often: one large draw costs about what a small one does."""


def seed_for(purpose: str, *numbers: int) -> int:
    """Independent streams from one user's seed, so that no evaluation ever meets a world that was trained on."""
    return int(np.random.SeedSequence([*purpose.encode(), *numbers]).generate_state(1)[0])


def by_robot(readings: Readings) -> Readings:
    """From `[world, robot, ...]` to one leading axis, as a policy takes them."""
    return {name: values.flatten(0, 1) for name, values in readings.items()}


@dataclass(frozen=True)
class Outcome:
    """What one step brought. Masks are `[world]` unless stated."""

    reward: Tensor
    """`[world, robot]`: for the task's own aim."""
    shaping: Tensor
    """`[world, robot]`: for progress towards it."""
    terms: Tensor
    """`[term, world, robot]`: the weighted parts of both, as `Environment.term_names` names them."""
    acted: Tensor
    """`[world, robot]`: its command was played. False for one that is out of play, and in a world that was reset."""
    terminated: Tensor
    """`[world, robot]`: nothing more can come to it in this episode. A time-out or a failure is not this."""
    ended: Tensor
    """The episode is over, whether won or out of time."""
    result: Tensor
    """Where it is over: 1 if blue has won, -1 if red has, and 0 for a draw."""
    diverged: Tensor
    """The physics blew up, and the world was reset."""
    failed: Tensor
    """`[world, robot]`: it has just stopped for good."""


class Environment(SensedWorld):
    """An episode's last state stays readable for one step, which is what a time-out is bootstrapped from.

    The step after it ignores that world's commands and resets it.
    """

    scenario: Scenario

    def __init__(
        self,
        scenario: Scenario,
        worlds: int,
        seed: int,
        compute: Compute,
        turnover: TurnoverSettings | None = None,
        rewarded: bool = True,
        arenas: ArenaRange | None = None,
    ) -> None:
        """Unless `rewarded`, every reward is 0, and a lab's reward terms need no code."""
        scenario.task.check_room(scenario)
        super().__init__(scenario, worlds, seed, compute, arenas)
        self.rewarded = rewarded
        self.max_steps = max(1, round(scenario.game.seconds / self.period))
        self.task = checked_task(self) if own_task(scenario.game) else scenario.task(self)
        self.starts: Callable[[int], Layout] = self.task.reset
        """Draws where each world's next episode begins. A curriculum puts its own here."""
        self.steps = torch.zeros(worlds, dtype=torch.long, device=self.device)
        """Control steps into each world's episode."""
        self.term_names: list[str] = []
        self._layout_steps = 0
        """The steps that the last draw of layouts still serves."""
        self._ended, self._failed = ~self.fresh, ~self.alive
        self._turnover = None
        if scenario.failures or turnover not in (None, TurnoverSettings()):
            self._turnover = Turnover(scenario, turnover or TurnoverSettings(), worlds, self.max_steps, self.generator)
        self._restart()
        self._layout_steps = 0  # Every world has begun from it.
        self.switch_on()
        self.measure(self.fresh[:, None])
        self._potentials: Terms = {}
        terms = [*self._judge(self.fresh[:, None]).rewards, *self._potentials]
        if rewarded and (unknown := (scenario.rewards.model_extra or {}).keys() - terms):
            raise RondoError(f"rewards.{min(unknown)}: the game has no such term; {suggest(min(unknown), terms)}")
        self.simulation.embodiment.costs(self.state, self.commands, self.fresh)
        self._custom_terms = CustomTerms(self) if rewarded and scenario.reward_terms else None
        self.mount_cameras(seed_for("cameras", seed))

    def step(self, blue: Tensor, red: Tensor) -> Outcome:
        """Play each team's commands, `[world, robot, ...]`, for one control period.

        Twists are first slowed to what the wheels can follow, as the guard slows them on a robot.
        """
        commands = torch.where(
            self.alive[..., None], torch.cat([blue, red], 1), self.simulation.embodiment.at_rest(self.state)
        )
        self.commands = self.simulation.fleet.slowed(commands)
        self.simulation.step(self.commands, working=self.alive)
        diverged = self.simulation.diverged()
        self.fresh = self._ended | diverged
        self.steps = self.steps + 1
        acted = self.alive & ~self.fresh[:, None]
        moved = self.task.intervene()
        self._restart()
        placed = self.with_objects(self.newcomers, self.fresh[:, None]) | moved
        self.measure(placed)
        self.follow_cameras(self.fresh)

        before = self._potentials
        verdict = self._judge(placed)
        # The gain in a potential, so it pays for progress and never for circling.
        gains = {name: self._reached[name] - values for name, values in before.items()}
        terms = torch.where(acted, self._weighted(verdict.rewards, gains), 0.0)
        rewards, shaping = terms.tensor_split([len(terms) - len(gains)])
        decided = verdict.result != 0
        self._ended = decided | (self.steps >= self.max_steps)
        return Outcome(
            reward=rewards.sum(0),
            shaping=shaping.sum(0),
            terms=terms,
            acted=acted,
            terminated=decided[:, None] | self._taken,
            ended=self._ended,
            result=torch.where(decided, verdict.result, self._ended * self.task.result_on_time()),
            diverged=diverged,
            failed=self._failed,
        )

    def told(self, team: int, noisy: bool) -> Readings:
        return self.task.readings(team, noisy)

    def _judge(self, placed: Tensor) -> Verdict:
        verdict = self.task.step(self.state)
        for sensor in self.custom_sensors:  # After the task, whose memory they may sense.
            sensor.update(placed)
        alive = self.alive if verdict.alive is None else verdict.alive
        self._taken = self.alive & ~alive
        self._potentials = self._potentials_among(self.alive)
        # A robot that is taken out forfeits its potential, or it would pay to be caught while things look good.
        self._reached = {name: values * ~self._taken for name, values in self._potentials.items()}
        if self.task.removes_robots:  # The next step must not be charged for turning to another opponent.
            self._potentials = self._potentials_among(alive)
        self.alive = alive
        return verdict

    def _potentials_among(self, alive: Tensor) -> Terms:
        return self.task.potentials(self.state, alive) if self.rewarded else {}

    def _weighted(self, rewards: Terms, gains: Terms) -> Tensor:
        """`[term, world, robot]`, with the gains last."""
        if not self.rewarded:
            return self.commands.new_zeros(0, *self.alive.shape)
        weight = self.task.weight
        parts = [
            {name: weight(name) * values for name, values in rewards.items()},
            self.simulation.embodiment.costs(self.state, self.commands, self.fresh),
            self._custom_terms.step() if self._custom_terms else {},
            {name: weight(name) * values for name, values in gains.items()},
        ]
        self.term_names = names = [name for part in parts for name in part]
        if twice := next((name for name in names if names.count(name) > 1), None):
            raise RondoError(f"reward_terms: {self.scenario.game.name} has a term '{twice}' already; rename yours")
        return torch.stack([values.expand(self.alive.shape) for part in parts for values in part.values()])

    def _restart(self) -> None:
        """Begin a new episode in the fresh worlds, and read the state of all."""
        if not self._layout_steps:
            self._layout, self._layout_steps = self.starts(self.worlds), LAYOUT_STEPS
            self._beginning = self.simulation.prepare(self._layout)
        self._layout_steps -= 1
        self.simulation.begin(self.fresh, self._beginning)
        self.steps = torch.where(self.fresh, 0, self.steps)
        self._call_roll()
        self.state = self.simulation.read()
        at_rest = self.simulation.embodiment.at_rest(self.state)
        self.commands = torch.where(self.fresh[:, None, None], at_rest, self.commands)

    def _call_roll(self) -> None:
        """Settle who is in play, and lift out of the arena whoever has no place in it."""
        self.newcomers, out = self.fresh[:, None].expand_as(self.alive), torch.zeros_like(self.alive)
        if turnover := self._turnover:
            turnover.update(self.fresh, self.steps, self._vacancies() if turnover.admits else False)
            if turnover.admits:
                self.simulation.put(turnover.joined, self._beginning)
            self.newcomers, out = self.newcomers | turnover.joined, turnover.away
            self.broken, self._failed = turnover.broken, turnover.failed
        self.alive = (self.alive | self.newcomers) & ~(out | self.broken)
        if turnover or self.task.lifts_robots:
            self.simulation.embodiment.lift(~(self.alive | self.broken) if self.task.lifts_robots else out)

    def _vacancies(self) -> Tensor:
        """The mask of robots whose place in the next layout has nothing near it now."""
        state, largest = self.simulation.read(), self.simulation.fleet.largest
        room = max(2 * largest, self.task.clearance(self.scenario), largest + self.scenario.arena.obstacle_radius)
        places = self._layout.position[:, : self.alive.shape[1]]
        distance = nearest(places, torch.cat([state.position, state.obstacles], 1))[1][..., 0]
        return distance > room + 2 * GAP
