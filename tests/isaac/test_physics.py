"""Real Isaac Lab against plain MuJoCo, from the same starts, bodies and commands."""

import subprocess
from pathlib import Path

import pytest
import torch

from rondo_launch.recipes.recipe import load_recipe
from rondo_sim.backends import Compute
from rondo_sim.backends.isaac import interpreter
from rondo_sim.env.environment import Environment
from rondo_sim.players.lineup import field

WORLDS = 4
SHORT = ["game.seconds=1.5"]
WIDE = ["randomisation.mass=[1,5]", "randomisation.motor_strength=[0.2,1]", "randomisation.command_delay=[0,0.3]"]
SCENES = {"pursuit": (SHORT + WIDE, 25), "soccer-1v1": ([], 25), "op3-soccer": ([], 30)}


@torch.inference_mode()
def play(recipe, settings, steps, backend="mujoco"):
    """The scripted players' commands in each step, and the path `[step, world, body, 3]`."""
    env = Environment(load_recipe(recipe, settings), WORLDS, 0, Compute.choose(backend, "cpu"))
    players, commands, path = [field("scripted", env, team) for team in (0, 1)], [], []
    for _ in range(steps):
        commands.append([player.act().clone() for player in players])
        assert not env.step(*commands[-1]).diverged.any()
        path.append(env.simulation.poses()[..., :3])
    return commands, torch.stack(path)


@pytest.fixture(scope="module")
def paths(tmp_path_factory):
    """MuJoCo's and Isaac Lab's, by recipe. One process of Isaac Lab's holds all the scenes, and steps them in turn."""
    jobs, results = (tmp_path_factory.mktemp("isaac") / name for name in ("jobs.pt", "paths.pt"))
    played = {recipe: play(recipe, *SCENES[recipe]) for recipe in SCENES}
    torch.save({recipe: (recipe, SCENES[recipe][0], played[recipe][0]) for recipe in SCENES}, jobs)
    script = Path(__file__).with_name("replay_commands.py")
    done = subprocess.run(interpreter.command([*map(str, (script, jobs, results))]), capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, ""), done.stderr
    return {recipe: (played[recipe][1], theirs) for recipe, theirs in torch.load(results).items()}


def test_wheels_follow_mujoco_through_a_reset_with_each_worlds_own_bodies(paths):
    ours, theirs = paths["pursuit"]
    _, usual = play("pursuit", SHORT, len(ours))
    assert (ours - usual).abs().max() > 0.05, "the randomisation would not show"
    assert (ours - theirs).abs().max() < 0.01


def test_soccer_with_its_elliptic_cones_follows_mujoco(paths):
    ours, theirs = paths["soccer-1v1"]
    assert (ours[-1] - ours[0]).abs().max() > 0.2
    assert (ours - theirs).abs().max() < 0.01


def test_humanoids_walk_as_they_do_in_mujoco(paths):
    ours, theirs = paths["op3-soccer"]
    assert (ours[-1] - ours[0]).abs().max() > 0.08
    assert (ours - theirs).abs().max() < 0.03


def test_a_python_without_isaac_lab_steps_it_in_a_child(paths):
    _, theirs = play("pursuit", SHORT + WIDE, 5, "isaac")
    assert (paths["pursuit"][0][:5] - theirs).abs().max() < 0.01
