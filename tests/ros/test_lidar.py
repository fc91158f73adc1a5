"""Scans through ROS: from the simulator node to a policy, and from a mock of an LDS-01 to the collision monitor."""

import random
import time
from unittest.mock import Mock

import numpy as np
import pytest
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import LaserScan

from rondo_core.policy_file import PolicyFile
from rondo_replay.analysis.verification import verify
from rondo_replay.match.match import load_match
from rondo_replay.match.scans import scans_of
from rondo_ros.config.deployment import Deployment
from rondo_ros.config.options import Options
from rondo_ros.nodes import topics
from tests.deploy_ros.drivers import supervise
from tests.deploy_ros.messages import scan, transforms
from tests.deploy_ros.toy_policy import write_toy_policy
from tests.ros.console import wait_for, winner


class Lds01:
    def __init__(self, node):
        self.ahead, self.silent, self._node = 0.0, False, node
        self._publisher = node.create_publisher(LaserScan, "/blue1/scan", qos_profile_sensor_data)
        node.create_timer(0.2, self._send)

    def _send(self):
        ranges = [self.ahead] * 10 + [random.gauss(2, 0.01) for _ in range(350)]
        message = LaserScan(angle_increment=np.pi / 180, range_min=0.12, range_max=3.5, ranges=ranges)
        message.header.stamp, message.header.frame_id = self._node.get_clock().now().to_msg(), "base_scan"
        if not self.silent:
            self._publisher.publish(message)


def test_a_leg_holds_the_robot_back_and_a_silent_lidar_stops_it(driving, console, nodes, floor, policy):
    lidar = Lds01(console.node)
    lidar.ahead = 0.17
    console.status("/blue1/policy", "driving: held back by something ahead")
    wait_for(lambda: floor.commands[-1][1] == 0, "a halt")
    lidar.ahead = 2.0
    time.sleep(0.5)
    assert floor.seconds_to_stop(lambda: setattr(lidar, "silent", True)) < 1.3
    console.status("/blue1/policy", "lidar scan is stale")
    nodes.end()
    match = load_match(list(nodes.folder.glob("logs/*.mcap")))
    assert match.decisions["blue1"].has("speed_share").any() and verify(match, PolicyFile(policy)).passed


def test_a_policy_reads_the_walls_from_the_simulators_scans(console, nodes, tmp_path):
    sensors = {"lidar": {"model": "lds-02"}}
    policy = write_toy_policy(tmp_path / "toy.onnx", teams=(1, 1), sectors=32, sensors=sensors)
    roster = tmp_path / "lab.yaml"
    roster.write_text("policy: toy.onnx\ngame: {seconds: 2}\nblue: [blue1]\nred: [red1]")
    nodes.launch("sim", roster=roster, use_sim_time=True)
    console.status("/recorder")
    assert winner(console.play_match())
    console.status("/recorder", "last log")
    nodes.end()
    match = load_match(list(nodes.folder.glob("logs/*-team.mcap")))
    scans = scans_of(match, match.info.robots[0])
    places = np.concatenate([scans.in_the_arena(time) for time in scans.time])
    assert len(places) > 300 and np.median(abs(np.maximum(abs(places.real), abs(places.imag)) - 1.5)) < 0.06
    assert verify(match, PolicyFile(policy)).passed


@pytest.mark.parametrize("topic", ["/tf_static", "tf_static"])
def test_a_node_places_its_lidar_by_either_topic_of_transforms(topic, policy, monkeypatch):
    """These builds of ROS lack tf2_msgs, so the subscriptions are mocks."""
    waiting = {
        topic: [transforms(0, {"base_scan": ((0.1, 0, 0.2), (1, 0, 0, 0))}, "base_link")],
        "/blue1/scan": [scan(1, [1.0])],
    }
    monkeypatch.setattr(topics, "importlib", Mock())
    monkeypatch.setattr(topics, "interface", Mock())
    monkeypatch.setattr(topics, "Inbox", lambda node, kind, name, qos: Mock(take=lambda: waiting.pop(name, [])))
    supervisor = supervise(Deployment(Options(policy=str(policy))), "blue1")
    topics.Feeds(None, supervisor.streams).poll(1)
    assert supervisor.lidar.stream.returns(1) == pytest.approx([1.1])
