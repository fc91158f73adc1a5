"""The pre-flight check refuses to arm, and says why."""

import pytest
from geometry_msgs.msg import PoseStamped, Twist
from nav_msgs.msg import Odometry
from rclpy.qos import qos_profile_sensor_data

from rondo_ros.config.deployment import PROFILES
from tests.deploy_ros.toy_policy import write_toy_policy
from tests.ros.console import wait_for
from tests.ros.floor import PLACES, Floor


def refused(console, *reasons: str) -> None:
    """It takes the nodes a moment to find each other and to measure rates, so the answer may change."""
    console.status("/blue1/policy", reasons[0])
    answer = wait_for(
        lambda: all(each in (answer := console.call("/blue1/arm")).message for each in reasons) and answer,
        str(reasons),
    )
    assert not answer.success


def test_nothing_is_running(console, nodes, policy):
    nodes.launch("robot", only=["policy"], policy=policy, namespace="blue1")
    refused(
        console,
        "/blue1/joint_states is silent: nothing publishes it",
        "/vrpn_mocap/red1/pose, /vrpn_mocap/obstacle1/pose)",
        "/blue1/cmd_vel has no subscriber",
        "watchdog is missing",
    )


def test_wrong_types_and_qos(console, nodes, policy):
    places = {name: place for name, place in PLACES.items() if name != "red1"}
    floor = Floor(console.node, command_type=Twist, joint_qos=qos_profile_sensor_data, places=places)
    console.node.create_publisher(Odometry, "/vrpn_mocap/red1/pose", 10)
    console.node.create_publisher(PoseStamped, "/vrpn_mocap/blue1/pose", 10)
    nodes.launch("robot", policy=policy, namespace="blue1")
    refused(
        console,
        "/vrpn_mocap/blue1/pose has 2 publishers",
        "/blue1/cmd_vel is subscribed to as geometry_msgs/msg/Twist, not geometry_msgs/msg/TwistStamped",
        "/vrpn_mocap/red1/pose is published as nav_msgs/msg/Odometry, not geometry_msgs/msg/PoseStamped",
        "/blue1/joint_states is published with incompatible QoS; set 'reliability: best_effort'",
    )
    assert not floor.commands


def test_joints_rates_and_clocks(console, nodes, floor, policy):
    wheels, floor.wheels = floor.wheels, {"left": 0.0, "wheel_right_joint": 0.0}
    floor.stamp_offsets = {"blue2": 5.0, "red1": -7.0}
    floor.silent.add("obstacle1")
    floor.places["blue1"] = (0.0, 2.0)
    nodes.launch("robot", policy=policy, namespace="blue1")
    refused(
        console,
        "/blue1/joint_states lacks the joints wheel_left_joint; it has left, wheel_right_joint",
        "s ahead of this clock",
        "/vrpn_mocap/red1/pose is stamped 7.",
        "/vrpn_mocap/obstacle1/pose is silent, though it has a publisher",
        "outside the geofence",
    )
    floor.wheels, floor.joint_stride = wheels, 4
    refused(console, "/blue1/joint_states is slow", "where 20 Hz is expected")
    assert not any(speed for _, speed, _ in floor.commands)

    floor.joint_stride, floor.stamp_offsets, floor.silent, floor.places = 1, {}, set(), PLACES
    console.arm()
    floor.wait_until_driving()


@pytest.mark.parametrize(
    ("robot", "change", "message"),
    [
        ("op3", ("", ""), "was made for the robot 'op3', not 'turtlebot3'"),
        ("turtlebot3", ("msg/TwistStamped", "msg/Twits"), "there is no message type geometry_msgs/msg/Twits"),
        ("turtlebot3", ("twist.linear.x", "linear.x"), "TwistStamped has no real number 'linear.x'"),
    ],
)
def test_a_node_given_bad_input_fails_with_one_message(nodes, tmp_path, robot, change, message):
    profile = tmp_path / "profile.yaml"
    profile.write_text((PROFILES / "turtlebot3.yaml").read_text().replace(*change))
    policy = write_toy_policy(tmp_path / "toy.onnx", robot)
    node = nodes.run("policy", "/blue1", "-p", f"policy:={policy}", "-p", f"profile:={profile}", "-p", "speed:=1")
    assert node.wait(60) == 2
    assert message in node.output
    assert len(node.output.splitlines()) == 1
