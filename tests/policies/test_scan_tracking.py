"""Pursuit with no motion capture: what a robot makes of its scans and messages, against the true state."""

import numpy as np
import pytest
import torch

import rondo_launch as rondo
from rondo_core.errors import RondoError
from rondo_core.rules import BLUE, RED
from rondo_launch.matches.sides import side
from rondo_launch.recipes.recipe import load_recipe
from rondo_policies.adapters.scan_tracking import SIZES, State
from rondo_policies.policy.trained import Trained
from rondo_sim.backends import Compute
from rondo_sim.env.environment import Environment, by_robot
from rondo_sim.players.lineup import field
from rondo_sim.sensors.radio import Radio
from rondo_sim.world.state import Layout

OBSTACLES = [0, 0.8 + 0.9j, 0.9 - 0.9j]


def drive_on(readings):
    return np.array([[0.2, 0.0]])


def beliefs(recipe, steps, worlds=1, places=None, players=("none", "none")):
    """Each step's state of the adapter, and the true readings."""
    adapter = Trained.untrained(recipe, recipe.training, BLUE).policy.adapter
    env = Environment(recipe, worlds, 0, Compute("planar"))
    if places:
        position, obstacles = (torch.tensor([each], dtype=torch.complex64) for each in (places, OBSTACLES))
        env.starts = lambda _: Layout(position, torch.exp(1j * torch.arange(4.0))[None], obstacles, 0 * position)
        env._ended, env._layout_steps = env.fresh, 0
    radio, teams = (
        Radio(env, BLUE, adapter.report_size),
        [field(side(players[team]), env, team) for team in (BLUE, RED)],
    )
    state = torch.zeros(worlds * recipe.teams[BLUE], adapter.state_size)
    for _ in range(steps):
        env.step(*(team.act() for team in teams))
        readings = by_robot(env.readings(BLUE, radio.listen()))
        state = adapter.follow(state * ~env.newcomers[:, env.teams[BLUE]].reshape(-1, 1), readings)
        radio.send(adapter.report(readings, state))
        yield State(*state.split(SIZES, 1)), by_robot(env.truth(BLUE))


def test_pursuers_read_only_their_own_senses_and_messages():
    recipe = load_recipe("pursuit-lidar")
    inputs = {each["name"] for each in rondo.load_policy("pursuit-lidar").metadata["inputs"]}
    assert inputs - {"memory"} == {"odometry", "last_command", "scan", "messages"}
    env = Environment(recipe, 1, 0, Compute("planar"))
    assert env.readings(BLUE).keys() == {"odometry", "last_command", "scan", "shirt"}
    assert "opponents" in env.readings(RED)


@pytest.mark.parametrize("model", ["lds-01", "lds-02"])
def test_the_scan_gives_the_walls_the_obstacles_and_the_robots_while_all_drive(model):
    recipe = load_recipe("pursuit-lidar", [f"sensors.lidar.model={model}"])
    errors = {name: [] for name in ("walls", "obstacles", "teammates", "opponents")}
    for own, true in list(beliefs(recipe, 40, worlds=12, players=("scripted", "scripted")))[8:]:
        errors["walls"].append(own.walls.view(-1, 4, 3)[..., 2].amin(1) - true["walls"][..., 2].amin(1))
        for name, believed in (("obstacles", own.obstacles), ("teammates", own.teammates), ("opponents", own.evader)):
            error = (believed[:, None, :2] - true[name][..., :2]).norm(dim=-1).amin(1)
            errors[name].append(error[own.seen[:, 0] > 0] if name == "opponents" else error)
    worst = {name: float(torch.cat(each).abs().quantile(0.9)) for name, each in errors.items()}
    assert (
        worst["walls"] < 0.08 and worst["obstacles"] < 0.08 and worst["teammates"] < 0.12 and worst["opponents"] < 0.2
    )
    assert len(torch.cat(errors["opponents"])) > 0.4 * len(torch.cat(errors["walls"]))


@pytest.mark.parametrize("loss", [0.2, 1])
def test_a_robot_learns_of_an_evader_behind_an_obstacle_only_from_its_teammates(loss):
    recipe = load_recipe("pursuit-lidar", [f"sensors.message_loss={loss}", "randomisation.push_speed=0"])
    *_, (own, true) = beliefs(recipe, 25, places=[-0.8, 0.2 + 0.8j, 0.2 - 0.8j, 0.8])
    errors = (own.evader - true["opponents"][:, 0, :2]).norm(dim=-1)
    if loss < 1:
        assert own.seen[:, 0].tolist() == [0, 1, 1] and errors.max() < 0.12
    else:  # It takes a silent teammate for the evader.
        assert errors[0] > 0.5


def test_the_tracker_finds_the_evaders_velocity():
    recipe = load_recipe("pursuit-lidar", ["randomisation.push_speed=0"])
    steps = list(beliefs(recipe, 40, places=[-1 - 1j, -1 + 1j, 0.3 - 1.2j, 0.3 + 0.4j], players=("none", drive_on)))[
        20:
    ]
    believed = torch.stack([own.velocity for own, _ in steps]).mean(0)
    real = torch.stack([true["opponents"][:, 0, 2:4] for _, true in steps]).mean(0)
    assert real.norm(dim=-1).min() > 0.15 and (believed - real).norm(dim=-1).max() < 0.06


@pytest.mark.parametrize(
    ("settings", "policy", "message"),
    [
        ({}, "pursuit", "reads motion capture, which this game lacks"),
        ({"sensors.lidar.sectors": 64}, "untrained", "180 or more"),
        ({"teams": [3, 2]}, "untrained", "set game.remove_captured"),
        ({"arena.obstacle_radius": 0.05}, "untrained", "tells obstacles from robots by their width"),
        (
            {"bodies.red": ["turtlebot3-waffle"], "game.capture_radius": 0.5},
            "untrained",
            "passes over a turtlebot3-waffle",
        ),
    ],
)
def test_what_a_lidar_cannot_do_is_refused(settings, policy, message):
    with pytest.raises(RondoError, match=message):
        rondo.evaluate("pursuit-lidar", policy=policy, episodes=1, settings=settings)
