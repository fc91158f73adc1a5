"""What is the `planar` backend's own. Every test that uses `stage` or `kickabout` runs on it too."""

import mujoco
import numpy as np
import pytest
import torch

from rondo_core.errors import RondoError
from rondo_launch import evaluate
from rondo_launch.recipes.recipe import load_recipe
from rondo_sim.backends import Compute
from rondo_sim.backends.planar import backend
from rondo_sim.common import kernels
from rondo_sim.common.footprint import footprint
from rondo_sim.env.environment import Environment
from rondo_sim.players.lineup import field
from rondo_sim.world.state import Layout

PLANAR = Compute("planar")
WORN = {
    "wheel_radius": [0.03, 0.036],
    "wheel_separation": [0.14, 0.18],
    "motor_gain": [0.8, 1.1],
    "command_delay": 0.05,
}
BOX = "examples/push_box.py:PushBox"
STILL = ["randomisation.push_speed=0"]


def side_by_side(recipe, steps, player="random"):
    """The same bodies, starts, pushes and commands on both backends."""
    envs = [Environment(recipe, 48, 0, compute) for compute in (Compute(), PLANAR)]
    players, start = [field(player, envs[0], team) for team in (0, 1)], envs[0].state.position
    for _ in range(steps):
        commands = [each.act() for each in players]
        envs[1].generator.set_state(envs[0].generator.get_state())
        for env in envs:
            env.step(*commands)
    return start, *(env.state for env in envs)


@pytest.mark.parametrize(
    ("recipe", "settings", "millimetres"),
    [
        ("pursuit", {}, 7),
        ("pursuit", {"robot.name": "turtlebot3-waffle", "game.capture_radius": 0.01}, 12),
        ("pursuit", {"dynamics": {"robot": "turtlebot3", "ranges": WORN}}, 7),
        ("pursuit", {"robot.planar": True}, 0.1),
        ("examples/mecanum/pursuit.yaml", {}, 30),
    ],
)
def test_nine_in_ten_robots_end_two_seconds_where_mujoco_has_them(recipe, settings, millimetres):
    start, theirs, ours = side_by_side(load_recipe(recipe, [f"{key}={value}" for key, value in settings.items()]), 20)
    assert (theirs.position - start).abs().median() > 0.05
    assert 1e3 * (ours.position - theirs.position).abs().quantile(0.9) < millimetres
    assert (ours.wheel_speeds - theirs.wheel_speeds).abs().median() < 0.01


def shoved(compute, robots, steps=30):
    """How the box ends, after robots that begin at these places have driven along x."""
    env = Environment(load_recipe(BOX, STILL), 32, 0, compute)
    position = torch.tensor([[*robots, 0j]] * 32)
    env.simulation.reset(env.fresh, Layout(position, torch.ones_like(position), position[:, :0], 0 * position))
    for _ in range(steps):
        env.simulation.step(torch.tensor([0.2, 0]).expand(32, 2, 2))
    state = env.simulation.read()
    return state.position[:, -1].real, state.heading[:, -1].angle()


def test_a_box_gives_way_to_two_robots_and_hardly_to_one_as_in_mujoco():
    for robots, least, most in (([-0.4 + 0.11j, -0.4 - 0.11j], 0.15, 0.55), ([-0.4 + 0j, -1.5 + 1j], 0, 0.05)):
        (ours, _), (theirs, _) = (shoved(compute, robots) for compute in (PLANAR, Compute()))
        assert least - 1e-3 <= ours.median() <= most and float(theirs.mean()) == pytest.approx(
            float(ours.mean()), rel=0.3, abs=0.02
        )


def test_a_box_that_is_pushed_at_its_corner_turns_as_in_mujoco():
    (_, ours), (_, theirs) = (shoved(compute, [-0.4 + 0.22j, -1.5 + 1j]) for compute in (PLANAR, Compute()))
    assert theirs.mean() < -0.02 and float(ours.mean()) == pytest.approx(float(theirs.mean()), abs=0.09)


