"""The games, for a learner from outside."""

import runpy
from pathlib import Path

import numpy as np
import pytest
import torch
from pettingzoo.test import parallel_api_test, parallel_seed_test
from rsl_rl.runners import OnPolicyRunner

from rondo_core.games.registry import GAMES
from rondo_launch import RondoError, parallel_env, vec_env
from rondo_launch.recipes.recipe import load_recipe, shipped_recipes
from rondo_sim.robots.loading import load_robot

RECIPES = {load_recipe(name).game.name: name for name in sorted(shipped_recipes(), key=len, reverse=True)}
"""For each game, its recipe with the shortest name."""
EXAMPLE = Path(__file__).parents[2] / "examples" / "stock_runner.py"


@pytest.fixture(autouse=True)
def few_falls(monkeypatch):
    monkeypatch.setattr("rondo_sim.world.embodiments.falls.EACH", 2)


def briefly(recipe):
    return {"game.seconds": 3 / load_robot(load_recipe(recipe).robot).control_rate}


@pytest.mark.filterwarnings("error::UserWarning:pettingzoo")
@pytest.mark.parametrize(("game", "opponent"), [*((game, "scripted") for game in GAMES), ("soccer", None)])
def test_pettingzoos_own_tests_pass(game, opponent):
    def make():
        return parallel_env(RECIPES[game], opponent=opponent, settings=briefly(RECIPES[game]))

    parallel_api_test(env := make())
    parallel_seed_test(make)
    first, second = (env.reset(seed=seed)[0]["blue1"] for seed in (1, 2))
    assert env.observation_space("blue1").contains(first)
    assert any(not np.array_equal(first[name], second[name]) for name in first)


def test_a_capture_terminates_and_is_paid_and_a_time_out_truncates():
    def last_step(**game):
        env = parallel_env("pursuit", opponent=None, settings={"game": game, "teams": [1, 1], "arena.obstacles": 0})
        seen, _ = env.reset(seed=0)
        while env.agents:
            bearing = np.arctan2(*seen["blue1"]["opponents"][0, 1::-1])
            seen, *rest = env.step({"blue1": [0.22 * np.cos(bearing), 2 * bearing], "red1": [0, 0]})
        return rest

    rewards, terminated, truncated, infos = last_step()
    assert rewards["blue1"] > 0 > rewards["red1"] and infos["red1"] == {"winner": "blue"}
    assert all(terminated.values()) and not any(truncated.values())
    _, terminated, truncated, infos = last_step(seconds=0.2)
    assert all(truncated.values()) and not any(terminated.values()) and infos["blue1"] == {"winner": "red"}


@pytest.mark.filterwarnings("error::UserWarning:pettingzoo")
def test_robots_leave_one_by_one():
    settings = {"teams": [4, 3], "failures": 0.5, "game": {"capture_radius": 0.6, "seconds": 3}, "arena.size": [4, 4]}
    parallel_api_test(parallel_env("pursuit", opponent=None, settings=settings))
    env = vec_env("pursuit", worlds=2, settings=settings)
    dones = torch.stack([env.step(torch.zeros(8, 2))[2] for _ in range(30)])
    assert dones.sum(0).tolist() == [1] * 8 and 0 < dones[:-1].sum() < 8


def test_a_bad_action_names_its_agent():
    env = parallel_env("soccer-1v1")
    env.reset(seed=0)
    for actions in ({}, {"blue1": [np.nan, 0]}, {"blue1": 1}):
        with pytest.raises(RondoError, match="blue1"):
            env.step(actions)


@pytest.mark.parametrize("game", GAMES)
def test_the_stock_runner_updates_and_each_episode_is_done_once(game):
    env = vec_env(RECIPES[game], worlds=2, settings=briefly(RECIPES[game]))
    steps = [env.step(torch.zeros(env.num_envs, env.num_actions)) for _ in range(8)]
    assert [int(dones.sum()) for _, _, dones, _ in steps] == [0, 0, env.num_envs, 0] * 2
    assert steps[2][3]["time_outs"].all() and not steps[3][3]["acted"].any()

    runner = OnPolicyRunner(env, runpy.run_path(EXAMPLE)["RUNNER"] | {"num_steps_per_env": 4})
    before = torch.nn.utils.parameters_to_vector(runner.alg.actor.parameters()).clone()
    runner.learn(1, init_at_random_ep_len=True)
    after = torch.nn.utils.parameters_to_vector(runner.alg.actor.parameters())
    assert after.isfinite().all() and not after.equal(before)


def test_an_actor_plays_as_a_controller_on_what_it_saw_in_training():
    env, seen = vec_env("soccer-2v2", worlds=2), []
    readings = {name: values.flatten(0, 1).numpy() for name, values in reversed(env._seat.readings().items())}
    commands = env.controller(lambda groups: seen.append(groups) or torch.full((4, 2), -0.5))(readings)
    assert seen[0]["policy"].equal(env.get_observations()["policy"])
    # Half of both top speeds asks more of a wheel than it accepts.
    assert commands == pytest.approx(np.tile([-0.11, -1.42], (4, 1)) * 0.2097 / (0.11 + 0.08 * 1.42), rel=1e-4)
