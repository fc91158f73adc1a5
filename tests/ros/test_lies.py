"""Senses that lie, and motion capture's arrays and frames, through the nodes."""

import importlib
import time

import pytest
from rclpy.qos import DurabilityPolicy, QoSProfile, qos_profile_sensor_data

from rondo_core.log.reader import read_log
from tests.ros.console import wait_for
from tests.ros.floor import Floor
from tests.ros.test_preflight import refused

FRAME_AT = 2.0, -1.0


def test_a_pose_that_freezes_under_fresh_stamps_stops_and_disarms(driving, console, floor):
    send, frozen = floor.send_pose, dict(floor.places)
    seconds = floor.seconds_to_stop(lambda: setattr(floor, "send_pose", lambda name, *_: send(name, *frozen[name])))
    assert seconds < 1
    console.status("/blue1/policy", "disarmed: its pose has frozen while it moves")
    assert not any(floor.speeds_over(1))


def test_so_do_two_bodies_that_are_swapped(driving, console, floor):
    send, other = floor.send_pose, {"blue1": "blue2", "blue2": "blue1"}
    assert (
        floor.seconds_to_stop(lambda: setattr(floor, "send_pose", lambda name, *at: send(other.get(name, name), *at)))
        < 1
    )
    console.status("/blue1/policy", "disarmed: its pose jumped by")


def named_poses(messages, places):
    poses = [messages.NamedPose(name=name) for name in places]
    return messages.NamedPoseArray(poses=poses), [each.pose.position for each in poses]


def rigid_bodies(messages, places):
    bodies = [messages.RigidBody(rigid_body_name=name) for name in places]
    return messages.RigidBodies(rigidbodies=bodies), [each.pose.position for each in bodies]


def transforms(messages, places):
    links = [importlib.import_module("geometry_msgs.msg").TransformStamped(child_frame_id=name) for name in places]
    return messages.TFMessage(transforms=links), [each.transform.translation for each in links]


DRIVERS = {
    "motion_capture_tracking": ("motion_capture_tracking_interfaces.msg", "/poses", named_poses),
    "mocap4r2": ("mocap4r2_msgs.msg", "/rigid_bodies", rigid_bodies),
    "tf": ("tf2_msgs.msg", "/tf", transforms),
}


def message_of(driver, places, frame, stamp):
    package, _, form = DRIVERS[driver]
    message, points = form(pytest.importorskip(package), places)
    for point, (x, y) in zip(points, places.values(), strict=True):
        point.x, point.y = x, y
    for each in getattr(message, "transforms", [message]):
        each.header.stamp, each.header.frame_id = stamp, frame
    return message


@pytest.mark.parametrize("driver", DRIVERS)
def test_an_array_in_another_frame_drives_a_robot_once_a_transform_leads_to_the_arena(console, nodes, roster, driver):
    node, floor = console.node, Floor(console.node)
    floor.silent |= floor.places.keys()

    def array():
        places = {name: (x - FRAME_AT[0], y - FRAME_AT[1]) for name, (x, y) in floor.places.items()}
        return message_of(driver, places, "tracker", node.get_clock().now().to_msg())

    link = message_of("tf", {"tracker": FRAME_AT}, "pitch", node.get_clock().now().to_msg())
    publisher = node.create_publisher(type(array()), DRIVERS[driver][1], qos_profile_sensor_data)
    node.create_timer(0.02, lambda: publisher.publish(array()))
    kind = f"{DRIVERS[driver][0].replace('.', '/')}/{type(array()).__name__}"
    roster.write_text(roster.read_text() + f"referee: false\nmocap: {{type: {kind}, frame: pitch}}\n")
    nodes.launch("robot", roster=roster, namespace="blue1")
    refused(console, "is in the frame 'tracker', and the arena's is 'pitch'")

    kept = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
    node.create_publisher(type(link), "/tf_static", kept).publish(link)
    console.arm()
    wait_for(lambda: floor.driving, "the robot to drive")
    time.sleep(1.5)
    assert floor.driving
    nodes.end()
    log = read_log(*nodes.folder.glob("logs/*.mcap"))
    assert log.poses["red1"][-1, 1:3] == pytest.approx(floor.places["red1"])
    assert log.poses["blue1"][-1, 1:3] == pytest.approx(floor.places["blue1"], abs=0.05)


@pytest.mark.parametrize("driver", DRIVERS)
def test_the_simulator_publishes_one_array(console, nodes, roster, driver):
    pytest.importorskip(DRIVERS[driver][0])
    roster.write_text(f"policy: toy.onnx\nmocap: {driver}\ngame: {{seconds: 2}}\nblue: [blue1]\nred: [red1]\n")
    nodes.launch("sim", roster=roster, use_sim_time=True)
    console.status("/recorder")
    console.play_match()
    topics = [topic for topic, _ in console.node.get_topic_names_and_types()]
    assert DRIVERS[driver][1] in topics and not any("vrpn" in topic for topic in topics)
    nodes.end()
    log = read_log(*nodes.folder.glob("logs/*-blue1.mcap"))
    assert sum(decision.fault is None for _, decision in log.decisions["blue1"]) > 10
