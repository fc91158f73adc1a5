"""One world of a game, as a PettingZoo parallel environment."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import torch
from gymnasium.spaces import Box, Dict
from pettingzoo import ParallelEnv

from rondo_core.errors import RondoError
from rondo_core.rules import BLUE, RED, robot_names
from rondo_sim.backends import Compute
from rondo_sim.env.environment import Environment, Outcome, seed_for
from rondo_sim.env.scenario import Scenario
from rondo_sim.env.team_interface import TeamInterface
from rondo_sim.players.lineup import Side, field, line_up
from rondo_sim.run.match import winner

Observation = dict[str, np.ndarray]
EPISODES_IN_A_WORLD = 10
"""A world keeps its robots' masses and motors for life, and a new one can cost as much as several episodes."""


class ParallelGame(ParallelEnv):
    """An agent is a robot. It observes its readings, and its action is its command."""

    def __init__(self, scenario: Scenario, opponent: Side | None, compute: Compute) -> None:
        self.metadata = {"name": f"rondo_{scenario.game.name}", "render_modes": []}
        self.render_mode = None
        self._scenario = scenario if opponent is None else line_up(scenario, "none", opponent)[0]
        self._opponent, self._compute, self._rng = opponent, compute, np.random.default_rng()
        self._names = robot_names(self._scenario.teams)
        self._episodes: int
        self._ended: bool
        self._build(0)
        self.possible_agents = [name for seat in self._seats for name in self._names[seat.members]]
        self.agents: list[str] = []
        self.observation_spaces = {agent: _space(seen) for agent, seen in self._observations()}
        self.action_spaces = {
            agent: Box(low.cpu().numpy(), high.cpu().numpy())
            for seat in self._seats
            for agent, low, high in zip(self._names[seat.members], seat.low, seat.high, strict=True)
        }

    def observation_space(self, agent: str) -> Dict:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> Box:
        return self.action_spaces[agent]

    def reset(
        self, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[dict[str, Observation], dict[str, dict[str, Any]]]:
        if seed is not None:
            self._rng = np.random.default_rng(seed)
        if seed is None and self._ended and self._episodes < EPISODES_IN_A_WORLD:
            self._episodes += 1
            self._play({seat.team: seat.low[None] for seat in self._seats})  # The step after an end only resets.
        else:
            self._build(seed_for("parallel", int(self._rng.integers(2**32))))
        self.agents = list(self.possible_agents)
        return dict(self._observations()), {agent: {} for agent in self.agents}

    @torch.inference_mode()
    def step(self, actions: Mapping[str, Any]) -> tuple[dict[str, Any], ...]:
        if not self.agents:
            raise RondoError("no episode is under way; call reset() first")
        env, playing = self._env, set(self.agents)
        outcome = self._play({seat.team: self._commands(seat, actions, playing) for seat in self._seats})

        def by_agent(values: torch.Tensor) -> dict[str, Any]:
            return {name: value for name, value in zip(self._names, values[0].tolist(), strict=True) if name in playing}

        # A world that diverged has been reset, so what its verdict says is of another episode.
        terminated = outcome.terminated & ~outcome.diverged[:, None]
        over = (outcome.ended | outcome.diverged)[:, None] | ~env.alive
        info = {}
        if outcome.ended[0] and not outcome.diverged[0]:
            info["winner"] = winner(env.scenario, int(outcome.result[0]))
        self.agents = [agent for agent, done in by_agent(over | terminated).items() if not done]
        return (
            {agent: seen for agent, seen in self._observations() if agent in playing},
            by_agent(outcome.reward + outcome.shaping),
            by_agent(terminated),
            by_agent(over & ~terminated),
            {agent: dict(info) for agent in self.possible_agents if agent in playing},
        )

    @torch.inference_mode()
    def _play(self, commands: dict[int, torch.Tensor]) -> Outcome:
        commands = commands | {team: player.act() for team, player in self._players.items()}
        outcome = self._env.step(commands[BLUE], commands[RED])
        self._ended = bool(outcome.ended[0])
        return outcome

    @torch.inference_mode()
    def _build(self, seed: int) -> None:
        scenario, self._episodes, self._ended = self._scenario, 1, False
        self._env = env = Environment(scenario, 1, seed, self._compute)
        own = [
            team for team in (BLUE, RED) if team == scenario.side or (self._opponent is None and scenario.teams[team])
        ]
        self._seats = [TeamInterface(env, team) for team in own]
        self._players = {team: field(self._opponent or "none", env, team) for team in (BLUE, RED) if team not in own}

    @torch.inference_mode()
    def _observations(self) -> Iterator[tuple[str, Observation]]:
        for seat in self._seats:
            readings = {name: values[0].cpu().numpy() for name, values in seat.readings().items()}
            for row, agent in enumerate(self._names[seat.members]):
                yield agent, {name: values[row].copy() for name, values in readings.items()}

    def _commands(self, seat: TeamInterface, actions: Mapping[str, Any], playing: set[str]) -> torch.Tensor:
        commands = np.zeros(seat.low.shape, np.float32)
        for row, agent in enumerate(self._names[seat.members]):
            if agent not in playing:
                continue
            if agent not in actions:
                raise RondoError(f"there is no action for {agent}; give one for each of `agents`")
            action = np.asarray(actions[agent], np.float32)
            if action.shape != commands.shape[1:] or not np.isfinite(action).all():
                raise RondoError(f"the action of {agent} should be {commands.shape[1]} finite numbers, not {action}")
            commands[row] = action
        return seat.limited(torch.from_numpy(commands).to(self._env.device)[None])


def _space(seen: Observation) -> Dict:
    def box(values: np.ndarray) -> Box:
        return Box(0, 255, values.shape, np.uint8) if values.dtype == np.uint8 else Box(-np.inf, np.inf, values.shape)

    return Dict({name: box(values) for name, values in seen.items()})
