"""The simulated lidar, against MuJoCo's own rays and against what real ones publish."""

import mujoco
import numpy as np
import pytest
import torch

from rondo_assets import ROBOTS
from rondo_core.errors import RondoError
from rondo_core.lidar import LIDAR_MODELS, by_sector
from rondo_launch.recipes.recipe import load_recipe
from rondo_sim.backends import Compute
from rondo_sim.env.environment import Environment
from rondo_sim.sensors.camera.shapes import CUBE, CYLINDER, SPHERE
from rondo_sim.sensors.lidar.lidars import SimulatedLidars
from rondo_sim.sensors.lidar.outlines import _cut
from rondo_sim.world.arenas import ArenaRange
from tests.policies.kinds import small_run

PERFECT = "{rate: 5, beams: 360, range_min: 0, range_max: 20, noise: 0, relative_noise: 0, scale_error: 0, dropout: 0}"
CALM = "randomisation.push_speed=0", "sensors.dropout=0", "sensors.delay=[0,0]", "sensors.wheel_noise=0"
TALL = "arena.objects=[{name: box, size: [0.5, 0.2, 0.4]}, {name: globe, shape: ball, radius: 0.15}]"
SCENES = {
    "obstacles": ["pursuit"],
    "goals": ["soccer-2v2"],
    "no walls": ["soccer-1v1", "game.walls=false"],
    "objects": ["examples/coverage.yaml", TALL, "arena.size=[4.2,4.2]"],
    "two heights": ["pursuit", "bodies.blue=[turtlebot3-waffle, turtlebot3]", "game.capture_radius=0.4"],
}


def environment(name, *settings, model=PERFECT, worlds=1, backend="mujoco", **more):
    recipe = load_recipe(name, [f"sensors.lidar.model={model}", *CALM, *settings])
    return Environment(recipe, worlds, 3, Compute(backend), **more)


def drive(env, twist, steps):
    commands = torch.tensor(twist, dtype=torch.float32).expand_as(env.commands)
    for _ in range(steps):
        env.step(*(commands[:, team] for team in env.teams))


def by_mujoco(env, robot, angles):
    """The ranges from a robot's lidar in the first world, to the walls and to all that is drawn."""
    simulation, lidar = env.simulation, env.scenario.lidars[robot]
    model = simulation.scene.spec.compile()
    model.geom_size[:] *= simulation.geom_scales[0, :, None].numpy()
    planes = model.geom_type == mujoco.mjtGeom.mjGEOM_PLANE
    model.geom_group[planes], model.geom_size[planes] = 0, 0
    model.geom_group[simulation.scene.body_robot[model.geom_bodyid] == robot] = 5
    data = mujoco.MjData(model)
    data.qpos, data.mocap_pos = simulation.backend.qpos[0].numpy(), simulation.backend.mocap_pos[0].numpy()
    mujoco.mj_forward(model, data)
    heading = complex(env.state.heading[0, robot])
    origin = complex(env.state.position[0, robot]) + heading * complex(*lidar.position[:2])
    groups, start = np.array([1, 1, 1, 0, 0, 0], np.uint8), [origin.real, origin.imag, lidar.position[2]]
    rays = [[each.real, each.imag, 0] for each in heading * np.exp(1j * angles)]
    return np.array([mujoco.mj_ray(model, data, start, ray, groups, 1, -1, None) for ray in rays]).clip(min=0)


def revolutions(env, robot, steps):
    lidars, found = SimulatedLidars(env), {}
    for step in range(steps):
        lidars.update(torch.tensor([[step == 0]]))
        revolution = lidars.revolution(robot)
        found.setdefault(revolution.number, (step * env.period - revolution.age, revolution))
    return [*found.values()]


def angles_of(revolution):
    return revolution.first_angle - np.arange(len(revolution.ranges)) * 2 * np.pi / len(revolution.ranges)


@pytest.mark.parametrize("scene", SCENES)
def test_ranges_are_those_of_mujocos_rays(scene):
    env = environment(*SCENES[scene])
    for robot in range(sum(env.scenario.teams)):
        for _, revolution in revolutions(env, robot, 4):
            expected = by_mujoco(env, robot, angles_of(revolution))
            assert expected.any() and (abs(revolution.ranges - expected) > 1e-3).sum() <= 1, "only a ray that grazes"


@pytest.mark.parametrize("kind", [CUBE, CYLINDER, SPHERE])
def test_a_tilted_shape_is_cut_along_its_surface(kind):
    axes = np.linalg.qr(np.random.default_rng(kind).normal(size=(3, 3)))[0] * [0.2, 0.2, 0.5]
    corners = np.array([(*place[:2], 0.1) for _, place in _cut(kind, np.zeros(3), axes, 0.1)])
    x, y, z = abs(np.linalg.solve(axes, corners.T))
    gauge = {CUBE: np.max([x, y, z], 0), CYLINDER: np.maximum(np.hypot(x, y), z), SPHERE: np.hypot(np.hypot(x, y), z)}
    assert len(corners) >= 3 and gauge[kind] == pytest.approx(0.985, abs=0.016)


