"""Policies that play from a camera: on the mock of a floor with no motion capture, and against the simulator node."""

import shutil
import time
from array import array

import numpy as np
import pytest
from rclpy.duration import Duration
from sensor_msgs.msg import Image

from rondo_assets import ROOMS
from rondo_core.log.reader import read_log
from rondo_core.policy_file import PolicyFile
from rondo_replay.analysis.verification import verify
from rondo_replay.match.match import load_match
from tests.deploy_ros.toy_policy import CAMERA, write_toy_policy
from tests.ros.console import winner
from tests.ros.floor import Floor
from tests.ros.test_faults import AFTER_TIMEOUT
from tests.ros.test_preflight import refused


class Webcam:
    """A red wall, as usb_cam 0.8.1 sends it by default: 640 × 480 in YUYV, reliably, and stamped up to 1 s early."""

    def __init__(self, node):
        self.encoding, self.frozen = "yuv422_yuy2", False
        self._node, self._data = node, array("B", [81, 90, 81, 240] * (320 * 480))
        self._publisher = node.create_publisher(Image, "/blue1/camera/image_raw", 100)
        node.create_timer(1 / 30, self._send)

    def _send(self):
        if not self.frozen:
            self._data[0] = (self._data[0] + 1) % 256
        message = Image(width=640, height=480, step=1280, encoding=self.encoding, data=self._data)
        message.header.stamp = (self._node.get_clock().now() - Duration(seconds=0.9)).to_msg()
        self._publisher.publish(message)


def test_a_frozen_camera_stops_a_robot_that_has_no_motion_capture(console, nodes, tmp_path):
    policy = write_toy_policy(tmp_path / "toy.onnx", game="soccer", camera=CAMERA)
    floor, camera = Floor(console.node, places={}), Webcam(console.node)
    camera.encoding = "bayer_rggb8"
    nodes.launch("robot", policy=policy, namespace="blue1")
    refused(console, "/blue1/camera/image_raw is a raw Bayer mosaic")
    camera.encoding = "yuv422_yuy2"
    console.arm()
    time.sleep(1)
    assert floor.seconds_to_stop(lambda: setattr(camera, "frozen", True)) < AFTER_TIMEOUT
    console.status("/blue1/policy", "disarmed: image is stale: /blue1/camera/image_raw repeats one picture")
    refused(console, "the camera is frozen")
    nodes.end()

    match = load_match(list(nodes.folder.glob("logs/*.mcap")))
    assert verify(match, PolicyFile(policy)).passed
    assert match.decisions["blue1"][0][1].readings["image"][15, 20] == pytest.approx([255, 0, 0], abs=2)


def test_a_match_from_pixels_in_a_room_that_came_with_the_policy(console, nodes, tmp_path):
    policy = write_toy_policy(
        tmp_path / "toy.onnx", game="soccer", camera=CAMERA, rooms=["/trained/elsewhere/lab.room"]
    )
    shutil.copy(ROOMS / "hall.room", tmp_path / "lab.room")
    roster = tmp_path / "lab.yaml"
    roster.write_text(
        "policy: toy.onnx\ngame: {seconds: 3}\nblue: [blue1, {name: blue2, image_transport: compressed}]\nred: [red1]"
    )
    nodes.launch("sim", roster=roster, use_sim_time=True)
    console.status("/recorder")
    assert winner(console.play_match())
    console.status("/recorder", "last log")
    nodes.end()
    assert {process.returncode for process in nodes.values()} == {0}

    [path] = nodes.folder.glob("logs/*-team.mcap")
    verification = verify(load_match([path]), PolicyFile(policy))
    assert (verification.passed, verification.robots) == (True, ["blue1", "blue2"])
    log = read_log(path)
    for robot in verification.robots:
        frames = np.array([each.readings["image"] for _, each in log.decisions[robot] if not each.fault], float)
        assert len(frames) > 20
        assert abs(frames[-1] - frames[0]).max() > 30, "the view changes as it drives"
        assert np.ptp(log.poses[robot][:, 1:3], axis=0).max() > 0.1


def test_both_sides_play_from_their_own_cameras(console, nodes, tmp_path):
    tall = CAMERA.model_copy(update={"size": (32, 24)})
    ours = write_toy_policy(tmp_path / "a.onnx", game="soccer", camera=CAMERA, rooms=["hall"], either_side=True)
    theirs = write_toy_policy(tmp_path / "b.onnx", game="soccer", camera=tall, either_side=True)
    roster = tmp_path / "lab.yaml"
    roster.write_text("policy: a.onnx\nopponent: b.onnx\ngame: {seconds: 2}\nblue: [blue1]\nred: [red1]")
    nodes.launch("sim", roster=roster, use_sim_time=True)
    console.status("/recorder")
    assert winner(console.play_match())
    console.status("/recorder", "last log")
    nodes.end()

    match = load_match(list(nodes.folder.glob("logs/*.mcap")), pixels=True)
    assert [episode.scenery.room for episode in match.episodes] == ["hall"]
    for robot, policy, side, rows in (("blue1", ours, 0, 30), ("red1", theirs, 1, 24)):
        assert verify(match, PolicyFile(policy)).passed
        readings = next(each.readings for _, each in match.decisions[robot] if not each.fault)
        assert readings["side"].tolist() == [side, side] and len(readings["image"]) == rows
