"""Navigation's adapter: its axes, its barrier, its memory of headway, and how it parks."""

import numpy as np
import pytest
import torch

from rondo_core.errors import RondoError
from rondo_core.guard import CollisionSettings
from rondo_core.lidar import by_sector
from rondo_launch.recipes.recipe import load_recipe
from rondo_policies.adapters.headway import HEADWAY_SIZE, follow_headway
from rondo_policies.adapters.registry import adapter_of
from rondo_policies.config.checks import as_trained
from rondo_policies.training.worlds import training_worlds
from rondo_ros.control.collision_monitor import CollisionMonitor
from rondo_sim.backends import Compute
from rondo_sim.env.environment import Environment, by_robot

RECIPE = load_recipe("navigation")
ADAPTER = adapter_of(RECIPE, RECIPE.training, 0)
BEAMS = np.exp(1j * np.radians(np.arange(360) + 0.3))


def readings(returns=(), goal=(2, 0, 0, 0, 1)):
    scan = by_sector(np.array(returns, complex), 64)
    values = {"scan": scan, "goal": goal, "odometry": (0, 0), "last_command": (0, 0)}
    return {name: torch.tensor(np.array([each]), dtype=torch.float32) for name, each in values.items()}


def command(sensed, action=(1, 0), state=None):
    _, state = ADAPTER.observe(sensed, torch.zeros(1, ADAPTER.state_size) if state is None else state)
    twist, state = ADAPTER.command(torch.tensor([action], dtype=torch.float32), sensed, state)
    return twist[0].numpy(), state


def wall(distance, normal=1):
    facing = BEAMS[(BEAMS / normal).real > 0.1]
    return facing * distance / (facing / normal).real


def disc(centre, radius):
    own = centre / BEAMS
    hit = (abs(own.imag) < radius) & (own.real > 0)
    return BEAMS[hit] * (own.real[hit] - np.sqrt(radius**2 - own.imag[hit] ** 2))


@pytest.mark.parametrize("angle", [0, 0.3, np.pi / 2, np.pi, -3.1, -1.0])
def test_the_networks_see_the_scan_from_the_goals_direction(angle):
    def ranges(bearings):
        return 1.5 + np.sin(bearings) + 0.3 * np.cos(2 * bearings)

    centres = np.arange(64) * 2 * np.pi / 64
    sensed = readings(ranges(centres - angle) * np.exp(1j * centres), (np.cos(angle), np.sin(angle), 0, 0, 1))
    nearness = ADAPTER._unpacked(command(sensed)[1]).nearness[0].numpy()
    assert nearness == pytest.approx(np.log(3.5 / ranges(centres)) / 2, abs=0.01)


def test_it_stops_further_from_another_robots_lidar_than_from_a_wall():
    assert command(readings(wall(0.2)))[0][0] == pytest.approx(0.2 - 0.155, abs=0.003)
    assert command(readings(disc(0.5, 0.3)))[0][0] == pytest.approx(0.2 - 0.155, abs=0.003)
    assert command(readings(disc(0.26, 0.035)))[0][0] == pytest.approx(0, abs=0.001)
    assert command(readings([*disc(0.26, 0.035), *wall(0.4)]))[0][0] == pytest.approx(0, abs=0.001)
    assert command(readings(disc(0.26, 0.035)), action=(-1, 0))[0][0] == pytest.approx(-0.22)


def test_the_collision_monitor_has_nothing_left_to_hold_back():
    rng, monitor = np.random.default_rng(0), CollisionMonitor(CollisionSettings(), 0.105, holonomic=False)
    for _ in range(100):
        sides = np.exp(1j * rng.uniform(0, 7, 3))
        returns = np.concatenate(
            [wall(rng.uniform(0.16, 0.5), side) for side in sides[:2]] + [disc(0.3 * sides[2], 0.03)]
        )
        twist, _ = command(readings(returns), rng.normal(size=2).tolist())
        assert abs(twist[0]) * (1 - monitor.speed_share(twist, returns, lambda point: False)) < 0.005


