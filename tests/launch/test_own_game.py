"""A game from a lab's own file. tests/examples takes one through training and export."""

import shutil
from pathlib import Path

import numpy as np
import pytest
import torch
from pettingzoo.test import parallel_api_test, parallel_seed_test

from rondo_launch import RondoError, evaluate, parallel_env, vec_env
from rondo_launch.recipes.recipe import Recipe, load_recipe
from rondo_policies.policy.policy import Policy
from rondo_sim.backends import Compute
from rondo_sim.env.environment import Environment, by_robot
from rondo_sim.players.lineup import field
from rondo_sim.tasks.custom import loading

EXAMPLES = Path(__file__).parents[2] / "examples"
HILL = """from rondo_launch import Game
import torch

class KingOfTheHill(Game):
    x: float = 0.5

    def score(self, scene):
        hill = scene.size.new_tensor([self.x, 0.25])
        return (scene.red - hill).norm(dim=-1).amin(1) - (scene.blue - hill).norm(dim=-1).amin(1)

    def targets(self, scene, team):
        return scene.size.new_tensor([self.x, 0.25, 1]).expand(scene.size.shape[0], 1, 3)
"""


@pytest.fixture(autouse=True)
def lab(tmp_path, monkeypatch):
    monkeypatch.setattr(loading, "_imported", {})
    monkeypatch.chdir(tmp_path)
    for name in ("coverage.py", "coverage.yaml"):
        shutil.copy(EXAMPLES / name, tmp_path)
    (tmp_path / "hill.py").write_text(HILL)
    (tmp_path / "hill.yaml").write_text("teams: [2, 1]\ngame:\n  name: hill.py:KingOfTheHill\n  seconds: 12\n")


def terms(env, blue, red):
    paid = env.step(blue, red).terms
    return dict(zip(env.term_names, paid, strict=True))


@torch.inference_mode()
def test_the_reward_is_the_share_of_cells_swept_and_each_robot_knows_which():
    exact = {"position_noise": 0, "heading_noise": 0, "delay": [0, 0], "dropout": 0}
    recipe = load_recipe("coverage.yaml", [f"sensors={exact}", "game.cells=4", "game.goal=2"])
    env, policy = Environment(recipe, 1, 0, Compute()), Policy(recipe, recipe.training, 0)
    centres = np.array([complex(x, y) for x in np.arange(4) * 0.75 - 1.125 for y in np.arange(4) * 0.75 - 1.125])

    def swept():
        return (abs(centres[:, None] - env.state.position[0].numpy()) < 0.35).any(1)

    team, memory, paid = field("scripted", env, 0), torch.zeros(3, policy.memory_size), 0.0
    done = first = swept()
    for _ in range(60):
        _, memory = policy(by_robot(env.readings(0)), memory)
        assert (memory[:, 2:18].numpy() == done).all()
        paid += terms(env, team.act(), torch.zeros(1, 0, 2))["game"][0, 0].item()
        done = done | swept()
    assert done.sum() > first.sum() + 3 and paid == pytest.approx(done.mean() - first.mean())


@torch.inference_mode()
def test_red_is_charged_what_blue_is_paid_and_finds_the_same_target():
    recipe = load_recipe("hill.yaml", ["game.x=-1", "sensors.dropout=0"])
    env, policy = Environment(recipe, 4, 0, Compute()), Policy(recipe, recipe.training, 1)
    _, memory = policy(by_robot(env.readings(1)), torch.zeros(4, policy.memory_size))
    focus = env.state.position[:, 2] + torch.view_as_complex(memory[:, :2].clone()) * env.state.heading[:, 2]
    assert (focus - (-1 + 0.25j)).abs().max() < 0.1
    reward = terms(env, *(field("random", env, team).act() for team in (0, 1)))["game"]
    assert reward.abs().max() > 0 and reward[:, 0].equal(reward[:, 1]) and reward[:, 0].equal(-reward[:, 2])


@torch.inference_mode()
def test_a_score_is_also_paid_as_a_lead_as_each_robots_own_share_and_as_approach():
    env = Environment(load_recipe("hill.yaml", ["rewards={credit: 1, approach: 1, result: 1}"]), 16, 0, Compute())
    players = [field("scripted", env, team) for team in (0, 1)]
    for _ in range(10):
        before = abs(env.state.position.numpy() - (0.5 + 0.25j))
        paid = terms(env, *(each.act() for each in players))
    after = abs(env.state.position.numpy() - (0.5 + 0.25j))
    lead = np.sign(after[:, 2] - after[:, :2].min(1))
    own = [np.minimum(before[:, i], after[:, 1 - i]) - after[:, :2].min(1) for i in (0, 1)]
    assert paid["approach"].numpy() == pytest.approx(before - after, abs=1e-5)
    assert paid["result"].numpy() == pytest.approx(np.outer(lead, [1, 1, -1]) / 120)
    assert paid["credit"].numpy() == pytest.approx(np.outer(own[0] - own[1], [1, -1, 0]), abs=1e-5)
    assert paid["credit"].abs().max() > 0.01


@torch.inference_mode()
def test_the_prior_approach_has_its_speed_in_a_field_of_targets():
    recipe = load_recipe("coverage.yaml", ["training.priors.approach={speed: 0.8}"])
    env, policy = Environment(recipe, 4, 0, Compute()), Policy(recipe, recipe.training, 0)
    features, _ = policy.adapter.observe(by_robot(env.readings(0)), torch.zeros(12, policy.adapter.state_size))
    action, _ = policy.act(features, torch.zeros(12, policy.state_size), torch.ones(()))
    assert action.numpy() == pytest.approx(np.tile([0.8, 0], (12, 1)), abs=0.02)


