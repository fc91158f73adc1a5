"""One world whose every episode begins in the middle of a logged one."""

from dataclasses import dataclass, field

import numpy as np
import torch

from rondo_core.controller import Controller
from rondo_core.log.format import Event
from rondo_core.policy_file import PolicyFile
from rondo_core.rules import robot_names
from rondo_sim.backends import Compute
from rondo_sim.common.arrays import write_known
from rondo_sim.env.environment import Environment
from rondo_sim.env.scenario import Scenario
from rondo_sim.players.exported import GuardedPolicy
from rondo_sim.world.state import Layout, Moment


@dataclass(frozen=True)
class Start(Moment):
    """Robots are numbered as in a `Layout`. What the log does not tell is as at any start."""

    seconds: float
    """Into the episode."""
    layout: tuple[np.ndarray, ...]
    """A `Layout`'s fields, for one world."""
    captured: dict[int, int] = field(default_factory=dict)
    """Each evader that is out already, and its pursuer."""
    failed: tuple[int, ...] = ()
    memories: dict[int, tuple[np.ndarray, int]] = field(default_factory=dict)
    """For the policy that is to drive a robot: what it would remember, `[width]`, and of how many steps."""
    goals: dict[int, complex] = field(default_factory=dict)
    """Where each robot was last sent, in a game that sends them anywhere."""
    drawn: tuple[float, ...] = ()
    """The memory of a lab's game that draws random numbers."""


class Restarted(Environment):
    def __init__(self, scenario: Scenario, seed: int, compute: Compute, start: Start) -> None:
        self._start, names = start, robot_names(scenario.teams)
        self.earlier_events = [
            Event(kind="capture", robots=(names[by], names[of])) for of, by in start.captured.items()
        ]
        """What each episode begins with."""
        self.earlier_events += [Event(kind="failure", robots=(names[robot],)) for robot in start.failed]
        places = [[start.goals.get(robot, start.layout[0][0, robot]) for robot in range(len(names))]]
        self._first_goals = torch.tensor(np.array(places), dtype=torch.complex64, device=compute.device)
        super().__init__(scenario.model_copy(update={"failures": 0.0}), 1, seed, compute, rewarded=False)

    def _restart(self) -> None:
        start = self._start
        self.starts = lambda _: Layout(*(torch.tensor(each).to(self.device, torch.complex64) for each in start.layout))
        self.first_memory = torch.tensor(start.drawn or 0.0, device=self.device)
        self.first_goals = self._first_goals
        super()._restart()
        if not self.fresh[0]:
            return
        self.steps = torch.full_like(self.steps, min(round(start.seconds / self.period), self.max_steps - 1))
        robots = torch.arange(self.alive.shape[1], device=self.device)[None]
        self.broken, taken = (torch.isin(robots, robots.new_tensor([*out])) for out in (start.failed, start.captured))
        self.alive = ~(self.broken | taken)
        self.simulation.embodiment.resume(start, self.task.floor_height(start.layout[0][0]))
        if self.task.lifts_robots:
            self.simulation.embodiment.lift(taken)
        self.state = self.simulation.read()
        self.commands = self.simulation.embodiment.at_rest(self.state) + torch.zeros_like(self.commands)
        write_known(self.commands, 0, start.commands)


class RemindedPolicy(GuardedPolicy):
    """Its robots begin each episode with the memory of what came before the start."""

    def __init__(self, env: Environment, team: int, policy: PolicyFile, start: Start) -> None:
        super().__init__(env, team, policy)
        pairs = enumerate(self._controllers, env.teams[team].start)
        self._controllers = [_Reminded(each, start.memories.get(robot)) for robot, each in pairs]


class _Reminded(Controller):
    def __init__(self, blank: Controller, past: tuple[np.ndarray, int] | None) -> None:
        self._past = past
        super().__init__(blank.policy, blank.guard)

    def reset(self, command: np.ndarray | None = None) -> None:
        super().reset(command)
        if self._past:
            self._memory, self._step = self._past[0][None], self._past[1]
