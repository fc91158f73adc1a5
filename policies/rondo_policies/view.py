"""One team's view of every world: what the policy computes before its networks, done once for all who need it."""

import torch
from torch import Tensor

from rondo_core.readings import SHIRT
from rondo_policies.features import OWN
from rondo_policies.helm import Helm
from rondo_policies.sight.lookout import Lookout
from rondo_policies.speech import AXIS, DRAFTS, WORDS, message
from rondo_policies.wheel_helm import WheelHelm
from rondo_sim.environment import Environment, by_robot
from rondo_sim.radio import Radio

KEEP = "keep"


class TeamView:
    """Rows are robots, world by world."""

    def __init__(self, env: Environment, team: int, helm: Helm, lookout: Lookout | None = None) -> None:
        self._lookout = lookout
        self._env, self._team, self._helm, self._size = env, team, helm, env.scenario.teams[team]
        self._state = torch.zeros(env.worlds * self._size, helm.state_size, device=env.device)
        self._radio = None
        if isinstance(helm, WheelHelm) and helm.speaks:
            own = helm.features(by_robot(env.readings(team)), self._state)[OWN]
            self._radio = Radio(env, team, AXIS + own.shape[-1])
        self.observe()

    def observe(self) -> None:
        """Set `parts`: the features, `shirt`, and `keep`, which is 0 as a robot begins to play."""
        env = self._env
        self._readings = readings = by_robot(env.readings(self._team, self._radio.listen() if self._radio else None))
        keep = (~env.newcomers[:, env.teams[self._team]]).float().flatten()[:, None]
        state = self._state * keep
        if self._lookout:
            truth, motion = by_robot(env.truth(self._team)), self._helm.motion(readings, state)
            self._readings = readings = self._lookout.look(readings, truth, motion, keep)
        self._state = self._helm.follow(state, readings)
        seen = self._helm.features(readings, self._state)
        if self._radio:
            self._radio.send(message(self._state, seen[OWN]))
            seen[DRAFTS] = seen.pop(WORDS)
        self.parts = {**seen, SHIRT.name: readings[SHIRT.name], KEEP: keep}

    def privileged(self) -> Tensor:
        """The true state around each robot, and the hidden dynamics of its own body and of the ball."""
        env, dynamics = self._env, self._env.simulation.dynamics
        truth = self._helm.privileged(by_robot(env.truth(self._team)), self._state, self.parts)
        ball = dynamics[:, sum(env.scenario.teams) :].flatten(1).repeat_interleave(self._size, 0)
        return torch.cat([truth, dynamics[:, env.teams[self._team]].flatten(0, 1), ball], -1)

    def commands(self, actions: Tensor) -> Tensor:
        """From an action for each row to commands `[world, robot, ...]`. Once a step, since it moves the state on."""
        commands, self._state = self._helm.command(actions, self._readings, self._state)
        return commands.unflatten(0, (self._env.worlds, self._size))

    def actions(self, twists: Tensor) -> Tensor:
        """From twists `[world, robot, ...]` to an action for each row."""
        return self._helm.action(twists.flatten(0, 1), self._readings, self._state)