def test_a_crowd_that_presses_into_a_corner_neither_overlaps_nor_leaks():
    recipe = load_recipe("pursuit", ["teams=[30,1]", "arena={size: [4, 4], obstacles: 2}", "game.capture_radius=0.01"])
    env = Environment(recipe, 4, 0, PLANAR)
    for _ in range(200):
        way = (3 + 3j - env.state.position) / env.state.heading
        twists = torch.stack([0.2 * way.sgn().real, way.angle()], -1)
        assert not env.step(twists[:, :30], twists[:, 30:]).diverged.any()
    places = env.state.position
    gaps = (places[:, :, None] - places[:, None]).abs() + torch.eye(31)
    assert 0.205 < gaps.min() < 0.211 and 1.89 < torch.view_as_real(places).max() < 1.9


def test_a_world_with_no_room_for_its_contacts_diverges_alone(monkeypatch, caplog):
    monkeypatch.setattr(backend, "CONTACTS_EACH", 0)
    monkeypatch.setattr(backend, "SPARE_CONTACTS", 2)
    env = Environment(load_recipe("pursuit", ["arena.obstacles=0", *STILL]), 2, 0, PLANAR)
    position = torch.tensor([[0, 0.21, 0.21j, 0.21 + 0.21j], [0, 1, 1j, 1 + 1j]])
    env.simulation.reset(env.fresh, Layout(position, torch.ones_like(position), position[:, :0], 0 * position))
    assert env.step(torch.zeros(2, 3, 2), torch.zeros(2, 1, 2)).diverged.tolist() == [True, False]
    assert "no room for its contacts" in caplog.text


def test_the_cores_share_the_worlds_out_and_change_nothing(monkeypatch):
    def played(cores):
        monkeypatch.setattr(kernels, "cores", lambda: cores)
        env = Environment(load_recipe("soccer-2v2"), 7, 0, PLANAR)
        players = [field("scripted", env, team) for team in (0, 1)]
        for _ in range(40):
            env.step(*(each.act() for each in players))
        return env.simulation.backend.qpos, env.readings(0)

    monkeypatch.setattr(kernels, "THREAD_NANOSECONDS", 1)
    torch.testing.assert_close(played(3), played(1), atol=0, rtol=0)


def test_a_labs_task_has_its_fittings_and_its_contact_sensors():
    bells = "examples/doorbells.py:"
    scores = [
        evaluate(f"{bells}Doorbells", policy=player, episodes=20, backend="planar")["win_rate"]
        for player in (f"{bells}ringers", "none")
    ]
    assert scores[0] > 0.7 and scores[1] == 0


@pytest.mark.parametrize("recipe", ["op3-walk", "pursuit-crazyflie", "examples/car/pursuit.yaml"])
def test_what_does_not_roll_on_plain_wheels_is_refused(recipe):
    with pytest.raises(RondoError, match=r"the actuator 'blue1/.* use --backend mujoco"):
        Environment(load_recipe(recipe), 2, 0, PLANAR)


@pytest.mark.parametrize(
    ("geom", "half", "radius"),
    [
        ('type="box" size=".3 .1 .2" euler="0 0 33"', [0.1, 0.3], 0),
        ('type="cylinder" size=".2 .05"', [0, 0], 0.2),
        ('type="cylinder" size=".2 .05" euler="90 10 0"', [0.05, 0.2], 0),
    ],
)
def test_a_footprint_is_the_geom_from_above(geom, half, radius):
    model = mujoco.MjModel.from_xml_string(f'<mujoco><worldbody><geom pos="1 2 3" {geom}/></worldbody></mujoco>')
    mujoco.mj_kinematics(model, data := mujoco.MjData(model))
    shape = footprint(model, data, 0)
    np.testing.assert_allclose([*sorted(shape.half), shape.radius, *shape.centre], [*half, radius, 1, 2], atol=1e-9)


