"""Navigation's floor plans, goals, routes, odometry and figures, and its baseline."""

import math

import numpy as np
import pytest
import torch
from scipy.optimize import minimize

from rondo_core.errors import RondoError
from rondo_launch.recipes.recipe import load_recipe
from rondo_sim.backends import Compute
from rondo_sim.env.environment import Environment
from rondo_sim.players.lineup import field
from rondo_sim.run.evaluation import evaluate
from rondo_sim.sensors.lidar.lidars import SimulatedLidars
from rondo_sim.tasks.navigation.orca import HORIZON, MARGIN
from rondo_sim.world.state import Layout
from tests.sim.test_lidar import CALM, PERFECT, angles_of, by_mujoco, drive

LAYOUTS = "open", "clutter", "doorway", "corridor", "rooms", "circle"
RADIUS = 0.105
WALLED = "density=null", "arena.size=[6,6]", "arena.walls=[[0,-1,0.2,4]]"
EXACT = "sensors.odometry={distance: 0, turn: 0, drift: 0, random_walk: 0}"


def environment(*settings, worlds=1, backend="planar", **more):
    return Environment(load_recipe("navigation", [*CALM, *settings]), worlds, 4, Compute(backend), **more)


def staged(starts, goals, *settings, headings=None, **more):
    """Every episode begins there."""
    env = environment(f"teams=[{len(starts)},0]", *settings, **more)
    places = torch.tensor([starts], dtype=torch.complex64).expand(env.worlds, -1)
    facing = torch.ones_like(places) if headings is None else torch.tensor([headings], dtype=torch.complex64)
    env.starts = lambda worlds: Layout(places, facing, places[:, :0], 0 * places)
    env.first_goals = torch.tensor([goals], dtype=torch.complex64).expand(env.worlds, -1)
    env._ended[:] = True
    drive(env, (0, 0), 1)
    return env


def clearance(env, world, places):
    arena, x, y = env.simulation.floor_plans.arena(world), places.real, places.imag
    beyond = [np.hypot((abs(x - a) - c / 2).clip(0), (abs(y - b) - d / 2).clip(0)) for a, b, c, d in arena.walls]
    return np.min([arena.size[0] / 2 - abs(x), arena.size[1] / 2 - abs(y), *beyond], 0)


@pytest.mark.parametrize("robots", [1, 7, 40])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_starts_and_goals_are_clear_and_apart(layout, robots):
    env = environment(f"game.layouts=[{layout}]", f"teams=[{robots},0]", worlds=3, rewarded=False)
    for world, (starts, goals) in enumerate(zip(env.state.position.numpy(), env.task.goals.numpy(), strict=True)):
        for places in (starts, goals):
            assert clearance(env, world, places).min() > 1.9 * RADIUS
            assert (abs(places[:, None] - places) + np.eye(robots)).min() > 3.4 * RADIUS
        assert abs(starts - goals).min() > 0.4
        if layout in ("doorway", "corridor"):
            assert (starts.real * goals.real < 0).all() and abs(np.sign(starts.real).sum()) <= 1
        if layout == "circle":
            assert goals == pytest.approx(-starts) and np.ptp(abs(starts)) < 1e-4


def test_a_door_is_as_wide_as_the_recipe_says():
    env = environment("game.layouts=[doorway]", "teams=[8,0]", "game.openings=[0.7,0.8]", worlds=12, rewarded=False)
    across = 1j * np.linspace(-0.5, 0.5, 4001) * env.scenario.arena.size[1]
    free = [(clearance(env, world, across) > 0).mean() * env.scenario.arena.size[1] for world in range(12)]
    assert min(free) > 0.695 and max(free) < 0.805 and np.ptp(free) > 0.03


