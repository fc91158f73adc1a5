"""One team's side of a game, as an rsl-rl `VecEnv` in which each robot is one environment."""

from typing import Any

import torch
from rsl_rl.env import VecEnv
from tensordict import TensorDict
from torch import Tensor

from rondo_policies.league.matchmaker import Matchmaker
from rondo_policies.policy.policy import Policy
from rondo_policies.policy.view import CameraFeed, TeamView
from rondo_sim.env.environment import Environment
from rondo_sim.players.lineup import Coded, steering
from rondo_sim.tasks.task import Player

PRIVILEGED, CONTEXT = "privileged", "context"


class TeamEnv(VecEnv):
    """Observations are a `TeamView`'s parts, `privileged` state, and the `context` of whom the robot plays.

    Rows come in squads: the team in each world, then the other team in each of the matchmaker's mirrored worlds.

    `dones` marks only true ends. `extras["acted"]` is the alive mask: where it is False the step was not this
    robot's doing, and the observation before it is the one to bootstrap from.
    """

    host_only = ("updates",)

    def __init__(self, env: Environment, policy: Policy, matchmaker: Matchmaker, feed: CameraFeed | None) -> None:
        self.env, self.team, self._matchmaker = env, (team := policy.team), matchmaker
        self.team_size, self.squads = env.scenario.teams[team], env.worlds + len(matchmaker.mirrored)
        self.num_envs, self.num_actions = self.squads * self.team_size, policy.students[0].actions
        self.max_episode_length, self.device, self.cfg = env.max_steps, env.device, env.scenario
        self.updates = 0
        """How many the run has made on this side."""
        self.shaping = torch.ones((), device=env.device)
        """The weight of shaping in the rewards."""
        self.opponent_speed = torch.ones(env.worlds, 1, device=env.device)
        """The share of their commands that each world's opponents get."""
        self._view = TeamView(env, team, policy, feed)
        self._steering: dict[tuple[Coded, int], Player] = {}
        self._collect()

    def get_observations(self) -> TensorDict:
        return self._observations

    def step(self, actions: Tensor) -> tuple[TensorDict, Tensor, Tensor, dict[str, Any]]:
        own, mirrored = actions.tensor_split([self.env.worlds * self.team_size])
        commands = [self._view.commands(own), self._matchmaker.act(mirrored) * self.opponent_speed[..., None]]
        outcome = self.env.step(commands[self.team], commands[1 - self.team])
        self._view.observe()
        self._matchmaker.observe()
        self._collect()
        rewards = self._rows(outcome.reward + self.shaping * outcome.shaping)
        extras = {"acted": self._rows(outcome.acted), "outcome": outcome}
        return self._observations, rewards, self._rows(outcome.terminated), extras

    def scripted_actions(self, kind: Coded = "scripted") -> Tensor:
        """What those players would do now in each row's place."""
        actions = self._view.actions(self._steered(kind, self.team))
        if (mirror := self._matchmaker.mirror) is None:
            return actions
        return torch.cat([actions, mirror.actions(self._steered(kind, 1 - self.team))[self._matchmaker.mirror_rows]])

    def _steered(self, kind: Coded, team: int) -> Tensor:
        if (kind, team) not in self._steering:
            self._steering[kind, team] = steering(kind, self.env, team)
        return self._steering[kind, team].act()

    def _rows(self, values: Tensor) -> Tensor:
        """From `[world, robot]`."""
        own, other = (values[:, self.env.teams[team]] for team in (self.team, 1 - self.team))
        return torch.cat([own.flatten(), other[self._matchmaker.mirrored].flatten()])

    def _collect(self) -> None:
        matchmaker = self._matchmaker
        parts = {**self._view.parts, PRIVILEGED: self._view.privileged()}
        if matchmaker.mirror is not None:
            other = {**matchmaker.mirror.parts, PRIVILEGED: matchmaker.mirror.privileged()}
            parts = {
                name: torch.cat([parts[name], other[name].index_select(0, matchmaker.mirror_rows)]) for name in parts
            }
        context = torch.cat([matchmaker.kinds, 1 - self.opponent_speed], -1)
        parts[CONTEXT] = torch.cat([context, context[matchmaker.mirrored]]).repeat_interleave(self.team_size, 0)
        self._observations = TensorDict(parts, batch_size=[self.num_envs])
