"""Kinds of robot that a lab brings: a spec says what it is told, and its own class says what its actuators do."""

import shutil
from pathlib import Path

import numpy as np
import pytest
import torch

from rondo_core.errors import RondoError
from rondo_core.robot.unicycle import CarLike
from rondo_launch import evaluate
from rondo_launch.recipes.recipe import load_recipe
from rondo_sim.backends import Compute
from rondo_sim.env.environment import Environment
from rondo_sim.robots.models.drivable import CHASSIS
from rondo_sim.run.live import LiveWorld
from rondo_sim.run.live_robots import LIVE_ROBOTS
from rondo_sim.world.builder import EMBODIMENTS

ALONE = "arena: {size: [50, 50], obstacles: 0}\nteams: [1, 1]\nrandomisation: {push_speed: 0}\n"
PUCK = """<mujoco><worldbody><body pos="0 0 0.05"><freejoint/>
<geom type="cylinder" size="0.1 0.05" mass="1" condim="1" priority="1"/><site name="middle"/></body></worldbody>
<actuator><motor name="x" site="middle" gear="1 0 0 0 0 0" ctrlrange="-3 3"/>
<motor name="y" site="middle" gear="0 1 0 0 0 0" ctrlrange="-3 3"/></actuator></mujoco>"""
THRUSTERS = """
from rondo_launch import Vehicle

class Puck(Vehicle):
    def controls(self, twists):
        force = 4 * (twists - self.twists())
        return {"x": force[..., 0], "y": force[..., 1]}
"""


@pytest.fixture(autouse=True)
def lab(tmp_path, monkeypatch):
    shutil.copytree(Path(__file__).parents[2] / "examples" / "car", tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)


def scenario(robot="{name: car.yaml, embodiment: 'car.py:Car'}"):
    Path("lab.yaml").write_text(f"format_version: 2\nrobot: {robot}\n{ALONE}")
    return load_recipe("lab.yaml")


def held(recipe, twist, steps=25):
    """Blue's places `[step, world, 2]`, and its mean odometry, over the later steps."""
    env, places, odometry = Environment(recipe, 8, 0, Compute()), [], []
    for _ in range(steps):
        env.step(torch.tensor(twist).expand(8, 1, 2), torch.zeros(8, 1, 2))
        places.append(env.scene().blue[:, 0])
        odometry.append(env.readings(0)["odometry"])
    return torch.stack(places[10:]).numpy(), torch.stack(odometry[10:]).mean((0, 1, 2)).numpy()


def radius_through(first, second, third):
    a, b, c = (np.linalg.norm(each, axis=-1) for each in (second - first, third - second, first - third))
    return a * b * c / (2 * abs(np.linalg.det(np.stack([second - first, third - first], -1))))


@pytest.mark.parametrize("robot", ["{name: car.yaml, embodiment: 'car.py:Car'}", "{name: car.yaml, planar: true}"])
@pytest.mark.parametrize(("turn_rate", "radius"), [(0.6, 0.5), (1.75, 0.2)])
def test_a_car_drives_the_arc_that_it_is_told_but_none_tighter_than_it_can(robot, turn_rate, radius):
    places, odometry = held(scenario(robot), [0.3, turn_rate])
    assert radius_through(*places[::7]) == pytest.approx(radius, rel=0.15)
    assert odometry == pytest.approx([0.3, 0.3 / radius], rel=0.1)


def test_a_car_cannot_turn_on_the_spot():
    places, odometry = held(scenario(), [0.0, 1.5])
    assert np.ptp(places, axis=0).max() < 0.005 and abs(odometry).max() < 0.02


def test_a_car_steers_only_what_it_can_follow_and_knows_its_course_again():
    drive = CarLike(max_speed=1.0, max_turn_rate=3.0, turn_radius=0.4)
    twist = drive.steer(np.random.default_rng(0).normal(0, 1, (500, 2)))
    assert (abs(twist[:, 1]) * 0.4 <= abs(twist[:, 0]) + 1e-9).all() and (abs(twist[:, 0]) <= 1 + 1e-9).all()
    np.testing.assert_allclose(drive.steer(drive.course(twist)), twist, atol=1e-6)
    assert np.sign(drive.steer(np.array([[1, 1.0], [-1, 1]]))).tolist() == [[1, 1], [-1, -1]]


def test_a_robot_on_thrusters_plays_pursuit():
    Path("puck.xml").write_text(PUCK)
    Path("puck.py").write_text(THRUSTERS)
    Path("puck.yaml").write_text("name: puck\nmodel: puck.xml\nradius: 0.1\ndrive: {kind: holonomic, max_speed: 0.3}")
    robot = {"name": "puck.yaml", "embodiment": "puck.py:Puck"}
    _, odometry = held(scenario(robot), [0.1, -0.2])
    assert odometry == pytest.approx([0.1, -0.2], abs=0.02)
    scores = evaluate("pursuit", policy="scripted", opponent="random", episodes=8, settings={"robot": robot})
    assert scores["win_rate"] > 0.8


def test_the_live_world_publishes_a_cars_odometry():
    world = LiveWorld(scenario(), 0, {}, {}, [])
    world.commands[0] = -0.2, 0.5
    odometry = [world.step(True, []).readings["odometry"][0] for _ in range(150)]
    assert np.mean(odometry[100:], 0) == pytest.approx([-0.2, 0.5], rel=0.15)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"motor":', '"moter":', "has no actuator 'moter'; did you mean 'motor'"),
        ('joint("rear_left")', 'joint("rear")', "has no joint 'rear'"),
        (" + 1e-6", "", r"car.py, line \d+: controls gave 'steer_left' values that are not finite"),
        ("speed / WHEEL_RADIUS", "twists", r"controls gave 'motor' the shape \(8, 2, 2\)"),
        ("def controls", "def control", "Car needs a method controls"),
        ("twists.unbind(-1)", "twists.unbind(9)", r"car.py, line \d+: IndexError"),
        ("(Vehicle):", "(Vehicle):\n    def __init__(self): pass", "TypeError"),
        ("(Vehicle)", "", "should be a class that derives from rondo_launch.Vehicle"),
    ],
)
def test_a_slip_in_the_class_is_named(old, new, message):
    Path("car.py").write_text(Path("car.py").read_text().replace(old, new))
    with pytest.raises(RondoError, match=message):
        held(scenario(), [0.1, 0.0])


def test_a_car_needs_its_class_and_cannot_share_a_model_with_other_robots():
    with pytest.raises(RondoError, match="leaves its actuators to a Vehicle of yours"):
        scenario("{name: car.yaml}")
    with pytest.raises(RondoError, match="cannot play with car"):
        scenario("{name: car.yaml, embodiment: 'car.py:Car'}\nbodies: {red: [turtlebot3]}")


def test_no_kind_is_missing_from_a_table():
    assert EMBODIMENTS.keys() == LIVE_ROBOTS.keys() == {*CHASSIS, "planar"}