@pytest.mark.parametrize("backend", ["mujoco", "planar", pytest.param("warp", marks=pytest.mark.slow)])
@pytest.mark.parametrize("twist", [(0.15, 0), (0, 2.4), (0.1, -1.2)])
def test_the_returns_of_a_moving_robot_are_read_where_they_lie_now(backend, twist):
    """Left where they were taken, those of a turning robot would be up to half a metre off."""
    env = environment("pursuit", "arena.obstacles=0", "teams=[1,1]", worlds=3, backend=backend)
    drive(env, twist, 6)
    scan = env.readings(0)["scan"][:, 0]
    places = env.state.position[:, :1] + env.state.heading[:, :1] * torch.complex(scan[..., 0], scan[..., 1])
    off_the_walls = (torch.maximum(places.real.abs(), places.imag.abs()) - 1.5).abs()
    on_the_evader = (places - env.state.position[:, 1:]).abs() < 0.2
    assert scan[..., 2].mean() > 0.9 and off_the_walls[(scan[..., 2] > 0) & ~on_the_evader].max() < 0.04


def test_training_sorts_returns_into_sectors_as_a_robot_does():
    env = environment("pursuit", "sensors.lidar.sectors=20")
    for robot in range(3):
        angles = -np.arange(1, 361) * np.pi / 180
        returns = by_mujoco(env, robot, angles) * np.exp(1j * angles) - 0.032
        assert env.readings(0)["scan"][0, robot].numpy() == pytest.approx(by_sector(returns, 20), abs=1e-3)


def test_each_world_has_the_walls_of_its_own_arena():
    env = environment("pursuit", "arena.obstacles=0", worlds=4, arenas=ArenaRange(scale=(1, 2), share=1))
    scan = env.readings(0)["scan"][:, 0]
    places = env.state.position[:, :1] + env.state.heading[:, :1] * torch.complex(scan[..., 0], scan[..., 1])
    assert env.size.std() > 0.1 and torch.allclose(2 * torch.view_as_real(places).abs().amax(1), env.size, atol=1e-3)


def test_a_robot_that_is_lifted_out_is_not_seen():
    env = environment("pursuit", "arena.obstacles=0", "teams=[1,1]")
    angles = angles_of(revolutions(env, 0, 1)[0][1])
    before = by_mujoco(env, 0, angles)
    env.simulation.embodiment.lift(torch.tensor([[False, True]]))
    after = by_mujoco(env, 0, angles)
    assert (after > before).any() and revolutions(env, 0, 1)[0][1].ranges == pytest.approx(after, abs=1e-3)


@pytest.mark.parametrize(
    ("model", "rate", "counts", "lost", "noise"),
    [("lds-01", 5, (360, 360), 0.02, 0.009), ("lds-02", 10, (220, 241), 0.1, 0.012)],
)
def test_the_shipped_models_err_as_recorded_ones_do(model, rate, counts, lost, noise):
    env = environment("pursuit", "arena.obstacles=0", "arena.size=[5,5]", model=model)
    ends, scans = zip(*revolutions(env, 0, 60), strict=True)
    assert 1 / np.diff(ends).mean() == pytest.approx(rate, rel=0.03)
    sizes = [len(each.ranges) for each in scans]
    assert (min(sizes), max(sizes)) == pytest.approx(counts, abs=2)
    ranges = np.concatenate([each.ranges for each in scans[:12]])
    exact = np.concatenate([by_mujoco(env, 0, angles_of(each)) for each in scans[:12]])
    limits = LIDAR_MODELS[model]
    assert not ranges[exact > 1.1 * limits.range_max].any() and ranges[ranges > 0].min() >= limits.range_min
    middling = abs(exact - 2) < 0.7
    assert (ranges[middling] == 0).mean() == pytest.approx(lost, rel=0.4)
    ratios = ranges[middling & (ranges > 0)] / exact[middling & (ranges > 0)]
    assert abs(ratios.mean() - 1) <= limits.scale_error and 2 * ratios.std() == pytest.approx(noise, rel=0.2)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        (["robot.name=op3", "sensors.lidar={}"], "the spec of op3 has no `lidar`"),
        (["sensors.lidar.model=lds02"], "did you mean 'lds-02'"),
        (["sensors.lidar.model={rate: 5, beams: 90, range_min: 4, range_max: 3}"], "range_min should be less"),
    ],
)
def test_a_lidar_that_cannot_be_is_refused(settings, message):
    with pytest.raises(RondoError, match=message):
        load_recipe("soccer-1v1", settings)


def test_a_warm_start_without_a_scan_is_refused_for_that():
    with pytest.raises(RondoError, match="differ in the sensor 'scan'"):
        small_run("lidar", "training.warm_start=pursuit")


def test_a_position_in_millimetres_is_refused(tmp_path):
    spec = (ROBOTS / "turtlebot3.yaml").read_text().replace("[-0.032, 0, 0.182]", "[-32, 0, 0.182]")
    (tmp_path / "mine.yaml").write_text(spec)
    with pytest.raises(RondoError, match="is 32 m from the centre"):
        load_recipe("pursuit", [f"robot.name={tmp_path / 'mine.yaml'}"])