@pytest.mark.parametrize("backend", ["planar", "mujoco", pytest.param("warp", marks=pytest.mark.slow)])
def test_each_worlds_own_walls_stop_its_robots(backend):
    env = environment("game.layouts=[rooms,clutter,corridor]", "teams=[6,0]", worlds=3, backend=backend)
    least = np.inf
    for _ in range(25):
        drive(env, (0.2, 0), 6)
        gaps = np.array([clearance(env, world, places) for world, places in enumerate(env.state.position.numpy())])
        least = np.minimum(least, gaps)
    stalled = (env.state.velocity.abs() < 0.1).numpy()
    apart = (env.state.position[:, :, None] - env.state.position[:, None]).abs() + torch.eye(6)
    assert least.min() > RADIUS - 0.01 and stalled.any()
    assert ((gaps < RADIUS + 0.02) | (apart.amin(-1).numpy() < 2 * RADIUS + 0.02))[stalled].all()


def test_a_lidar_sees_the_walls_where_mujoco_does():
    env = environment("game.layouts=[clutter]", f"sensors.lidar.model={PERFECT}", backend="mujoco")
    (lidars := SimulatedLidars(env)).update(torch.tensor([[True]]))
    for robot in range(4):
        revolution = lidars.revolution(robot)
        assert np.quantile(abs(revolution.ranges - by_mujoco(env, robot, angles_of(revolution))), 0.99) < 2e-3


def test_a_route_goes_round_a_wall_by_its_tangents():
    env = staged([-2 - 2j, 1 + 2j], [2 - 2j, 2.5 + 0j], *WALLED)
    left, way = env.task.routes.follow(env.state.position, env.task.goals)
    corner = -0.1 + 1j + 1.3 * RADIUS * np.exp(2.2j)
    assert left[0].tolist() == pytest.approx([2 * abs(corner + 2 + 2j) - 2 * corner.real, 2.5], rel=0.06)
    assert abs(np.angle(way[0].numpy() / [corner + 2 + 2j, 1.5 - 2j])).max() < 0.3


def test_a_robot_reads_only_its_own_senses_and_its_goal():
    env = staged([1 + 1j], [1 + 2.5j], *WALLED, EXACT, headings=[1j])
    assert set(env.readings(0)) == {"odometry", "last_command", "scan", "goal", "shirt"}
    assert env.readings(0)["goal"][0, 0].tolist() == pytest.approx([1.5, 0, 0, 0, 1], abs=1e-3)
    drive(env, (0.1, 0.5), 60)
    assert env.readings(0)["goal"] == pytest.approx(env.truth(0)["goal"], abs=5e-3)


@pytest.mark.parametrize(
    ("error", "twist", "most"),
    [("distance: 0.1", (0.2, 0), 0.1 * 2), ("drift: 0.02", (0.2, 0), 0.02 * 10 * 2 / 2), ("turn: 0.1", (0, 0.5), 0)],
)
def test_odometry_drifts_by_up_to_its_settings(error, twist, most):
    env = staged([0.5 + 2j], [2 - 2j], *WALLED, EXACT, f"sensors.odometry={{{error}}}", worlds=64)
    drive(env, twist, 100)
    poses = env.odometry.poses
    assert (poses.position - env.state.position).abs().max() == pytest.approx(most, rel=0.15, abs=0.005)
    if not most:
        assert (poses.heading / env.state.heading).angle().abs().max() == pytest.approx(0.1 * 5, rel=0.15)


def test_the_figures_of_one_that_arrives_and_one_that_runs_into_a_wall():
    env = staged([0.6 + 2j, -1 + 0j], [2 + 2j, 2 + 0j], *WALLED, "game.seconds=10")
    while not (outcome := env.step(torch.tensor([[[0.2, 0.0]] * 2]), torch.zeros(1, 0, 2))).ended:
        pass
    figures = {name: float(values) for name, (values, _) in env.task.figures(outcome.ended).items()}
    expected = {"arrived_fraction": 0.5, "touched_fraction": 0.5, "flow_time": (5 + 10) / 2, "makespan": 10}
    assert figures == pytest.approx(expected, rel=0.02) and outcome.result == -1


