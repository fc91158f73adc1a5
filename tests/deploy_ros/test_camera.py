"""A robot that plays from its camera, on made-up clocks."""

import json
from types import SimpleNamespace as Message

import numpy as np
import pytest

from rondo_core.errors import RondoError
from rondo_core.lens import write_camera_info
from rondo_ros import preflight
from rondo_ros.deployment import PROFILES, Deployment
from rondo_ros.options import Options
from rondo_ros.pilot import Pilot
from rondo_ros.plan import plan
from tests.deploy_ros.messages import header, image, joints, pose
from tests.deploy_ros.toy_policy import CAMERA, write_toy_policy

EPOCH = 1.8e9
ALONE = "referee: false\nblue: [blue0, blue1]\n"
ORANGE = (250, 120, 10)
TOPIC = "/blue1/camera/image_raw"


@pytest.fixture(autouse=True)
def seeing(policy):
    write_toy_policy(policy, game="soccer", camera=CAMERA)
    (policy.parent / "swap.yaml").write_text("gamma: 1\nmatrix: [[0, 0, 1], [0, 1, 0], [1, 0, 0]]\noffset: [0, 0, 0]")


def picture(number):
    """Orange, with a sensor's least noise."""
    pixels = np.full((120, 160, 3), ORANGE, np.uint8)
    pixels.reshape(-1)[number] += 1
    return pixels


def healthy(tick, now):
    return image(now, picture(tick))


def run(pilot, ticks, camera=healthy):
    decisions = []
    for tick in ticks:
        pilot.watchdog_heard = steady = tick / 10
        now = EPOCH + steady
        pilot.sensors["odometry"].receive(joints(now, wheel_left_joint=0, wheel_right_joint=0), now)
        if message := camera(tick, now):
            pilot.camera.receive(message, now)
        decisions.append(pilot.step(now, steady))
    return decisions


def armed(deployment):
    pilot = Pilot(deployment, "blue1")
    pilot.arm(EPOCH, 0)
    return pilot


def test_it_plays_with_no_pose_of_anything(deploy):
    pilot = armed(deploy(ALONE))
    assert [stream.topic for stream in pilot.streams] == [TOPIC, "/blue1/joint_states"]
    decision = run(pilot, range(20))[-1]
    assert (decision.fault, decision.step, *decision.readings["shirt"]) == (None, 19, 1)
    assert decision.readings.keys() == {"image", "odometry", "last_command", "shirt"}
    assert (decision.readings["image"] == ORANGE).all()


@pytest.mark.parametrize(("keys", "topic"), [("start: [0, 0, 0]", "/blue1/odom"), ("mocap: B", "/vrpn_mocap/B/pose")])
def test_a_geofence_needs_the_roster_to_give_a_pose(deploy, keys, topic):
    pilot = armed(deploy(f"referee: false\nblue: [{{name: blue1, {keys}}}]\nred: [red1]"))
    assert [stream.topic for stream in pilot.streams[2:]] == [topic]
    assert run(pilot, [0])[0].fault == "pose is missing"
    for tick, x, fault in ((1, 1.4, None), (2, 1.5, "outside the geofence")):
        pilot.streams[2].receive(pose(EPOCH + tick / 10, x, 0), EPOCH + tick / 10)
        assert run(pilot, [tick])[0].fault == fault


FAULTS = {
    "": lambda tick, now: None,
    "has stamps that do not advance": lambda tick, now: image(EPOCH, picture(tick)),
    "repeats one picture": lambda tick, now: image(now, picture(9)),
    "is grey": lambda tick, now: image(now, picture(tick)[..., :1] + tick, "mono8"),
    "holds no whole JPEG": lambda tick, now: Message(header=header(now), format="jpeg", data=bytes([tick])),
}


