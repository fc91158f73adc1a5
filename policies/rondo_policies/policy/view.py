"""One team's view of every world: what the policy computes before its networks, done once for all who need it."""

import torch
from torch import Tensor

from rondo_core.readings import SHIRT
from rondo_policies.adapters.features import OWN
from rondo_policies.adapters.speech import DRAFTS, WORDS
from rondo_policies.perception.estimator_trainer import EstimatorTrainer
from rondo_policies.perception.pixel_feed import PixelFeed
from rondo_policies.policy.policy import Policy
from rondo_sim.env.environment import Environment, by_robot
from rondo_sim.sensors.radio import Radio

KEEP = "keep"
CameraFeed = EstimatorTrainer | PixelFeed
"""What a camera adds to the readings in training."""


class TeamView:
    """Rows are robots, world by world."""

    def __init__(self, env: Environment, team: int, policy: Policy, feed: CameraFeed | None = None) -> None:
        self._feed, adapter = feed, policy.adapter
        self._env, self._team, self._adapter, self._size = env, team, adapter, env.scenario.teams[team]
        self._state = torch.zeros(env.worlds * self._size, adapter.state_size, device=env.device)
        self._drafts = policy.students[0].voice is not None
        """Whether the radio carries the features that words are made from."""
        drafted = policy.example()[OWN].shape[-1] if self._drafts else 0
        self._radio = Radio(env, team, adapter.report_size + drafted)
        self.observe()

    def observe(self) -> None:
        """Set `parts`: the features, `shirt`, and `keep`, which is 0 as a robot begins to play."""
        env = self._env
        self._readings = readings = by_robot(env.readings(self._team, self._radio.listen()))
        keep = (~env.newcomers[:, env.teams[self._team]]).float().flatten()[:, None]
        state = self._state * keep
        if self._feed:
            truth, motion = by_robot(env.truth(self._team)), self._adapter.motion(readings, state)
            self._readings = readings = self._feed.look(readings, truth, motion, keep)
        seen, self._state = self._adapter.observe(readings, state)
        if self._adapter.report_size:
            drafts = [seen[OWN]] if self._drafts else []
            self._radio.send(torch.cat([self._adapter.report(readings, self._state), *drafts], 1))
        if self._drafts:
            seen[DRAFTS] = seen.pop(WORDS)
        self.parts = {**seen, SHIRT.name: readings[SHIRT.name], KEEP: keep}

    def privileged(self) -> Tensor:
        """The true state around each robot, and the hidden dynamics of its own body and of the objects."""
        env, dynamics = self._env, self._env.simulation.dynamics
        truth = self._adapter.privileged(by_robot(env.truth(self._team)), self._state, self.parts)
        objects = dynamics[:, sum(env.scenario.teams) :].flatten(1).repeat_interleave(self._size, 0)
        return torch.cat([truth, dynamics[:, env.teams[self._team]].flatten(0, 1), objects], -1)

    def commands(self, actions: Tensor) -> Tensor:
        """From an action for each row to commands `[world, robot, ...]`. Once a step, since it moves the state on."""
        commands, self._state = self._adapter.command(actions, self._readings, self._state)
        return commands.unflatten(0, (self._env.worlds, self._size))

    def actions(self, twists: Tensor) -> Tensor:
        """From twists `[world, robot, ...]` to an action for each row."""
        return self._adapter.action(twists.flatten(0, 1), self._readings, self._state)
