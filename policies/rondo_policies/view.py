"""One team's view of every world: what the policy computes before its networks, done once for all who need it."""

import torch
from torch import Tensor

from rondo_core.readings import SHIRT
from rondo_policies.features import features, flatten
from rondo_policies.focus import FOCUS_SIZE, axes, bearing, handedness, length
from rondo_policies.policy import Helm
from rondo_policies.sight.landmarks import DOUBT
from rondo_policies.sight.lookout import Lookout
from rondo_sim.environment import Environment, by_robot

KEEP = "keep"


class TeamView:
    """Rows are robots, world by world."""

    def __init__(self, env: Environment, team: int, helm: Helm, lookout: Lookout | None = None) -> None:
        self._lookout = lookout
        self._env, self._team, self._helm, self._size = env, team, helm, env.scenario.teams[team]
        self._focus = torch.zeros(env.worlds * self._size, FOCUS_SIZE, device=env.device)
        self.observe()

    def observe(self) -> None:
        """Set `parts`: the features, `shirt`, and `keep`, which is 0 as an episode begins."""
        env = self._env
        self._readings = readings = by_robot(env.readings(self._team))
        keep = (~env.fresh).float().repeat_interleave(self._size)[:, None]
        if self._lookout:
            self._readings = readings = self._lookout.look(readings, by_robot(env.truth(self._team)), keep)
        self._focus = self._helm.follow(self._focus * keep, readings)
        seen = features(readings, self._focus, self._helm.robot.drive)
        self.parts = {**seen, SHIRT.name: readings[SHIRT.name], KEEP: keep}

    def privileged(self) -> Tensor:
        """The true state around each robot, and the hidden dynamics of its own body and of the ball."""
        env, dynamics = self._env, self._env.simulation.dynamics
        readings, focus, errors = by_robot(env.truth(self._team)), self._focus, []
        if self._lookout:  # What the robot takes for its focus may be far from it.
            focus = self._helm.follow(focus, readings)
            miss = ((self._focus - focus)[:, None] @ axes(bearing(focus)))[:, 0] * handedness(focus, readings)
            errors = [miss.tanh(), (4 * length(miss)).tanh(), self.parts[DOUBT]]
        truth = flatten(features(readings, focus, self._helm.robot.drive))
        ball = dynamics[:, sum(env.scenario.teams) :].flatten(1).repeat_interleave(self._size, 0)
        return torch.cat([truth, dynamics[:, env.teams[self._team]].flatten(0, 1), ball, *errors], -1)

    def commands(self, actions: Tensor) -> Tensor:
        """From an action for each row to twists `[world, robot, 2]`."""
        return self._helm.command(actions, self._readings, self._focus).unflatten(0, (self._env.worlds, self._size))

    def actions(self, commands: Tensor) -> Tensor:
        """And back."""
        return self._helm.action(commands.flatten(0, 1), self._readings, self._focus)