def bare(bodies, more=""):
    spec = mujoco.MjSpec.from_string(
        f'<mujoco><option timestep=".01"/><worldbody><geom type="plane" size="9 9 1" friction=".01"/>{bodies}'
        f"</worldbody>{more}</mujoco>"
    )
    return PLANAR.start(spec, spec.compile(), 1, {})


def crate(x, y=0):
    return f'<body pos="{x} {y} .1"><freejoint/><geom type="box" size=".15 .15 .1" friction=".01"/></body>'


@pytest.mark.parametrize("aside", [0, 1e-5, 0.01])
def test_boxes_whose_sides_are_in_line_share_their_momentum(aside):
    world = bare(crate(0) + crate(0.4, aside))
    world.qvel[0, 0] = 1
    for _ in range(5):
        world.step(10)
    assert float(world.qpos[0, 7] - world.qpos[0, 0]) == pytest.approx(0.3, abs=0.01)
    assert world.qvel[0, [0, 6]].tolist() == pytest.approx([0.45, 0.45], abs=0.03)


def test_a_world_that_looks_less_far_ahead_for_want_of_room_still_meets_everything(monkeypatch):
    monkeypatch.setattr(backend, "CONTACTS_EACH", 0)
    monkeypatch.setattr(backend, "SPARE_CONTACTS", 4)
    world = bare(crate(0) + crate(0.6))
    world.qvel[0, 0] = 3
    world.step(30)
    assert float(world.qpos[0, 7] - world.qpos[0, 0]) == pytest.approx(0.3, abs=0.01)


def test_a_nan_does_not_outlive_a_reset():
    walls = '<geom type="plane" size="1 1 1" pos=".16 0 0" zaxis="-1 0 0"/>'
    walls += '<geom type="plane" size="1 1 1" pos="-1 0 0" zaxis="1 0 0" condim="1" priority="1"/>'
    world = bare(walls + crate(0))
    world.qvel[0, 5] = torch.nan
    world.step(5)
    world.reset(torch.tensor([True]))
    world.qpos[0, 0], world.qvel[0, 0] = -0.8, -1
    world.step(20)
    assert float(world.qpos[0, 0]) == pytest.approx(-0.85, abs=0.002)


WHEEL = '<body pos="0 {} -.06"><joint name="{}" axis="0 1 0" armature=".01"/><geom size=".05"/></body>'
CART = (
    '<body pos="0 0 .11"><freejoint/><geom size=".05" pos="-.1 0 -.06" condim="1" priority="1"/>'
    + WHEEL.format(0.1, "left")
    + WHEEL.format(-0.1, "right")
    + '<body><joint name="arm" type="slide" axis="1 0 0" damping="1"/><geom size=".02"/></body></body>'
)
MOTORS = '<actuator><velocity joint="left" kv=".1" ctrlrange="-9 9"/><position name="kicker" joint="arm"/></actuator>'


@pytest.mark.parametrize(
    ("bodies", "more", "message"),
    [
        (CART, '<equality><joint joint1="left" joint2="right"/></equality>', "couples joints"),
        (CART, '<actuator><general name="slow" joint="left" dyntype="filter"/></actuator>', "'slow' has dynamics"),
        (CART + '<geom name="mat" type="box" size="1 1 .001" pos="2 0 0"/>', "", "'mat' is a mat or a ramp"),
        (CART + '<geom name="up" type="box" size="1 1 .01" pos="2 0 0" euler="0 9 0"/>', "", "'up' is a mat or a ramp"),
    ],
)
def test_what_it_would_get_wrong_is_refused(bodies, more, message):
    with pytest.raises(RondoError, match=message):
        bare(bodies, more)


def test_a_nan_moves_no_wheel_and_an_arm_may_only_be_held():
    world = bare(CART, MOTORS)
    world.ctrl[0, 0] = torch.nan
    world.step(10)
    assert not world.qvel.any()
    world.ctrl[0, 1] = 0.1
    with pytest.raises(RondoError, match="'kicker' is told to move"):
        world.step(1)