FLAT = """from rondo_launch import Game


class Corner(Game):
    def score(self, scene):
        return ((scene.blue - 1).norm(dim=-1) < 0.35).any(1).float() - 0.5
"""


@torch.inference_mode()
def test_a_flat_score_is_probed_and_pays_for_the_way_there_but_not_for_coming_back(tmp_path):
    (tmp_path / "corner.py").write_text(FLAT)
    recipe = load_recipe("corner.py:Corner", ["teams=[1,0]", "arena.obstacles=0", "randomisation.push_speed=0"])
    env = Environment(recipe, 32, 0, Compute())

    def drive(goal, steps):
        paid = 0
        for _ in range(steps):
            way = torch.view_as_real((goal - env.state.position) * env.state.heading.conj())
            paid += terms(env, env.robot.drive.steer(way), torch.zeros(32, 0, 2))["probe"][:, 0]
        return paid.numpy()

    start = abs(env.state.position[:, 0].numpy() - (1 + 1j))
    drive(env.state.position.clone(), 5)
    paid, arrived = drive(1 + 1j, 120), abs(env.state.position[:, 0].numpy() - (1 + 1j)) < 0.2
    walked = arrived & (start > 0.6)
    assert walked.sum() > 8 and paid[walked] / recipe.rewards.probe == pytest.approx(start[walked] - 0.35, abs=0.25)
    assert not (drive(0j, 50) + drive(1 + 1j, 60))[arrived].any()


@torch.inference_mode()
def test_a_score_with_a_slope_is_not_probed():
    env = Environment(load_recipe("hill.yaml", ["rewards.probe=1"]), 16, 0, Compute())
    players = [field("scripted", env, team) for team in (0, 1)]
    assert not any(terms(env, *(each.act() for each in players))["probe"].any() for _ in range(20))


@pytest.mark.parametrize(
    ("change", "extra"),
    [
        (("", ""), {"result", "credit", "approach"}),
        (("def targets", "def spare"), {"result", "credit", "probe"}),
        (("def targets(self, scene, team)", "def reward(self, before, scene)"), set()),
    ],
)
def test_only_a_game_that_leaves_its_reward_to_rondo_gets_further_terms(tmp_path, change, extra):
    (tmp_path / "hill.py").write_text(HILL.replace(*change))
    recipe = load_recipe("hill.yaml")
    assert set(recipe.rewards.model_extra) == extra and recipe.training.normalise_rewards


def test_a_recipe_of_version_1_is_paid_and_trained_as_it_was(tmp_path):
    (tmp_path / "old.yaml").write_text("format_version: 1\n" + (tmp_path / "hill.yaml").read_text())
    recipe = load_recipe("old.yaml")
    assert not recipe.rewards.model_extra and not recipe.training.normalise_rewards and recipe.training.discount == 0.99


def test_the_scripted_team_takes_the_hill_from_one_that_stands_still():
    scores = evaluate("hill.yaml", policy="scripted", opponent="none", episodes=10)
    assert scores["win_rate"] >= 0.8 and scores["game_score"] > 0.3


def test_other_learners_get_it_too():
    def make():
        return parallel_env("hill.yaml", opponent=None, settings={"game.seconds": 0.3})

    parallel_api_test(make())
    parallel_seed_test(make)
    env = vec_env("coverage.yaml", worlds=2, settings={"game.seconds": 0.2})
    assert [int(env.step(torch.ones(6, 2))[2].sum()) for _ in range(2)] == [0, 6]


def test_a_stored_recipe_runs_no_code_until_the_user_names_it(tmp_path, monkeypatch):
    stored = load_recipe("hill.yaml").model_dump(mode="json")
    assert stored["game"] == {
        "name": "king_of_the_hill",
        "code": f"{tmp_path}/hill.py:KingOfTheHill",
        "seconds": 12,
        "x": 0.5,
    }
    monkeypatch.setattr(loading, "_imported", {})
    (tmp_path / "hill.py").write_text("open('ran', 'w')")
    with pytest.raises(RondoError, match="only runs if you name it"):
        Environment(Recipe.model_validate(stored), 1, 0, Compute())
    assert not (tmp_path / "ran").exists()


def test_an_installed_game_is_found_by_its_entry_point(tmp_path, monkeypatch):
    (info := tmp_path / "lab_games-1.0.dist-info").mkdir()
    (info / "METADATA").write_text("Name: lab-games\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text("[rondo.games]\nhill = hill:KingOfTheHill\n")
    monkeypatch.syspath_prepend(tmp_path)
    stored = load_recipe("pursuit", ["game.name=hill", "game.x=1"]).model_dump(mode="json")
    monkeypatch.setattr(loading, "_imported", {})
    assert Environment(Recipe.model_validate(stored), 1, 0, Compute()).scenario.game.x == 1


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        ("hill.yaml", "seconds", "second", r"line 4: game.second: unknown key; did you mean 'seconds'"),
        ("hill.yaml", ":KingOfTheHill", "", "line 3: game.name: name its class too"),
        ("hill.yaml", "Hill", "Hil", "line 3: .*did you mean 'KingOfTheHill'"),
        ("hill.py", "def score", "def scor", "needs a method score"),
        ("hill.py", "scene.red -", "scene.rad -", "hill.py, line 9: AttributeError"),
        ("hill.py", ".amin(1)", "", r"hill.py, line 7: score returned the shape \(1, 2\); it should be \(1,\)"),
        ("hill.py", "return (scene.red", "return torch.nan * (scene.red", "score returned values that are not finite"),
    ],
)
def test_a_slip_is_traced_to_its_line(tmp_path, file, old, new, message):
    (tmp_path / file).write_text((tmp_path / file).read_text().replace(old, new))
    with pytest.raises(RondoError, match=message):
        evaluate("hill.yaml", policy="scripted", episodes=2)
