"""A robot that plays from its camera, on made-up clocks."""

import json
import math
from types import SimpleNamespace as Message

import cv2
import numpy as np
import pytest

from rondo_core.colour import ColourFit
from rondo_core.errors import RondoError
from rondo_core.frames import Framer
from rondo_core.lens import write_camera_info
from rondo_core.profile import CameraTopic
from rondo_ros.config.deployment import PROFILES, Deployment
from rondo_ros.config.options import Options
from rondo_ros.control import preflight
from rondo_ros.inputs.camera_stream import CameraStream
from rondo_ros.plan import plan
from tests.deploy_ros.drivers import supervise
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


def run(supervisor, ticks, camera=healthy):
    decisions = []
    for tick in ticks:
        supervisor.watchdog_heard = steady = tick / 10
        now = EPOCH + steady
        supervisor.sensors["odometry"].receive(joints(now, wheel_left_joint=0, wheel_right_joint=0), now)
        if message := camera(tick, now):
            supervisor.camera.receive(message, now)
        decisions.append(supervisor.step(now, steady))
    return decisions


def armed(deployment):
    supervisor = supervise(deployment, "blue1")
    supervisor.arm(EPOCH, 0)
    return supervisor


def test_it_plays_with_no_pose_of_anything(deploy):
    supervisor = armed(deploy(ALONE))
    assert [stream.topic for stream in supervisor.vital.values()] == [TOPIC, "/blue1/joint_states"]
    decision = run(supervisor, range(20))[-1]
    assert (decision.fault, decision.step, *decision.readings["shirt"]) == (None, 19, 1)
    assert decision.readings.keys() == {"image", "odometry", "last_command", "shirt"}
    assert (decision.readings["image"] == ORANGE).all()


@pytest.mark.parametrize(("keys", "topic"), [("start: [0, 0, 0]", "/blue1/odom"), ("mocap: B", "/vrpn_mocap/B/pose")])
def test_a_pose_that_the_roster_names_is_needed_and_serves_the_geofence(deploy, keys, topic):
    supervisor = armed(deploy(f"referee: false\nblue: [{{name: blue1, {keys}}}]\nred: [red1]"))
    assert supervisor.vital["pose"].topic == topic
    assert run(supervisor, [0])[0].fault == "pose is missing"
    for tick, x, fault in ((1, 1.4, None), (2, 1.5, "outside the geofence")):
        supervisor.vital["pose"].receive(pose(EPOCH + tick / 10, x, 0), EPOCH + tick / 10)
        assert run(supervisor, [tick])[0].fault == fault


FAULTS = {
    "": lambda tick, now: None,
    "has stamps that do not advance": lambda tick, now: image(EPOCH, picture(tick)),
    "repeats one picture": lambda tick, now: image(now, picture(9)),
    "is grey": lambda tick, now: image(now, picture(tick)[..., :1] + tick, "mono8"),
    "holds no whole JPEG": lambda tick, now: Message(header=header(now), format="jpeg", data=bytes([tick])),
}


@pytest.mark.parametrize("cause", FAULTS)
def test_a_frozen_camera_stops_the_robot_then_disarms_it_and_is_named_before_a_flight(deploy, cause):
    supervisor = armed(deploy(ALONE))
    run(supervisor, range(10))
    decisions = run(supervisor, range(10, 20), FAULTS[cause])
    assert all(each.command.any() for each in decisions[:4])
    assert not any(each.command.any() for each in decisions[5:])
    assert supervisor.fault.startswith(f"image is stale: {TOPIC} {cause}" if cause else "image is stale")
    run(supervisor, range(20, 40), FAULTS[cause])
    assert not supervisor.armed
    findings = preflight.findings(supervisor, lambda _: [], lambda _: [], EPOCH + 3.9, 3.9)
    assert any(each.startswith(f"{TOPIC} {cause or 'is silent'}") for each in findings)


def stamped(early):
    """A camera whose stamps are `early(tick)` seconds before their arrival. It is silent where that is None."""
    return lambda tick, now: None if early(tick) is None else image(now - early(tick), picture(tick))


def camera_findings(supervisor, tick):
    findings = preflight.findings(supervisor, lambda _: [], lambda _: [], EPOCH + tick / 10, tick / 10)
    return [each for each in findings if TOPIC in each]


@pytest.mark.parametrize("microseconds", [0, 260_000, 620_000, 999_999])
def test_usb_cam_passes_preflight_and_plays_whenever_it_was_started(deploy, microseconds):
    """0.8.1 divides the microseconds of its starting time by 1000, so every stamp lacks the rest."""
    latency = np.random.default_rng(0).uniform(0.03, 0.12, 100)
    camera = stamped(lambda tick: (microseconds - microseconds / 1000) / 1e6 + latency[tick])
    supervisor = armed(deploy(ALONE))
    assert not any(each.fault for each in run(supervisor, range(60), camera))
    assert camera_findings(supervisor, 59) == []
    assert [bool(each.fault) for each in run(supervisor, range(60, 70), FAULTS[""])][5:] == [True] * 5


def test_pictures_older_than_any_driver_explains_are_stale(deploy):
    supervisor = armed(deploy(ALONE))
    assert {each.fault for each in run(supervisor, range(15), stamped(lambda _: 1.3))} == {"image is stale"}
    assert "1.30 s behind this clock" in camera_findings(supervisor, 14)[0]


