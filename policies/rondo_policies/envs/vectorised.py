"""Many worlds of a game, as a `VecEnv` that rsl-rl's stock runner trains."""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from rsl_rl.env import VecEnv
from tensordict import TensorDict
from torch import Tensor

from rondo_core.camera import IMAGE
from rondo_core.errors import RondoError
from rondo_core.readings import Readings
from rondo_policies.trained import nearest_skill
from rondo_sim.backends import Compute
from rondo_sim.environment import Environment, by_robot, seed_for
from rondo_sim.players.lineup import Side, field, line_up
from rondo_sim.players.own import FRESH
from rondo_sim.scenario import Scenario
from rondo_sim.seat import Seat

JOINT_SCALE = 0.5
"""On legs, an action of 1 moves a joint's target this many radians from the stance."""


class VectorisedGame(VecEnv):
    """Each of the team's robots in each world is one environment, and is `done` once in each episode.

    A world is reset in the step after its end. That step ignores its actions, as do those of a robot out of play.
    """

    def __init__(self, scenario: Scenario, opponent: Side, worlds: int, seed: int, compute: Compute) -> None:
        scenario, sides = line_up(scenario, "none", opponent)
        team = scenario.side
        with torch.inference_mode():
            self._env = env = Environment(scenario, worlds, seed_for("vectorised", seed), compute)
            self._seat, self._opponent = Seat(env, team), field(sides[1 - team], env, 1 - team, skill=nearest_skill)
        self._size, self.num_actions = self._seat.low.shape
        self.num_envs, self.max_episode_length = worlds * self._size, env.max_steps
        self.device, self.cfg = env.device, scenario.model_dump(mode="json")
        self._rest, self._scale = torch.zeros_like(self._seat.high), self._seat.high
        if legs := env.robot.legs:
            self._rest = self._rest + self._rest.new_tensor(legs.pose("stance"))
            self._scale = torch.full_like(self._scale, JOINT_SCALE)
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
            commands = self._commands(actions.to(self.device)), self._opponent.act()
            outcome = env.step(commands[team], commands[1 - team])
        self._observe()
        ended, diverged, alive = self._rows(outcome.ended), self._rows(outcome.diverged), self._rows(env.alive)
        terminated = self._rows(outcome.terminated) & ~diverged
        dones = self._playing & (terminated | ended | diverged | ~alive)
        self._playing = (self._playing & ~dones | self._rows(env.newcomers)) & alive & ~ended
        extras = {"time_outs": dones & ~terminated, "final_obs": self._observations, "acted": self._rows(outcome.acted)}
        return self._observations, self._rows(outcome.reward + outcome.shaping), dones, extras

    def controller(self, actor: Callable[[TensorDict], Tensor]) -> Callable[[dict[str, np.ndarray]], np.ndarray]:
        """An actor without memory that was trained here, as a controller for `evaluate` and `play`."""

        def trained(readings: dict[str, np.ndarray]) -> np.ndarray:
            given = {name: torch.as_tensor(values, device=self.device) for name, values in readings.items()}
            with torch.inference_mode():
                return self._commands(actor(_grouped(given))).flatten(0, 1).cpu().numpy()

        return trained

    def _commands(self, actions: Tensor) -> Tensor:
        return self._seat.limited(self._rest + self._scale * actions.unflatten(0, (-1, self._size)))

    def _rows(self, values: Tensor) -> Tensor:
        """From `[world, robot]` or `[world]`, a copy with a row for each environment."""
        own = values[:, None].expand(-1, self._size) if values.ndim == 1 else values[:, self._seat.members]
        return own.flatten().clone()

    def _observe(self) -> None:
        with torch.inference_mode():
            readings, truth = by_robot(self._seat.readings()), by_robot(self._env.truth(self._seat.team))
        self._observations = _grouped(readings).set("privileged", _flat(truth))


def _grouped(readings: Readings) -> TensorDict:
    groups = {"policy": _flat({name: values for name, values in readings.items() if name not in (IMAGE, FRESH)})}
    if IMAGE in readings:
        groups[IMAGE] = readings[IMAGE].permute(0, 3, 1, 2) / 255
    return TensorDict(groups, groups["policy"].shape[:1])


def _flat(readings: Readings) -> Tensor:
    return torch.cat([readings[name].flatten(1) for name in sorted(readings)], 1)
