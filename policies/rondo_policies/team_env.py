"""One team's side of a game, as an rsl-rl `VecEnv` in which each robot is one environment."""

from functools import cache
from typing import Any

import torch
from rsl_rl.env import VecEnv
from tensordict import TensorDict
from torch import Tensor

from rondo_policies.league.fixtures import Fixtures
from rondo_policies.policy import Policy
from rondo_policies.sight.lookout import Lookout
from rondo_policies.view import TeamView
from rondo_sim.environment import Environment
from rondo_sim.players.lineup import Coded, steering

PRIVILEGED, CONTEXT = "privileged", "context"


class TeamEnv(VecEnv):
    """Observations are a `TeamView`'s parts, `privileged` state, and the `context` of whom the robot plays.

    Rows come in squads: the team in each world, then the other team in each of the fixtures' mirrored worlds.

    `dones` marks only true ends. `extras["acted"]` is the alive mask: where it is False the step was not this
    robot's doing, and the observation before it is the one to bootstrap from.
    """

    def __init__(self, env: Environment, policy: Policy, fixtures: Fixtures, lookout: Lookout | None) -> None:
        self.env, self.team, self._fixtures = env, (team := policy.team), fixtures
        self.team_size, self.squads = env.scenario.teams[team], env.worlds + len(fixtures.mirrored)
        self.num_envs, self.num_actions = self.squads * self.team_size, policy.students[0].actions
        self.max_episode_length, self.device, self.cfg = env.max_steps, env.device, env.scenario
        self.shaping = 1.0
        """The weight of shaping in the rewards."""
        self.opponent_speed = torch.ones(env.worlds, 1, device=env.device)
        """The share of their commands that each world's opponents get."""
        self._view = TeamView(env, team, policy.helm, lookout)
        self._steering = cache(lambda kind, team: steering(kind, env, team))
        self._collect()

    def get_observations(self) -> TensorDict:
        return self._observations

    def step(self, actions: Tensor) -> tuple[TensorDict, Tensor, Tensor, dict[str, Any]]:
        own, mirrored = actions.tensor_split([self.env.worlds * self.team_size])
        commands = [self._view.commands(own), self._fixtures.act(mirrored) * self.opponent_speed[..., None]]
        outcome = self.env.step(commands[self.team], commands[1 - self.team])
        self._view.observe()
        self._fixtures.observe()
        self._collect()
        rewards = self._rows(outcome.reward + self.shaping * outcome.shaping)
        extras = {"acted": self._rows(outcome.acted), "outcome": outcome}
        return self._observations, rewards, self._rows(outcome.terminated), extras

    def scripted_actions(self, kind: Coded = "scripted") -> Tensor:
        """What those players would do now in each row's place."""
        actions = self._view.actions(self._steering(kind, self.team).act())
        if (mirror := self._fixtures.mirror) is None:
            return actions
        return torch.cat(
            [actions, mirror.actions(self._steering(kind, 1 - self.team).act())[self._fixtures.mirror_rows]]
        )

    def _rows(self, values: Tensor) -> Tensor:
        """From `[world, robot]`."""
        own, other = (values[:, self.env.teams[team]] for team in (self.team, 1 - self.team))
        return torch.cat([own.flatten(), other[self._fixtures.mirrored].flatten()])

    def _collect(self) -> None:
        fixtures = self._fixtures
        parts = {**self._view.parts, PRIVILEGED: self._view.privileged()}
        if fixtures.mirror is not None:
            other = {**fixtures.mirror.parts, PRIVILEGED: fixtures.mirror.privileged()}
            parts = {
                name: torch.cat([parts[name], other[name].index_select(0, fixtures.mirror_rows)]) for name in parts
            }
        context = torch.cat([fixtures.kinds, 1 - self.opponent_speed], -1)
        parts[CONTEXT] = torch.cat([context, context[fixtures.mirrored]]).repeat_interleave(self.team_size, 0)
        self._observations = TensorDict(parts, batch_size=[self.num_envs])