def test_a_team_that_drives_blindly_at_its_goals_touches_nothing():
    env = Environment(RECIPE.overridden(["teams=[8,0]"]), 8, 0, Compute("planar"), rewarded=False)
    state, ahead = torch.zeros(64, ADAPTER.state_size), torch.tensor([[1.0, 0]]).expand(64, 2)
    for _ in range(200):
        sensed = by_robot(env.readings(0))
        twists, state = ADAPTER.command(ahead, sensed, ADAPTER.follow(state, sensed))
        outcome = env.step(twists.view(8, 8, 2), torch.zeros(8, 0, 2))
    figures = {name: values.mean() for name, (values, _) in env.task.figures(outcome.ended).items()}
    assert figures["touched_fraction"] == 0 and 0 < figures["arrived_fraction"] < 0.5


def test_it_stands_without_a_goal_and_parks_facing_as_it_is_told():
    assert not command(readings(goal=(0, 0, 0, 0, 0)))[0].any()
    assert not command(readings(goal=(0.05, 0, 0, 0, 1)))[0].any()
    assert command(readings(goal=(0.12, 0, 0, 0, 1)))[0][0] > 0
    twist, parked = command(readings(goal=(0.05, 0, np.cos(0.3), np.sin(0.3), 1)))
    assert twist[0] == 0 and twist[1] > 0
    assert command(readings(goal=(0.12, 0, -1, -0.01, 1)), state=parked)[0].tolist() == [0, -2]
    assert not command(readings(goal=(0.12, 0, 1, 0.02, 1)), state=parked)[0].any()
    assert command(readings(goal=(0.3, 0, 1, 0, 1)), state=parked)[0][0] > 0


def test_a_stall_is_counted_until_the_robot_gains_ground_or_gets_another_goal():
    def follow(headway, distances):
        for distance in distances:
            goal = torch.tensor([[float(distance), 0.0]])
            headway = follow_headway(headway, goal, goal / goal.norm(), torch.zeros(1, 2), 0.1)
        return headway

    stalled = follow(torch.zeros(1, HEADWAY_SIZE), [3] * 50 + [*np.linspace(3, 3.5, 25), *np.linspace(3.5, 3, 25)])
    assert stalled[0, 2:4].tolist() == pytest.approx([3, 10], abs=0.01)
    assert follow(stalled, np.linspace(3, 2, 50))[0, 3] < 0.7
    assert follow(stalled, [-3])[0, 3] == follow(stalled, [5])[0, 3] == pytest.approx(0.1)


def test_training_may_play_by_other_rules_than_evaluation():
    recipe = RECIPE.overridden(["training.worlds=2", "teams=[2,0]"])
    for samples, openings in ((0, (0.9, 1.4)), (recipe.training.samples, (0.6, 0.9))):
        game = training_worlds(recipe, recipe.training.at(samples), 0, Compute("planar")).scenario.game
        assert (game.openings, game.trips, recipe.game.trips) == (openings, 6, 1)
    for keys, cause in (
        ("{trip: 2}", "did you mean 'trips'"),
        ("{openings: [0.2, 1]}", "needs at least"),
        ("{name: soccer}", "name"),
    ):
        with pytest.raises(RondoError, match=f"training.game.*{cause}"):
            training_worlds(recipe, recipe.overridden([f"training.game={keys}"]).training, 0, Compute("planar"))


def test_a_rule_that_the_user_sets_holds_in_training_too(tmp_path):
    (tmp_path / "own.yaml").write_text("base: navigation\ngame: {openings: [1, 2]}")
    for recipe in (load_recipe("navigation", ["game.openings=[1,2]"]), load_recipe(str(tmp_path / "own.yaml"))):
        games = [as_trained(recipe, recipe.training.at(samples)).game for samples in (0, recipe.training.samples)]
        assert [(game.openings, game.trips) for game in games] == [((1, 2), 6)] * 2
