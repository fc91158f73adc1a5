"""The excitation routine, as processes."""

import numpy as np
import pytest

from rondo_core.log.reader import read_log
from rondo_core.log.steps import COMMAND
from tests.deploy_ros.toy_drone import HEIGHT, write_toy_drone
from tests.ros.crazyswarm import PROFILE


def test_the_routine_logs_a_simulated_plant_and_a_rolled_ball_and_then_ends(console, nodes, policy):
    (plant := policy.with_name("plant.yaml")).write_text("robot: turtlebot3\nranges: {motor_gain: 0.5}\n")
    nodes.launch("excite", policy=policy, plant=plant, seconds=6, use_sim_time=True)
    console.arm()
    assert nodes["/blue1/policy"].wait(60) == 0
    [path] = nodes.folder.glob("logs/*-blue1.mcap")
    assert f"logged in {path}" in nodes["/blue1/policy"].output
    log = read_log(path)
    told, counted = (log.decisions["blue1"].series(name, (2,))[1] for name in (COMMAND, "odometry"))
    assert log.complete and len(told) == pytest.approx(60, abs=3)
    assert np.std(counted[:, 0]) / np.std(told[:, 0]) == pytest.approx(0.5, abs=0.1)
    assert np.ptp(log.poses["ball"][:, 1]) > 0.5


def test_a_drone_takes_off_for_the_routine_and_lands_after_it(console, nodes, tmp_path):
    (plant := tmp_path / "plant.yaml").write_text("robot: crazyflie\nranges: {drag: 0.5}\n")
    policy = write_toy_drone(tmp_path / "toy.onnx")
    nodes.launch("excite", policy=policy, profile=PROFILE, plant=plant, seconds=3, use_sim_time=True)
    console.arm("/blue1/policy")
    assert nodes["/blue1/policy"].wait(60) == 0
    assert "the routine is logged" in nodes["/blue1/policy"].output
    assert "falls" not in nodes["/simulator"].output
    log = read_log(*nodes.folder.glob("logs/*-blue1.mcap"))
    assert log.complete and log.attitudes["blue1"][-1, 0] == pytest.approx(HEIGHT, abs=0.05)
    assert np.ptp(log.poses["blue1"][:, 1:3], axis=0).max() > 0.1