@pytest.mark.parametrize("offset", [0.0, 0.4, 0.95])
@pytest.mark.parametrize("growth", [0.0021, 0.06])
def test_a_camera_that_falls_ever_further_behind_stops_the_robot(deploy, offset, growth):
    supervisor, ticks = armed(deploy(ALONE)), range(math.ceil(0.5 / growth) + 30)
    decisions = run(supervisor, ticks, stamped(lambda tick: offset + growth * tick))
    assert [bool(each.fault) for each in decisions] == [growth * tick > 0.5 for tick in ticks]
    assert supervisor.fault.startswith(f"image is stale: {TOPIC} has fallen 0.5")
    assert not supervisor.armed and camera_findings(supervisor, ticks[-1])


def test_a_new_offset_after_a_silence_disarms_the_robot_before_it_is_believed(deploy):
    """A driver that was started again cannot be told from a backlog, but the operator can then arm again."""
    supervisor, camera = armed(deploy(ALONE)), stamped(lambda tick: 0.1 if tick < 20 else None if tick < 30 else 0.9)
    assert not any(each.command.any() for each in run(supervisor, range(70), camera)[25:])
    assert not supervisor.armed and camera_findings(supervisor, 69) == []
    supervisor.arm(EPOCH + 7, 7)
    assert not any(each.fault for each in run(supervisor, range(70, 80), camera))


def jpeg(now, pixels):
    return Message(header=header(now), format="jpeg", data=cv2.imencode(".jpg", pixels[..., ::-1])[1].tobytes())


@pytest.mark.parametrize("encode", [image, jpeg])
@pytest.mark.parametrize(("by_profile", "by_colour"), [(True, False), (False, True), (True, True)])
def test_red_and_blue_are_swapped_back_once(encode, by_profile, by_colour):
    settings = CameraTopic(topic="image", type="sensor_msgs/msg/Image", rate=30, swap_red_blue=by_profile)
    colour = ColourFit(swap_red_blue=by_colour, matrix=((0.8, 0, 0), (0, 1, 0), (0, 0, 1)))
    stream = CameraStream(TOPIC, settings, Framer(CAMERA, colour=colour))
    stream.receive(encode(EPOCH, picture(0)[..., ::-1]), EPOCH)
    assert stream.reading()[15, 20].tolist() == pytest.approx([200, 120, 10], abs=3)


def test_one_damaged_picture_costs_no_memory(deploy):
    damaged = FAULTS["holds no whole JPEG"]
    decisions = run(armed(deploy(ALONE)), range(20), lambda tick, now: (damaged if tick == 8 else healthy)(tick, now))
    assert [each.step for each in decisions] == list(range(20))


def test_a_noiseless_camera_may_repeat_itself(deploy, tmp_path):
    (tmp_path / "gazebo.yaml").write_text((PROFILES / "turtlebot3.yaml").read_text() + "  noiseless: true\n")
    assert run(armed(deploy(ALONE + "profile: gazebo.yaml")), range(20), FAULTS["repeats one picture"])[-1].step == 19


def test_only_the_picture_that_a_step_uses_is_converted(deploy, monkeypatch):
    supervisor, converted = armed(deploy(ALONE)), []
    monkeypatch.setattr(
        supervisor.camera.framer, "frame", lambda each, _: converted.append(each) or picture(0)[:30, :40]
    )
    for number in range(3):
        supervisor.camera.receive(message := image(EPOCH + number / 100, picture(number)), EPOCH)
    run(supervisor, range(3), FAULTS[""])
    assert converted == [message]


@pytest.mark.parametrize(
    ("launch_file", "arguments", "topic", "colour"),
    [
        ("robot", {}, f"{TOPIC}/compressed", ORANGE[::-1]),
        ("robot", {"image_transport": "raw", "colour": "none"}, TOPIC, ORANGE),
        ("sim", {}, f"{TOPIC}/compressed", ORANGE[::-1]),
    ],
)
def test_the_roster_and_the_launch_choose_a_topic_and_a_calibration(tmp_path, launch_file, arguments, topic, colour):
    roster = tmp_path / "lab.yaml"
    roster.write_text("policy: toy.onnx\nimage_transport: compressed\nblue: [{name: blue1, colour: swap.yaml}]")
    arguments = arguments | {"roster": str(roster)} | ({"namespace": "blue1"} if launch_file == "robot" else {})
    parameters = json.loads(plan(launch_file, arguments, tmp_path)[0].parameters.read_text())["/**"]["ros__parameters"]
    camera = supervise(Deployment(Options(**parameters)), "blue1").camera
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


def test_usb_cams_own_topic_is_read_unless_it_could_be_another_robots(deploy):
    camera = supervise(deploy("blue: [blue1]\nimage_transport: compressed"), "blue1").camera
    assert camera.choose_topic({"/image_raw/compressed"}.__contains__) and camera.topic == "/image_raw/compressed"
    assert camera.choose_topic(lambda _: True) and camera.topic == f"{TOPIC}/compressed"
    camera = supervise(deploy("blue: [blue1, blue2]"), "blue1").camera
    assert not camera.choose_topic({"/image_raw"}.__contains__)
    assert camera.choose_topic({"/blue1/image_raw"}.__contains__)