def test_progress_pays_for_each_metre_and_a_trip_ends_with_the_way_back():
    env = staged([0.6 + 2j], [2 + 2j], *WALLED, "game.trips=1000")
    paid = sum(env.step(torch.tensor([[[0.2, 0.0]]]), torch.zeros(1, 0, 2)).terms[:, 0, 0] for _ in range(53))
    terms = dict(zip(env.term_names, paid.tolist(), strict=True))
    assert terms["progress"] == pytest.approx(1, abs=0.1) and terms["arrival"] == env.scenario.rewards.arrival
    assert complex(env.task.goals) == pytest.approx(0.6 + 2j)


def test_orca_takes_half_of_the_least_change_that_avoids_a_collision(monkeypatch):
    monkeypatch.setattr("rondo_sim.tasks.navigation.orca.JITTER", 0.0)
    monkeypatch.setattr("rondo_sim.tasks.navigation.orca.VEER", 0.0)
    quiet = "sensors.position_noise=0", "sensors.heading_noise=0"
    env = staged([-1 + 2j, 1 + 2.1j], [2.5 + 2j, -2.5 + 2.1j], *WALLED, *quiet, headings=[1, -1])
    drive(env, (0.21, 0), 33)
    orca = env.task.scripted(0, env.robot)
    orca.act()
    offset, relative = (complex(each[0, 1] - each[0, 0]) for each in (env.state.position, -env.state.velocity))
    times = np.linspace(0, HORIZON, 2000)

    def room(change):
        return abs(offset - (relative + complex(*change)) * times).min() - 2 * (RADIUS + MARGIN)

    change = complex(*minimize(np.linalg.norm, [0, -0.1], constraints={"type": "ineq", "fun": room}, tol=1e-9).x)
    *normal, bound = orca._planes[0, 0].tolist()
    assert room((0, 0)) < 0 and complex(*normal) == pytest.approx(-change / abs(change), abs=0.05)
    assert bound == pytest.approx(((complex(env.state.velocity[0, 0]) + change / 2) / complex(*normal)).real, abs=0.005)


def test_the_baseline_finds_its_way_round_walls_and_through_a_circle():
    env = staged([-2 - 2j], [2 - 2j], *WALLED, rewarded=False)
    player = field("scripted", env, 0)
    while not (outcome := env.step(player.act(), torch.zeros(1, 0, 2))).ended:
        pass
    assert outcome.result == 1 and float(env.steps) / 10 < 1.3 * 7.5 / 0.21
    recipe = load_recipe("navigation", ["teams=[6,0]", "game.layouts=[circle]", "game.seconds=60"])
    figures = evaluate(recipe, "scripted", "none", 4, 0, Compute("planar")).figures
    assert figures["arrived_fraction"] == 1 and figures["touched_fraction"] == 0


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        (["teams=[4,1]"], r"write \[5, 0\]"),
        (["robot.name=turtlebot3-waffle", "game.openings=[0.6,0.9]"], "game.openings: this robot needs"),
        (["robot.name=crazyflie"], "has no `lidar`"),
        (["camera={}"], "navigation is by lidar"),
        (["density.obstacles=0.5", "arena.obstacle_radius=0.6"], "at most 0.44 m"),
        (["density.area=0.2"], "has room for .* raise density.area"),
        (["density=null", "arena.size=[3,3]", "arena.walls=[[0,0,3,3]]"], "has room for 0"),
        (["density=null", "arena.size=[9000,9000]"], "too large"),
    ],
)
def test_what_cannot_be_played_is_refused(settings, cause):
    with pytest.raises(RondoError, match=cause):
        environment(*settings)


def test_a_large_circle_takes_further_rings():
    env = environment("game.layouts=[circle]", "teams=[60,0]", "density.area=0.8", rewarded=False)
    radii = np.unique(env.state.position.abs().numpy().round(2))
    assert len(radii) == 2 and math.isclose(np.ptp(radii), 5.7 * RADIUS, abs_tol=0.02)


def test_a_team_that_has_all_failed_does_not_win():
    recipe = load_recipe("navigation", ["teams=[2,0]", "failures=1", "game.seconds=1"])
    assert evaluate(recipe, "scripted", "none", 2, 0, Compute("planar")).win_rate == 0
