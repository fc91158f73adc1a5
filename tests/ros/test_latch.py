"""An emergency stop holds until it is released, whatever becomes of the nodes."""

import subprocess

import pytest
from rclpy.qos import DurabilityPolicy, QoSProfile
from std_msgs.msg import Bool

from tests.ros.console import wait_for
from tests.ros.test_faults import AT_ONCE, POLICY, stays_stopped

LATCHED = "the emergency stop is latched"


def restart(nodes, **arguments) -> str:
    """Kill the policy node and start it again. Returns the new one's state."""
    nodes[POLICY].kill()
    nodes[POLICY].wait()
    nodes.launch("robot", only=["policy"], **arguments)
    return wait_for(lambda: nodes[POLICY].output.partition("[blue1.policy]: ")[2], "its first status").split(":")[0]


def test_the_latch_outlives_a_kill_until_it_is_released(driving, console, nodes, floor, policy):
    floor.wait_until_driving()
    assert console.call("/blue1/estop").success
    assert restart(nodes, policy=policy, namespace="blue1") == "emergency stop"
    # The killed node's service still seems ready, so a call is lost until the new node has found the console's.
    wait_for(lambda: "/team/release\n" in nodes[POLICY].output, "the latch to be the only finding")
    assert LATCHED in console.call("/blue1/arm").message
    assert stays_stopped(floor)
    assert console.call("/blue1/release").success
    assert restart(nodes, policy=policy, namespace="blue1") == "disarmed"


def test_the_watchdog_keeps_a_stop_for_a_policy_node_that_is_dead(driving, console, nodes, policy):
    nodes[POLICY].kill()
    button = console.node.create_publisher(Bool, "/estop", 10)
    wait_for(lambda: button.publish(Bool(data=True)) or list(nodes.folder.glob("ros-home/rondo/*/*")), "the latch")
    assert restart(nodes, policy=policy, namespace="blue1") == "emergency stop"


def test_a_robot_that_was_down_gets_the_teams_stop_from_a_referee_that_was_restarted(console, nodes, roster):
    nodes.launch("team", only=["referee"], roster=roster)
    assert console.call("/team/estop").message == "blue1: no answer\nblue2: no answer"
    nodes["/referee"].kill()
    nodes.launch("team", only=["referee", "policy"], roster=roster)
    console.status(POLICY, "emergency stop")
    wait_for(lambda: not list(nodes.folder.glob("ros-home/rondo/*/blue1.owed")), "the referee to note the answer")
    assert console.call("/blue1/release").message == "disarmed"


def test_a_robot_that_was_down_gets_the_buttons_stop_from_the_referee(console, nodes, roster):
    nodes.launch("team", only=["referee"], roster=roster)
    button = console.node.create_publisher(Bool, "/estop", 10)
    wait_for(lambda: button.get_subscription_count() == 2, "the button to connect")
    button.publish(Bool(data=True))
    nodes.launch("team", only=["policy"], roster=roster)
    console.status(POLICY, "emergency stop")


def test_a_transient_local_button_stops_a_robot_that_starts_later(console, nodes, policy):
    held = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
    console.node.create_publisher(Bool, "/estop", held).publish(Bool(data=True))
    nodes.launch("robot", only=["policy"], policy=policy, namespace="blue1")
    console.status(POLICY, "emergency stop")


def test_a_read_only_disk_delays_no_stop_and_the_latch_still_outlives_a_restart(console, nodes, floor, policy):
    (nodes.folder / "ros-home").mkdir()
    read_only = ["unshare", "-rm", "sh", "-c", 'mount -t tmpfs -o ro none ros-home && exec "$@"', "sh"]
    if subprocess.run([*read_only, "true"], cwd=nodes.folder, capture_output=True).returncode:
        pytest.skip("this user may not mount a small disk")
    arguments = {"wrapper": read_only, "policy": policy, "namespace": "blue1"}
    nodes.launch("robot", **arguments)
    button = console.node.create_publisher(Bool, "/estop", 10)
    console.arm()
    assert floor.seconds_to_stop(lambda: button.publish(Bool(data=True))) < AT_ONCE
    assert "Read-only file system" in console.status(POLICY, "a reboot would release the emergency stop").message
    assert restart(nodes, **arguments) == "emergency stop"
