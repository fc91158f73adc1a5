"""Real Isaac Lab against plain MuJoCo, from the same starts, bodies and commands."""

import torch

from rondo_launch.recipes.recipe import load_recipe
from rondo_sim.backends import Compute
from rondo_sim.env.environment import Environment
from rondo_sim.players.lineup import field

WORLDS = 4


@torch.inference_mode()
def paths(recipe, steps, backends):
    """`[backend, step, world, body, 3]`. The first backend's scripted players command them all."""
    envs = [Environment(recipe, WORLDS, 0, Compute.choose(backend, "cpu")) for backend in backends]
    players, poses = [field("scripted", envs[0], team) for team in (0, 1)], []
    for _ in range(steps):
        commands = [player.act() for player in players]
        for env in envs:
            assert not env.step(*commands).diverged.any()
        poses.append(torch.stack([env.simulation.poses()[..., :3] for env in envs]))
    return torch.stack(poses, 1)


def test_wheels_follow_mujoco_through_a_reset_with_each_worlds_own_bodies():
    short = ["game.seconds=1.5"]
    wide = ["randomisation.mass=[1,5]", "randomisation.motor_strength=[0.2,1]", "randomisation.command_delay=[0,0.3]"]
    ours, theirs = paths(load_recipe("pursuit", short + wide), 25, ["mujoco", "isaac"])
    [usual] = paths(load_recipe("pursuit", short), 25, ["mujoco"])
    assert (ours - usual).abs().max() > 0.05, "the randomisation would not show"
    assert (ours - theirs).abs().max() < 0.01


def test_humanoids_walk_as_they_do_in_mujoco():
    ours, theirs = paths(load_recipe("op3-soccer"), 30, ["mujoco", "isaac"])
    assert (ours[-1] - ours[0]).abs().max() > 0.08
    assert (ours - theirs).abs().max() < 0.03
