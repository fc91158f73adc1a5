"""Robots from a lab's own spec and URDF."""

import shutil
from pathlib import Path

import mujoco
import numpy as np
import pytest
import torch

from rondo_core.errors import RondoError
from rondo_sim.env.scenario import Scenario
from rondo_sim.robots.loading import RobotChoice, load_robot
from rondo_sim.world.scene import alone
from tests.sim.rover import write_rover

MECANUM = Path(__file__).parents[2] / "examples" / "mecanum"
WIDE = {"capture_radius": 0.4}


@pytest.fixture
def mecanum(tmp_path):
    return shutil.copytree(MECANUM, tmp_path / "my lab" / "mecanum") / "mecanum.yaml"


def test_mecanum_wheels_follow_the_textbook_beside_a_burger(stage, hold, mecanum):
    env = stage([-1, 1], robot={"name": str(mecanum)}, bodies={"red": ["turtlebot3"]}, game=WIDE, opponent_speed=1)
    hold(env, 20, blue=(0.1, -0.15), red=(0.15, 0))
    torch.testing.assert_close(env.state.velocity[0], torch.tensor([0.1 - 0.15j, 0.15]), atol=0.005, rtol=0)
    assert abs(env.state.heading[0, 0].angle()) < 0.02
    odometry = torch.cat([env.readings(team)["odometry"][0] for team in (0, 1)])
    torch.testing.assert_close(odometry, torch.tensor([[0.1, -0.15], [0.15, 0]]), atol=0.005, rtol=0)
    # Front left, front right, rear left, rear right.
    wheels = env.simulation.backend.ctrl[0, env.simulation.scene.joint_actuators[0]]
    np.testing.assert_allclose(wheels, np.array([0.25, -0.05, -0.05, 0.25]) / 0.03, rtol=1e-3)


def test_wheels_that_are_told_to_turn_it_do_so_at_the_textbooks_rate(mecanum):
    data = mujoco.MjData(model := alone(load_robot(RobotChoice(name=str(mecanum)))))
    data.ctrl[:] = np.array([-1, 1, -1, 1]) * (0.06 + 0.07) / 0.03
    mujoco.mj_step(model, data, 100)
    assert data.qvel[5] == pytest.approx(1, abs=0.03) and abs(data.qpos[:2]).max() < 0.005


def test_a_urdf_with_a_mirrored_wheel_and_a_raised_origin_drives(stage, hold, tmp_path):
    env = stage([-1, 1.5j], robot={"name": str(write_rover(tmp_path / "a package"))}, game=WIDE)
    hold(env, 10, blue=(0.2, 0))
    assert env.state.velocity[0, 0].item() == pytest.approx(0.2, abs=0.01)
    assert env.simulation.poses()[0, 0, 2] == pytest.approx(0.05, abs=0.002)
    hold(env, 10, blue=(0, 1))
    assert env.state.heading[0, 0].angle() == pytest.approx(1, abs=0.1)


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        ("mecanum.yaml", "kind: omni", "kind: omny", "line 7: drive: needs a known `kind`; did you mean 'omni'"),
        ("mecanum.yaml", "wheel_radius", "wheel_radus", "line 10: drive.wheel_radus: unknown key"),
        ("mecanum.yaml", "format_version: 1", "format_version: 2", "upgrade Rondo"),
        ("mecanum.yaml", "model: mecanum.urdf", "", "model: is missing"),
        ("mecanum.yaml", "joint: rear_left", "joint: rear_lft", "no joint 'rear_lft'.*did you mean 'rear_left'"),
        ("mecanum.yaml", "rollers: -0.7854", "rollers: 0.7854", "free to slide"),
        ("mecanum.urdf", '<cylinder radius="0.13" length="0.07"/>', '<mesh filename="gone.obj"/>', "mesh gone.obj"),
        ("mecanum.urdf", '<link name="base_footprint"/>', '<x:a xmlns:x="http://ros.org/wiki/xacro"/>', "xacro"),
        ("mecanum.urdf", "</robot>", "", "cannot load.*line"),
    ],
)
def test_a_slip_is_named(mecanum, file, old, new, message):
    path = mecanum.with_name(file)
    path.write_text(path.read_text().replace(old, new))
    with pytest.raises(RondoError, match=message):
        alone(load_robot(RobotChoice(name=str(mecanum))))


def test_teammates_take_one_kind_of_command(mecanum):
    with pytest.raises(ValueError, match="a side each"):
        Scenario.model_validate({"bodies": {"blue": ["turtlebot3", str(mecanum)]}})


def test_a_spec_that_has_moved_is_found_in_the_current_folder(mecanum, monkeypatch):
    stored = RobotChoice(name="/another/machine/mecanum.yaml")
    with pytest.raises(RondoError, match="if it has moved"):
        load_robot(stored)
    monkeypatch.chdir(mecanum.parent)
    assert load_robot(stored).model == mecanum.with_suffix(".urdf")
