"""A dynamics file, in the physics and in recipes."""

import pytest
import torch

from rondo_core.errors import RondoError
from rondo_core.settings import write_yaml
from rondo_launch.recipes.recipe import load_recipe
from rondo_sim.backends import Compute
from rondo_sim.env.environment import Environment
from rondo_sim.env.scenario import Scenario

APART = [-1 - 1j, -1 + 1j]


def burger(**ranges):
    return {"robot": "turtlebot3", "ranges": ranges}


@pytest.mark.parametrize("twist", [(0.15, 0.0), (0.0, 1.5), (0.015, 0.0)])
def test_wheels_follow_the_file_and_the_other_side_does_not(stage, hold, twist):
    env = stage(APART, dynamics=burger(wheel_radius=0.04, wheel_separation=0.2, motor_gain=0.8, dead_band=0.02))
    hold(env, 5, twist, twist)
    before = env.state
    hold(env, 5, twist, twist)
    speed, turn = (env.state.position - before.position).abs() / 0.5, (env.state.heading / before.heading).angle() / 0.5
    rim = max(twist[0] + 0.08 * twist[1] - 0.02, 0) * 0.8 * 0.04 / 0.033
    assert speed[0].tolist() == pytest.approx([rim * bool(twist[0]), twist[0]], abs=0.003)
    assert turn[0].tolist() == pytest.approx([rim / 0.1 * bool(twist[1]), twist[1]], abs=0.02)


def test_delays_are_not_rounded_to_physics_steps(stage, hold):
    late = burger(command_delay=0.135, sensor_delay=0.15)
    env = stage(APART, opponent_speed=1, dynamics=burger(command_delay=0.025), opponent_dynamics=late)
    hold(env, 10, (0.2, 0), (0.2, 0))
    prompt, late = env.state.position[0].real.tolist()
    assert prompt - late == pytest.approx(0.2 * 0.11, abs=0.001)
    assert env.ages[0].tolist() == pytest.approx([0, 0.15])


def test_a_servo_creeps_at_its_gain_over_its_damping_and_is_read_late():
    ranges = {"servo_gain": 10, "servo_damping": 4, "servo_friction": 0, "command_delay": 0, "sensor_delay": 0.05}
    quiet = {"randomisation": {"joint_offset": 0, "push_speed": 0}, "sensors": {"joint_noise": 0}}
    values = {"game": {"name": "walk"}, "robot": {"name": "op3"}, "dynamics": {"robot": "op3", "ranges": ranges}}
    env = Environment(Scenario.model_validate(values | quiet), 1, 0, Compute())
    targets, true = env.state.posture.angles + 0.2 * (torch.arange(20) == 0), []
    for _ in range(16):
        env.step(targets, targets[:, :0])
        true.append(float(env.state.posture.angles[0, 0, 0]))
    assert true[-1] == pytest.approx(0.2 * (1 - 1 / torch.e), rel=0.03)
    assert float(env.readings(0)["joint_angles"][0, 0, 0]) == pytest.approx(true[-3], abs=1e-5)


def test_a_stored_recipe_outlives_the_file_and_another_file_replaces_it_whole(tmp_path, monkeypatch):
    (tmp_path / "lab.yaml").write_bytes(b"\xef\xbb\xbfrobot: turtlebot3\r\nranges:\r\n  dead_band: [1e-2, 2e-2]\r\n")
    (tmp_path / "recipe.yaml").write_text("dynamics: lab.yaml\n")
    recipe = load_recipe(str(tmp_path / "recipe.yaml"), ["dynamics.ranges.motor_gain=0.9"])
    write_yaml(stored := tmp_path / "stored.yaml", recipe)
    (tmp_path / "lab.yaml").write_text("robot: turtlebot3\nranges: {command_delay: 0.1}\n")
    assert load_recipe(str(stored)).dynamics.ranges.given == {"dead_band": (0.01, 0.02), "motor_gain": (0.9, 0.9)}
    monkeypatch.chdir(tmp_path)
    assert load_recipe(str(stored), ["dynamics=lab.yaml"]).dynamics.ranges.given == {"command_delay": (0.1, 0.1)}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("robot: op3\nranges: {}", "is for the robot op3"),
        ("robot: unicycle\nranges: {}", "is a planar body"),
        ("robot: crazyflie\nranges: {dead_band: 0.01}", "has no differential drive"),
        ("robot: turtlebot3\nranges: {drag: 0.3}", "has no rotors"),
        ("robot: turtlebot3\nranges: {wheel_radius: 33}", "from 0.0165 to 0.066 metres"),
        ("robot: turtlebot3\nranges: {servo_gain: 20}", "has no legs"),
        ("robot: turtlebot3\nranges: {deadband: 0.1}", "did you mean 'dead_band'"),
        ("robot: turtlebot3\nranges: {motor_gain: [1.1, 0.9]}", r"should be \[low, high\]"),
        ("robot: turtlebot3\nranges: {sensor_delay: 0.6}", "senses.timeout"),
        ("format_version: 2\nmore: 1", "upgrade Rondo"),
    ],
)
def test_a_bad_file_is_refused_by_its_cause(tmp_path, text, cause):
    (path := tmp_path / "lab.yaml").write_text(text)
    with pytest.raises(RondoError, match=cause):
        load_recipe("pursuit", [f"dynamics={path}"])
