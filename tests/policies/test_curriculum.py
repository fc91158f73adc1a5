import numpy as np
import pytest
import torch

from rondo_core.rules import RED
from rondo_policies.training.curriculum.alp_gmm import AlpGmm
from rondo_policies.training.curriculum.levels import Levels
from tests.policies.runs import soccer, train, trainer, world


def test_a_level_is_left_only_by_winning_at_it():
    levels = Levels(3, promotion=0.6, worlds=64)
    easiest = levels.draw(1)[0]
    for episode in range(400):
        levels.record(easiest, episode % 2 == 0, 0)
    assert levels.draw(1).tolist() == [[0, 0]]
    for _ in range(1000):
        levels.record(easiest, True, 0)
    assert levels.draw(1).tolist() == [[0.5, 0.5]]


def test_the_wins_at_a_level_survive_a_resume():
    levels = Levels(3, promotion=0.6, worlds=64)
    for _ in range(2):
        state, levels = levels.state(), Levels(3, promotion=0.6, worlds=64)
        levels.restore(state)
        for _ in range(100):
            levels.record(np.zeros(2), True, 0)
    assert levels.level == 1


def test_alp_gmm_plays_where_returns_change():
    """Returns are flat but in one corner, where they swing."""
    rng = np.random.default_rng(0)
    curriculum = AlpGmm(rng)
    for difficulty in curriculum.draw(500):
        curriculum.record(difficulty, False, rng.random() if (difficulty > 0.6).all() else 0.0)
    again = AlpGmm(np.random.default_rng(1))
    again.restore(curriculum.state())
    for drawn in (curriculum.draw(2000), again.draw(2000)):
        assert (drawn > 0.55).all(1).mean() > 0.6 and (drawn < 0.4).all(1).mean() > 0.015


def test_an_easy_game_has_slow_opponents_and_a_head_start_and_the_real_one_is_still_played():
    run = trainer(scenario=soccer(), worlds=64, curriculum={"kind": "levels", "slowest": 0.3, "promotion": 1})
    train(run, 2)
    env, speed = world(run), run.runners[0].env.opponent_speed[:, 0]
    easy = speed < 1
    assert easy.sum() == 48 and speed.min() == pytest.approx(0.3)
    assert env.readings(RED)["last_command"][easy, 0, 0].abs().max() <= 0.3 * 0.22 + 1e-6
    assert env.state.position[easy, -1].real.mean() > 0.5 and env.state.position[~easy, -1].abs().max() < 0.1


def test_shaping_fades_as_the_team_wins_and_the_games_reward_stays():
    scenario = {"game": {"capture_radius": 0.45, "seconds": 1}, "teams": [1, 1], "arena": {"obstacles": 0}}
    run = trainer(scenario=scenario, worlds=64, shaping={"anneal": True, "floor": 0.2})
    assert train(run, 4)["play/shaping"] == 1

    runner = run.runners[0]
    world(run).task._rules = world(run).scenario.game.model_copy(update={"capture_radius": 9})
    assert train(run, 1)["play/shaping"] == 0.2
    steps = [runner.env.step(torch.ones(64, 2)) for _ in range(2)]
    for _, rewards, _, extras in steps:
        torch.testing.assert_close(rewards, extras["acted"] + 0.2 * extras["outcome"].shaping[:, 0])
