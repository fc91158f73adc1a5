"""Worlds whose arenas differ in size. Each must be the world that a recipe of that size would have."""

import pytest
import torch

from rondo_core.errors import RondoError
from rondo_core.rules import BLUE, RED
from rondo_launch.recipes.recipe import load_recipe
from rondo_policies.config.checks import check_plan
from rondo_policies.training.worlds import training_worlds
from rondo_sim.backends import Compute
from rondo_sim.env.environment import Environment
from rondo_sim.players.lineup import field
from rondo_sim.world.arenas import ArenaRange

CALM = [
    *(f"sensors.{key}=0" for key in ("position_noise", "heading_noise", "wheel_noise", "dropout")),
    "sensors.delay=[0,0]",
    "randomisation.push_speed=0",
]


@pytest.mark.parametrize("backend", ["mujoco", "planar"])
@pytest.mark.parametrize("name", ["pursuit", "soccer-2v2"])
def test_a_scaled_world_plays_as_a_recipe_of_that_size_does(name, backend):
    recipe = load_recipe(name, CALM)
    scaled = Environment(recipe, 4, 0, Compute(backend), arenas=ArenaRange(scale=(1.5, 1.5), share=1))
    size = [1.5 * side for side in recipe.arena.size]
    plain = Environment(load_recipe(name, [*CALM, f"arena.size={size}"]), 4, 0, Compute(backend))
    layout, runs = scaled.task.scatter(4), []
    for env in (scaled, plain):
        env.starts, env._layout_steps, env._ended = (lambda worlds: layout), 0, torch.ones_like(env.fresh)
        players, steps = [field("scripted", env, team) for team in (BLUE, RED)], []
        env.step(env.commands[:, env.teams[BLUE]], env.commands[:, env.teams[RED]])
        for _ in range(5):
            outcome = env.step(*(player.act() for player in players))
            steps.append((env.commands, env.readings(RED), outcome.terms))
        runs.append(steps)
    torch.testing.assert_close(*runs, atol=2e-3, rtol=0)


@pytest.mark.parametrize("backend", ["mujoco", "planar", pytest.param("warp", marks=pytest.mark.slow)])
def test_each_world_has_its_own_walls(backend):
    recipe = load_recipe("pursuit", [*CALM, "teams=[1,1]", "arena={size: [1.6, 1.6], obstacles: 0}"])
    env = Environment(recipe, 6, 0, Compute(backend), arenas=ArenaRange(scale=(0.8, 1.6), share=1))
    layout = env.task.reset(6)
    layout.position[:] = torch.complex(*(env.size / 2 - 0.25).T)[:, None] * torch.tensor([1, -1])
    layout.heading[:] = torch.tensor([1, -1j])
    env.simulation.reset(env.fresh, layout)
    for _ in range(15):
        env.simulation.step(torch.tensor([0.2, 0.0]).expand(6, 2, 2))
    position = env.simulation.read().position
    gaps = env.size / 2 - torch.stack([position[:, 0].real, -position[:, 1].imag], 1)
    assert env.size.std(0).min() > 0.2
    assert gaps.min() > 0.02 and gaps.max() < 0.11


def test_starts_fill_each_arena_and_stay_inside_it():
    env = Environment(load_recipe("pursuit"), 300, 0, Compute("planar"), arenas=ArenaRange(scale=(0.85, 2)))
    shares = torch.view_as_real(env.state.position).abs() / (env.size[:, None] / 2 - env.robot.radius)
    own = (env.size == 3).all(1)
    assert 0.4 < own.float().mean() < 0.6 and env.size.min() >= 2.549 and env.size.max() <= 6.001
    assert shares.max() < 1 and shares[env.size.amin(1) > 5].max() > 0.85


@pytest.mark.parametrize(
    ("name", "changes", "words"),
    [
        ("soccer-1v1", [], "smaller than arena.size"),
        ("pursuit", [], "smaller than arena.size"),
        ("soccer-vision", ["camera.rooms=[plain]"], "rooms"),
    ],
)
def test_arenas_that_cannot_be_played_are_left_out_by_name(name, changes, words, caplog):
    recipe = load_recipe(name, ["training.arenas.scale=[0.3,1]", "training.worlds=8", *changes])
    env = training_worlds(recipe, recipe.training, 0, Compute("planar"))
    assert words in caplog.text and env.size.unique(dim=0).tolist() == [pytest.approx(recipe.arena.size)]


def test_a_task_that_knows_one_arena_is_refused_others():
    recipe = load_recipe("tracking", ["training.arenas.scale=[1,2]"])
    with pytest.raises(RondoError, match=r"training\.arenas: tracking"):
        check_plan(recipe, recipe.training)
