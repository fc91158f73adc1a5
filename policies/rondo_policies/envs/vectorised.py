"""Many worlds of a game, as a `VecEnv` that rsl-rl's stock runner trains."""

import os
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import torch
from rsl_rl.env import VecEnv
from tensordict import TensorDict
from torch import Tensor, nn

from rondo_core.errors import RondoError
from rondo_core.policy_file import PolicyFile, Provenance
from rondo_core.readings import SHIRT
from rondo_policies.envs.foreign_policy import Actor, ForeignPolicy, flat, grouped
from rondo_policies.policy.export import export
from rondo_policies.policy.trained import nearest_skill
from rondo_sim.backends import Compute
from rondo_sim.env.environment import Environment, by_robot, seed_for
from rondo_sim.env.scenario import Scenario
from rondo_sim.env.team_interface import TeamInterface
from rondo_sim.players.custom import FRESH
from rondo_sim.players.lineup import Side, field, line_up


class VectorisedGame(VecEnv):
    """Each of the team's robots in each world is one environment, and is `done` once in each episode.

    A world is reset in the step after its end. That step ignores its actions, as do those of a robot out of play.
    """

    def __init__(self, scenario: Scenario, opponent: Side, worlds: int, seed: int, compute: Compute) -> None:
        scenario, sides = line_up(scenario, "none", opponent)
        team = scenario.side
        with torch.inference_mode():
            self._env = env = Environment(scenario, worlds, seed_for("vectorised", seed), compute)
            self._seat, self._opponent = (
                TeamInterface(env, team),
                field(sides[1 - team], env, 1 - team, skill=nearest_skill),
            )
        self._size, self.num_actions = self._seat.low.shape
        self.num_envs, self.max_episode_length = worlds * self._size, env.max_steps
        self.device, self.cfg = env.device, scenario.model_dump(mode="json")
        self._policy = self._around(lambda _: torch.empty(0)).to(env.device)
        self._seed, self._samples, self._began = seed, 0, time.monotonic()
        self._playing = self._rows(env.alive)
        self._observe()

    @property
    def episode_length_buf(self) -> Tensor:
        return self._env.steps.repeat_interleave(self._size)

    @episode_length_buf.setter
    def episode_length_buf(self, steps: Tensor) -> None:
        """The runner sets it to put the worlds out of step. Each takes its first robot's."""
        self._env.steps = steps[:: self._size].clone()

    def get_observations(self) -> TensorDict:
        return self._observations

    def step(self, actions: Tensor) -> tuple[TensorDict, Tensor, Tensor, dict[str, Any]]:
        if actions.shape != (self.num_envs, self.num_actions):
            raise RondoError(
                f"actions should have the shape {(self.num_envs, self.num_actions)}, not {tuple(actions.shape)}"
            )
        env, team = self._env, self._seat.team
        with torch.inference_mode():
            commands = self._commands(actions.to(self.device), self._shirts), self._opponent.act()
            outcome = env.step(commands[team], commands[1 - team])
        self._samples += self.num_envs
        self._observe()
        ended, diverged, alive = self._rows(outcome.ended), self._rows(outcome.diverged), self._rows(env.alive)
        terminated = self._rows(outcome.terminated) & ~diverged
        dones = self._playing & (terminated | ended | diverged | ~alive)
        self._playing = (self._playing & ~dones | self._rows(env.newcomers)) & alive & ~ended
        extras = {"time_outs": dones & ~terminated, "final_obs": self._observations, "acted": self._rows(outcome.acted)}
        return self._observations, self._rows(outcome.reward + outcome.shaping), dones, extras

    def controller(self, actor: Actor) -> Callable[[dict[str, np.ndarray]], np.ndarray]:
        """An actor without memory that was trained here, as a controller for `evaluate` and `play`."""

        def trained(readings: dict[str, np.ndarray]) -> np.ndarray:
            given = {
                name: torch.as_tensor(each, device=self.device) for name, each in readings.items() if name != FRESH
            }
            with torch.inference_mode():
                observations = TensorDict(grouped(given), [len(given[SHIRT.name])])
                return self._commands(actor(observations), given[SHIRT.name]).flatten(0, 1).cpu().numpy()

        return trained

    def export(self, actor: nn.Module, path: str | os.PathLike[str]) -> Path:
        """Write an actor without memory that was trained here as a policy file, which the nodes run."""
        if getattr(actor, "is_recurrent", False):
            raise RondoError("an actor with a memory cannot be exported from here; train it as a training.algorithm")
        if (path := Path(path)).exists() and path.stat().st_size:
            PolicyFile(path)  # It refuses anything else, which is then not replaced.
        minutes = round((time.monotonic() - self._began) / 60, 3)
        made = Provenance(
            recipe=self.cfg, seed=self._seed, commit="", minutes=minutes, samples=self._samples, hardware=""
        )
        export(self._around(actor), made, path)
        return path

    def _around(self, actor: Actor) -> ForeignPolicy:
        env = self._env
        sets = {each.name for each in env.task.signals(env.scenario, self._seat.team) if each.is_set}
        with torch.inference_mode():
            rows = {name: values.shape[2] for name, values in self._seat.readings().items() if name in sets}
        return ForeignPolicy(env.scenario, actor, rows)

    def _commands(self, actions: Tensor, shirts: Tensor) -> Tensor:
        commands = self._policy.commands(actions, shirts)
        return self._seat.limited(commands.unflatten(0, (-1, self._size)))

    def _rows(self, values: Tensor) -> Tensor:
        """From `[world, robot]` or `[world]`, a copy with a row for each environment."""
        own = values[:, None].expand(-1, self._size) if values.ndim == 1 else values[:, self._seat.members]
        return own.flatten().clone()

    def _observe(self) -> None:
        with torch.inference_mode():
            readings, truth = by_robot(self._seat.readings()), by_robot(self._env.truth(self._seat.team))
        self._observations = TensorDict(grouped(readings) | {"privileged": flat(truth)}, [self.num_envs])
        self._shirts = readings[SHIRT.name]
