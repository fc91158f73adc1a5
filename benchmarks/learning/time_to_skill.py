"""Wall time until the student wins 0.80: Rondo's learner beside rsl-rl's default PPO, on the same environment.

Both get the same worlds, rewards, features and collision barrier. Every few seconds the clock is stopped and the
policy's mean action is scored on the same held-out episodes.
"""

import argparse
import contextlib
import io
import json
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import torch
from rsl_rl.runners import OnPolicyRunner
from tensordict import TensorDict
from torch import Tensor

from benchmarks.support.small_batches import SMALL_BATCHES
from rondo_core.rules import BLUE, RED
from rondo_launch.recipes.recipe import Recipe, load_recipe
from rondo_policies.adapters.features import flatten
from rondo_policies.envs.team_env import PRIVILEGED, TeamEnv
from rondo_policies.league.matchmaker import Matchmaker
from rondo_policies.league.pool import Pool
from rondo_policies.policy.policy import Policy
from rondo_policies.policy.view import KEEP
from rondo_policies.training.trainer import Trainer
from rondo_sim.backends import Compute
from rondo_sim.env.environment import Environment, seed_for

TARGET, EPISODES = 0.80, 300
Actor = Callable[[TensorDict], Tensor]


class StockEnv(TeamEnv):
    """Flat observations, and time-outs flagged the way the stock runner expects."""

    def get_observations(self) -> TensorDict:
        return flat(super().get_observations())

    def step(self, actions: Tensor) -> tuple[TensorDict, Tensor, Tensor, dict[str, Any]]:
        observations, rewards, dones, extras = super().step(actions)
        time_outs = ~extras["acted"]
        return flat(observations), rewards, dones | time_outs, {"time_outs": time_outs}


def flat(observations: TensorDict) -> TensorDict:
    groups = {"policy": flatten(observations), "privileged": observations[PRIVILEGED]}
    return TensorDict(groups, observations.batch_size)


def team_env(kind: type[TeamEnv], recipe: Recipe, worlds: int, seed: int) -> TeamEnv:
    env = Environment(recipe, worlds, seed, Compute())
    policy, pool = Policy(recipe, recipe.training, BLUE), Pool(env, RED, Path(), 0, np.random.default_rng(seed))
    return kind(env, policy, Matchmaker(env, RED, recipe.training.league, pool, policy, mirror=False), None)


def rondo(recipe: Recipe, seed: int) -> Iterator[Actor]:
    trainer = Trainer(recipe, recipe.training, seed, Compute(), Path())
    policy = trainer.runners[0].policy
    memory = torch.zeros(EPISODES * recipe.teams[0], policy.state_size)

    def actor(observations: TensorDict) -> Tensor:
        nonlocal memory
        action, memory = policy.act(observations, memory, observations[KEEP])
        return action

    while True:
        trainer.iterate(trainer.samples / recipe.training.samples)
        yield actor


def stock(recipe: Recipe, seed: int) -> Iterator[Actor]:
    """Every value that rsl-rl has a default for keeps it. The rest are from its configuration guide."""
    torch.manual_seed(seed)
    settings = {
        "num_steps_per_env": 24,
        "obs_groups": {"actor": ["policy"], "critic": ["policy", "privileged"]},
        "algorithm": {"class_name": "PPO"},
        "actor": {"class_name": "MLPModel", "distribution_cfg": {"class_name": "GaussianDistribution"}},
        "critic": {"class_name": "MLPModel"},
    }
    env = team_env(StockEnv, recipe, recipe.training.worlds, seed_for("training", seed, 0))
    with contextlib.redirect_stdout(io.StringIO()):
        runner = OnPolicyRunner(env, settings)
    while True:
        runner.learn(1)
        yield lambda observations: runner.alg.actor(flat(observations))


@torch.inference_mode()
def win_rate(actor: Actor, recipe: Recipe) -> float:
    with torch.random.fork_rng():
        env = team_env(TeamEnv, recipe, EPISODES, seed_for("evaluation", 0))
    won = torch.zeros(EPISODES, dtype=torch.bool)
    for _ in range(env.max_episode_length):  # A world's second episode can only follow a win.
        won |= env.step(actor(env.get_observations()))[3]["outcome"].result > 0
    return float(won.float().mean())


def seconds_to_target(iterations: Iterator[Actor], recipe: Recipe, every: float, limit: float) -> dict[str, Any]:
    next(iterations)  # Building the simulation is the same for both, and is not timed.
    spent, curve = 0.0, []
    while spent < limit:
        start = time.perf_counter()
        while time.perf_counter() - start < max(every, spent / 6):
            actor = next(iterations)
        spent += time.perf_counter() - start
        curve.append((round(spent, 1), round(win_rate(actor, recipe), 3)))
        if curve[-1][1] >= TARGET:
            return {"seconds": curve[-1][0], "curve": curve}
    return {"seconds": None, "curve": curve}


def main(parser: argparse.ArgumentParser) -> None:
    learners = {"rondo": rondo, "rsl-rl": stock}
    parser.add_argument("--learners", nargs="+", choices=learners, default=list(learners))
    parser.add_argument("--seeds", nargs="+", type=int, default=[1, 2, 3])
    parser.add_argument("--every", type=float, default=15, help="least seconds of training between scores")
    parser.add_argument("--limit", type=float, default=600, help="seconds of training before giving up")
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE")
    args = parser.parse_args()
    recipe = load_recipe("pursuit", [*SMALL_BATCHES, *args.set])
    for seed in args.seeds:
        for name in args.learners:
            result = seconds_to_target(learners[name](recipe, seed), recipe, args.every, args.limit)
            print(json.dumps({"learner": name, "seed": seed, **result}), flush=True)
