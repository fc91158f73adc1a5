"""Who drives when a robot is shared: with an operator, or with a second pair of nodes."""

import signal
import time

import numpy as np
import pytest
from geometry_msgs.msg import TwistStamped
from sensor_msgs.msg import JointState
from std_msgs.msg import String

from rondo_ros.config.deployment import PROFILES
from tests.deploy_ros.toy_humanoid import CROUCH, JOINTS, NOD, write_toy_humanoid
from tests.deploy_ros.toy_policy import write_toy_policy
from tests.ros.console import wait_for
from tests.ros.op3_driver import Op3Driver
from tests.ros.processes import Processes
from tests.ros.test_faults import AFTER_TIMEOUT, AT_ONCE, POLICY, WATCHDOG, plays_on, stays_stopped


@pytest.fixture
def policy(tmp_path):
    """So slow that it is still far from the fence when a second pair has started twice."""
    return write_toy_policy(tmp_path / "toy.onnx", speed=0.03)


@pytest.fixture
def idle(console, nodes):
    """For a second pair, under the same names."""
    with Processes(console.domain, nodes.folder) as processes:
        yield processes
    print(processes)


def start_idle(idle, console, policy):
    idle.launch("robot", policy=policy, namespace="blue1")
    wait_for(lambda: "has 2 publishers" in idle[POLICY].output and "watching" in idle[WATCHDOG].output, "the pair")


def test_an_idle_pair_neither_stops_the_robot_nor_keeps_the_watchdog_from_doing_so(
    driving, console, nodes, idle, floor, policy
):
    first = len(floor.commands)
    start_idle(idle, console, policy)
    assert plays_on(floor)
    idle.end()
    assert all(speed for _, speed, _ in floor.commands[first:]), "it sends no stop as it starts or as it ends"
    start_idle(idle, console, policy)
    assert floor.seconds_to_stop(nodes[POLICY].kill) < AFTER_TIMEOUT
    assert stays_stopped(floor)


def test_a_watchdog_that_started_first_stops_a_robot_whose_own_pair_is_killed(console, nodes, idle, floor, policy):
    idle.launch("robot", only=["watchdog"], policy=policy, namespace="blue1")
    console.status(WATCHDOG, "waiting for the policy node")
    nodes.launch("robot", policy=policy, namespace="blue1")
    wait_for(lambda: "watching" in idle[WATCHDOG].output, "it to find the policy node")
    console.arm()
    assert floor.seconds_to_stop(lambda: [node.kill() for node in nodes.values()]) < AFTER_TIMEOUT


def teleop(console, speed: float):
    """Returns its key, once the driver and both nodes hear it."""
    publisher, message = console.node.create_publisher(TwistStamped, "/blue1/cmd_vel", 10), TwistStamped()
    message.twist.linear.x = speed
    wait_for(lambda: publisher.get_subscription_count() >= 3, "the teleop to connect")
    return lambda: publisher.publish(message)


def test_one_stop_from_a_teleop_disarms_the_policy(driving, console, floor):
    stop = teleop(console, 0.0)
    assert plays_on(floor), "a teleop that is only there takes nothing over"
    stop()
    time.sleep(AT_ONCE)
    assert stays_stopped(floor)
    console.status(POLICY, "disarmed: an operator published on /blue1/cmd_vel")
    console.arm()
    floor.wait_until_driving()
    assert plays_on(floor)


def test_a_teleop_that_drives_has_the_robot_to_itself(driving, console, nodes, floor):
    timer = console.node.create_timer(0.1, teleop(console, -0.05))
    console.status(POLICY, "disarmed: an operator")
    time.sleep(AT_ONCE)
    assert set(floor.speeds_over(1.0)) == {-0.05}
    assert "someone else is commanding the robot on /blue1/cmd_vel" in console.call("/blue1/arm").message
    nodes[POLICY].kill()
    time.sleep(2 * AFTER_TIMEOUT)
    assert set(floor.speeds_over(1.0)) == {-0.05}, "the watchdog gives way too"
    timer.cancel()


def test_the_watchdogs_stops_are_no_operators(driving, console, nodes, floor):
    floor.seconds_to_stop(lambda: nodes[POLICY].send_signal(signal.SIGSTOP))
    time.sleep(0.2)
    nodes[POLICY].send_signal(signal.SIGCONT)
    floor.wait_until_driving()
    assert plays_on(floor)
    assert "operator" not in nodes[POLICY].output


def test_an_op3_is_left_to_whoever_takes_it_over(console, nodes, tmp_path):
    write_toy_humanoid(tmp_path / "walker.onnx", "walk")
    # The mock's rate on a busy computer is not what is tested here.
    profile = (PROFILES / "op3.yaml").read_text().replace("rate: 125", "rate: 40")
    if "overrides:" not in profile:
        profile += "overrides: [{topic: /robotis/base/ini_pose, type: std_msgs/msg/String}]\n"
    (tmp_path / "op3.yaml").write_text(profile)
    roster = tmp_path / "lab.yaml"
    roster.write_text("policy: walker.onnx\nprofile: op3.yaml\nblue: [blue1]\nreferee: false\nguard: {ramp_speed: 2}\n")
    driver = Op3Driver(console.node, dict(zip(JOINTS, CROUCH.tolist(), strict=True)))
    takeovers = {
        "/robotis/enable_ctrl_module": String(data="walking_module"),
        "/robotis/base/ini_pose": String(data="ini_pose"),
        "/robotis/set_joint_states": JointState(name=["head_pan"], position=[-0.2]),
    }
    publishers = {topic: console.node.create_publisher(type(each), topic, 10) for topic, each in takeovers.items()}
    nodes.launch("op3", roster=roster)
    for topic, message in takeovers.items():
        driver.angles["head_pan"] = 0.0
        console.arm()
        wait_for(lambda: driver.angles["head_pan"] > NOD - 0.02, "the policy to play")
        publishers[topic].publish(message)
        console.status(POLICY, f"disarmed: an operator published on {topic}")
        time.sleep(AT_ONCE)
        sent = len(driver.targets)
        time.sleep(1.5)
        assert len(driver.targets) == sent, "neither node crouches it"
    nodes.end()
    assert len(driver.targets) == sent
    assert not np.allclose([driver.angles[name] for name in JOINTS], CROUCH)
