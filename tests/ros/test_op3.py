"""Humanoids through the nodes: on a mock of the vendor's driver, and against the simulator node."""

import signal
import time

import numpy as np
import pytest
from geometry_msgs.msg import Twist, Vector3

from rondo_core.log.reader import read_log
from rondo_core.policy_file import PolicyFile
from rondo_replay.analysis.verification import verify
from rondo_replay.match.match import load_match
from tests.deploy_ros.toy_humanoid import CROUCH, JOINTS, NOD, STANCE, write_toy_humanoid
from tests.ros.console import wait_for, winner
from tests.ros.op3_driver import Op3Driver

RAMP_SPEED = 2


def test_it_ramps_up_and_every_stop_ends_in_the_crouch(console, nodes, tmp_path):
    write_toy_humanoid(tmp_path / "walker.onnx", "walk")
    roster = tmp_path / "lab.yaml"
    roster.write_text(f"policy: walker.onnx\nblue: [blue1]\nreferee: false\nguard: {{ramp_speed: {RAMP_SPEED}}}\n")
    start = CROUCH + 0.1
    driver = Op3Driver(console.node, dict(zip(JOINTS, start.tolist(), strict=True)))
    joystick = console.node.create_publisher(Twist, "/blue1/cmd_vel", 10)
    console.node.create_timer(0.1, lambda: joystick.publish(Twist(linear=Vector3(x=0.25))))
    nodes.launch("op3", roster=roster)
    console.status("/blue1/policy", "disarmed")
    assert not driver.targets

    def play_until(stop):
        console.arm()
        wait_for(lambda: driver.angles["head_pan"] > NOD - 0.02, "the policy to play")
        stop()
        wait_for(lambda: [driver.angles[name] for name in JOINTS] == CROUCH.tolist(), "the crouch")

    play_until(lambda: setattr(driver, "imu_silent", True))
    console.status("/blue1/policy", "disarmed: gyro is stale")
    driver.imu_silent = False
    play_until(lambda: console.call("/blue1/estop"))
    console.call("/blue1/release")
    play_until(lambda: nodes["/blue1/policy"].send_signal(signal.SIGSTOP))
    time.sleep(1)  # A shorter fault would not disarm it.
    nodes["/blue1/policy"].send_signal(signal.SIGCONT)
    console.status("/blue1/policy", "disarmed: the node hung")
    play_until(nodes.end)
    assert {process.returncode for process in nodes.values()} == {0}

    # The policy moves only the head, so every other joint is the guard's. A queue of one may skip a message or two.
    targets = np.array([start, *([each[name] for name in JOINTS] for each in driver.targets)])
    moves = abs(np.diff(targets[:, 1:], axis=0)).max(1)
    assert np.median(moves[moves > 0]) <= RAMP_SPEED / 40 + 1e-6
    assert moves.max() < 4 * RAMP_SPEED / 40
    assert abs(targets[:, JOINTS.index("l_knee")]).min() == pytest.approx(STANCE[JOINTS.index("l_knee")])
    first = read_log(min(nodes.folder.glob("logs/*.mcap")))
    assert [0.25, 0, 0] in [each.readings["twist"].tolist() for _, each in first.decisions["blue1"] if not each.fault]


def test_one_against_one_in_the_simulator(console, nodes, tmp_path):
    toy = write_toy_humanoid(tmp_path / "toy.onnx")
    roster = tmp_path / "lab.yaml"
    roster.write_text(
        "policy: toy.onnx\nopponent: toy.onnx\nnamespaced: true\ngame: {seconds: 1.5}\nblue: [blue1]\nred: [red1]\n"
    )
    nodes.launch("sim", roster=roster, use_sim_time=True, speed=0.25)
    console.status("/recorder")
    assert winner(console.play_match()) == "draw"
    console.status("/recorder", "last log")
    nodes.end()
    assert {process.returncode for process in nodes.values()} == {0}

    (path,) = nodes.folder.glob("logs/*-team.mcap")
    verification, log = verify(load_match([path]), PolicyFile(toy)), read_log(path)
    assert (verification.passed, verification.robots) == (True, ["blue1", "red1"])
    assert verification.steps_checked > 60
    for name in verification.robots:
        assert log.joints[name].rows[-1, 1] == pytest.approx(NOD, abs=0.1)
        assert log.attitudes[name][0, 0] == pytest.approx(0.25, abs=0.02)
        felt = next(each for _, each in log.decisions[name] if not each.fault).readings
        assert felt["accelerometer"] == pytest.approx([0, 0, 9.81], abs=2)