@pytest.mark.parametrize("cause", FAULTS)
def test_a_frozen_camera_stops_the_robot_then_disarms_it_and_is_named_before_a_flight(deploy, cause):
    pilot = armed(deploy(ALONE))
    run(pilot, range(10))
    decisions = run(pilot, range(10, 20), FAULTS[cause])
    assert all(each.command.any() for each in decisions[:4])
    assert not any(each.command.any() for each in decisions[5:])
    assert pilot.fault.startswith(f"image is stale: {TOPIC} {cause}" if cause else "image is stale")
    run(pilot, range(20, 40), FAULTS[cause])
    assert not pilot.armed
    findings = preflight.findings(pilot, lambda _: [], lambda _: [], EPOCH + 3.9, 3.9)
    assert any(each.startswith(f"{TOPIC} {cause or 'is silent'}") for each in findings)


def test_old_pictures_are_stale(deploy):
    decisions = run(armed(deploy(ALONE)), range(5), lambda tick, now: image(now - 0.6, picture(tick)))
    assert {each.fault for each in decisions} == {"image is stale"}


def test_one_damaged_picture_costs_no_memory(deploy):
    damaged = FAULTS["holds no whole JPEG"]
    decisions = run(armed(deploy(ALONE)), range(20), lambda tick, now: (damaged if tick == 8 else healthy)(tick, now))
    assert [each.step for each in decisions] == list(range(20))


def test_a_noiseless_camera_may_repeat_itself(deploy, tmp_path):
    (tmp_path / "gazebo.yaml").write_text((PROFILES / "turtlebot3.yaml").read_text() + "  noiseless: true\n")
    assert run(armed(deploy(ALONE + "profile: gazebo.yaml")), range(20), FAULTS["repeats one picture"])[-1].step == 19


def test_only_the_picture_that_a_step_uses_is_converted(deploy, monkeypatch):
    pilot, converted = armed(deploy(ALONE)), []
    monkeypatch.setattr(pilot.camera.framer, "frame", lambda each: converted.append(each) or picture(0)[:30, :40])
    for number in range(3):
        pilot.camera.receive(message := image(EPOCH + number / 100, picture(number)), EPOCH)
    run(pilot, range(3), FAULTS[""])
    assert converted == [message]


@pytest.mark.parametrize(
    ("launch_file", "arguments", "topic", "colour"),
    [
        ("robot", {}, f"{TOPIC}/compressed", ORANGE[::-1]),
        ("robot", {"image_transport": "raw", "colour": "none"}, TOPIC, ORANGE),
        ("sim", {}, f"{TOPIC}/compressed", ORANGE),
    ],
)
def test_the_roster_and_the_launch_choose_a_topic_and_a_calibration(tmp_path, launch_file, arguments, topic, colour):
    roster = tmp_path / "lab.yaml"
    roster.write_text("policy: toy.onnx\nimage_transport: compressed\nblue: [{name: blue1, colour: swap.yaml}]")
    arguments = arguments | {"roster": str(roster)} | ({"namespace": "blue1"} if launch_file == "robot" else {})
    parameters = json.loads(plan(launch_file, arguments, tmp_path)[0].parameters.read_text())["/**"]["ros__parameters"]
    camera = Pilot(Deployment(Options(**parameters)), "blue1").camera
    assert (camera.topic, "Compressed" in camera.settings.type) == (topic, topic != TOPIC)
    assert (camera.framer.frame(image(0, picture(0))) == colour).all()


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ("lens: zoom.yaml", "zoom.yaml: this camera's view is too narrow"),
        ("lens: swap.yaml", "swap.yaml has no 'camera_matrix'"),
        ("profile: blind.yaml", "blind.yaml has no 'camera', which .*toy.onnx needs"),
        ("image_transport: theora", "image_transport: should be 'raw' or 'compressed'"),
        ("opponent: toy.onnx", "toy.onnx plays blue from a camera, not red"),
    ],
)
def test_a_camera_that_does_not_fit(deploy, tmp_path, keys, message):
    write_camera_info(tmp_path / "zoom.yaml", CAMERA.lens.model_copy(update={"fx": 900, "fy": 900}))
    (tmp_path / "blind.yaml").write_text((PROFILES / "turtlebot3.yaml").read_text().partition("camera:")[0])
    with pytest.raises(RondoError, match=message):
        deploy(f"{ALONE}red: [red1]\n{keys}").hardware("red1" if "opponent" in keys else "blue1")
