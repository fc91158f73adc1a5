"""The three games by shirt: their rules, on scenes laid out by hand, and the path from training to a replay."""

import json

import numpy as np
import pytest
import torch

from rondo_core.importing import import_named
from rondo_launch import RondoError, Scene, evaluate, read_log
from rondo_launch.recipes.recipe import load_recipe
from rondo_policies.policy.trained import Trained
from rondo_ros.config.deployment import Deployment
from rondo_ros.config.options import Options
from rondo_sim.backends import Compute
from rondo_sim.env.environment import Environment, by_robot

WAREHOUSE, TRANSPORT, FORAGING = (
    "warehouse.py:Warehouse",
    "material_transport.py:MaterialTransport",
    "foraging.py:Foraging",
)


def after(game, memory, *moments):
    """The scene once the robots have stood at each list of places in turn."""
    memory, none = torch.tensor([memory], dtype=torch.float32), torch.zeros(1, 0, 2)
    for places in moments:
        scene = Scene(torch.tensor([places], dtype=torch.float32), none, none, torch.tensor([[4.0, 3.0]]), memory)
        memory = game.remember(scene)
    return Scene(scene.blue, none, none, scene.size, memory)


def test_a_parcel_counts_only_from_a_robots_own_bay_to_its_own_other(tmp_path):
    game = import_named(f"{tmp_path}/{WAREHOUSE}", "game")(colours=(1, -1), quota=4)
    loaded = after(game, [0, 0], [(1.1, 0.5), (1.1, 0.4)], [(1.1, 0.5), (-1.1, 0.5)])
    assert loaded.memory.tolist() == [[1, 0]] and game.score(loaded) == 0
    np.testing.assert_allclose(game.targets(loaded, "blue")[0, :, 0], [[-1.1, -0.5, 1], [1.1, -0.5, 1]])
    assert game.score(after(game, [1, 0], [(-1.1, 0.5), (0, 0)])) == 0
    assert game.score(after(game, [1, 0], [(-1.1, -0.5), (0, 0)])) == 0.25


def test_robots_take_no_more_than_they_can_carry_nor_than_there_is(tmp_path):
    game = import_named(f"{tmp_path}/{TRANSPORT}", "game")(capacities=(1, 3, 3))
    (near, far, depot), away = game.places, (0, 1.4)
    loaded = after(game, [3, 5, 0, 0, 0, 0], [near, near, away], [far, far, far])
    assert loaded.memory.tolist() == [[0, 2, 0, 1, 2, 3]]
    done = after(game, loaded.memory[0].tolist(), [depot] * 3, [far] * 3, [depot, away, away])
    assert game.score(done) == 7 / 8 and game.result(done, False) == 0
    assert game.result(after(game, done.memory[0].tolist(), [depot] * 3), False) == 1


@pytest.mark.parametrize(("there", "left"), [((2,), 3), ((0, 1), 3), ((0, 2), 0), ((0, 1, 2), 0)])
def test_food_takes_as_many_levels_as_it_has(tmp_path, there, left):
    game = import_named(f"{tmp_path}/{FORAGING}", "game")(foods=2, levels=(1, 1, 2))
    scene = after(game, [1, 1, 3, -1, 1, 1, 4], [(1.2, 1) if robot in there else (0, -1) for robot in range(3)])
    assert game.food(scene)[0, :, 2].tolist() == [left, 1] and game.score(scene) == (3 - left) / 4


@pytest.mark.parametrize(
    ("game", "team"), [(WAREHOUSE, "scripted"), (TRANSPORT, "scripted"), (FORAGING, "foraging.py:foragers")]
)
def test_the_scripted_team_does_most_of_the_work(game, team):
    assert evaluate(game, policy=team, episodes=8, backend="planar")["game_score"] > 0.6


def test_a_policy_is_told_its_shirt_and_the_memory_and_its_log_replays(rondo):
    brief = ["--set", "training.samples=2000", "--set", "training.worlds=8"]
    assert rondo("train", TRANSPORT, *brief, "--out", "run")[0] == 0
    assert rondo("play", TRANSPORT, "--policy", "run", "--opponent", "none", "--seconds", 2, "-o", "own.mcap")[0] == 0
    assert rondo("replay", "own.mcap", "--verify", "run")[0] == 0
    assert rondo("play", TRANSPORT, "--policy", "scripted", "--seconds", 30, "-o", "match.mcap")[0] == 0
    delivered = [
        each["values"][2] / sum(each["values"]) for each in read_log("match.mcap")["events"] if "values" in each
    ][-1]
    replayed = json.loads(rondo("replay", "match.mcap", "--json")[1])["episodes"][0]["game_score"]
    assert replayed == pytest.approx(delivered, abs=1e-3) and delivered > 0.2


def test_inside_its_policy_each_robot_has_the_targets_that_the_true_scene_gives_it():
    exact = ["sensors={position_noise: 0, heading_noise: 0, delay: [0, 0], dropout: 0}"]
    recipe = load_recipe(FORAGING, exact)
    env, adapter = (
        Environment(recipe, 5, 0, Compute("planar")),
        Trained.untrained(recipe, recipe.training, 0).policy.adapter,
    )
    readings = by_robot(env.readings(0))
    own = adapter._targets(*adapter._scene(readings, torch.zeros(15, adapter.state_size)))
    true = env.task.game.targets(env.scene(), 0).flatten(0, 1)
    torch.testing.assert_close(torch.cat(own[1:], -1)[:, :4], true[..., 2:], atol=1e-4, rtol=0)
    assert not true[0].equal(true[2])


def test_a_roster_needs_as_many_robots_as_the_game_tells_apart(rondo, tmp_path):
    assert (
        rondo("train", WAREHOUSE, "--set", "training.samples=500", "--set", "training.worlds=8", "--out", "run")[0] == 0
    )

    def hardware(robots):
        (tmp_path / "lab.yaml").write_text(f"policy: run/policy.onnx\nblue: {robots}\n")
        return Deployment(Options(roster="lab.yaml")).hardware("a")

    assert hardware("[a, b, c, d]").readings.keys() == {"odometry"}
    with pytest.raises(RondoError, match="is for a team of 4"):
        hardware("[a, b, c]")
