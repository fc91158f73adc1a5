"""One team's view of every world: what the policy computes before its networks, done once for all who need it."""

import torch
from torch import Tensor

from rondo_core.readings import SHIRT
from rondo_policies.features import features, flatten
from rondo_policies.focus import FOCUS_SIZE
from rondo_policies.policy import Helm
from rondo_sim.environment import Environment, by_robot

KEEP = "keep"


class TeamView:
    """Rows are robots, world by world."""

    def __init__(self, env: Environment, team: int, helm: Helm) -> None:
        self._env, self._team, self._helm, self._size = env, team, helm, env.scenario.teams[team]
        self._focus = torch.zeros(env.worlds * self._size, FOCUS_SIZE, device=env.device)
        self.observe()

    def observe(self) -> None:
        """Set `parts`: the features, `shirt`, and `keep`, which is 0 as an episode begins."""
        env = self._env
        self._readings = readings = by_robot(env.readings(self._team))
        keep = (~env.fresh).float().repeat_interleave(self._size)[:, None]
        self._focus = self._helm.follow(self._focus * keep, readings)
        seen = features(readings, self._focus, self._helm.robot.drive)
        self.parts = {**seen, SHIRT.name: readings[SHIRT.name], KEEP: keep}

    def privileged(self) -> Tensor:
        """The true state around each robot, and the hidden dynamics of its own body and of the ball."""
        env, dynamics = self._env, self._env.simulation.dynamics
        truth = flatten(features(by_robot(env.truth(self._team)), self._focus, self._helm.robot.drive))
        ball = dynamics[:, sum(env.scenario.teams) :].flatten(1).repeat_interleave(self._size, 0)
        return torch.cat([truth, dynamics[:, env.teams[self._team]].flatten(0, 1), ball], -1)

    def commands(self, actions: Tensor) -> Tensor:
        """From an action for each row to twists `[world, robot, 2]`."""
        return self._helm.command(actions, self._readings, self._focus).unflatten(0, (self._env.worlds, self._size))

    def actions(self, commands: Tensor) -> Tensor:
        """And back."""
        return self._helm.action(commands.flatten(0, 1), self._readings, self._focus)
