"""Motion capture in the forms that its drivers publish, and in the frames that they name."""

import math

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from rondo_core.errors import RondoError
from rondo_ros.control import preflight
from rondo_ros.inputs.bodies import Bodies
from tests.deploy_ros.conftest import TEAMS
from tests.deploy_ros.drivers import supervise
from tests.deploy_ros.messages import named_poses, point, rigid_bodies, spatial_pose, transforms

LEVEL, LEFT = (1.0, 0.0, 0.0, 0.0), (math.sqrt(0.5), 0.0, 0.0, math.sqrt(0.5))
FORMS = {
    "motion_capture_tracking": ("/poses", named_poses),
    "mocap4r2": ("/rigid_bodies", rigid_bodies),
    "tf": ("/tf", transforms),
}


def hear(bodies, message, now=1.0):
    for stream in bodies.streams.values():
        stream.receive(message, now)
    bodies.update()


@pytest.mark.parametrize("driver", FORMS)
def test_each_body_is_found_by_its_name_in_an_array(deploy, driver):
    topic, form = FORMS[driver]
    roster = f"mocap: {driver}\nblue: [blue1, {{name: blue2, mocap: 7}}]\nred: [red1]\nobstacles: [box-1]"
    bodies = Bodies(deploy(roster))
    assert {stream.topic for stream in bodies.streams.values()} == {topic}
    poses = {"wand": ((9, 9, 9), LEVEL), "7": ((0.5, -1, 0.1), LEFT), "blue1": ((1, 0, 0.1), LEVEL)}
    hear(bodies, form(1.0, poses | {"box-1": ((0, 1, 0), (math.nan,) * 4)}))
    assert bodies.tracks.position[0, :2] == pytest.approx([1, 0.5 - 1j])
    assert bodies.tracks.heading[0, :2] == pytest.approx([1, 1j])
    assert bodies.obstacles[0] == pytest.approx([1j])
    assert bodies.ages(1.25).tolist() == [0.25, 0.25, math.inf]
    assert bodies.streams["red1"].complaint == "has no body 'red1'; it has wand, 7, blue1, box-1"


def test_a_single_marker_will_do_only_for_a_robot_that_no_policy_drives(deploy):
    bodies = Bodies(deploy(TEAMS + "mocap: motion_capture_tracking"))
    hear(bodies, named_poses(1.0, dict.fromkeys(("blue1", "red1"), ((1, 0, 0), (math.nan,) * 4))))
    assert bodies.ages(1.0).tolist() == [math.inf, math.inf, 0]


def test_a_type_alone_finds_its_topic_and_the_ball_may_have_its_own(deploy_soccer):
    mocap = "mocap: {type: mocap4r2_msgs/msg/RigidBodies}\n"
    for ball, topic, kind in (
        ("ball: 3", "/rigid_bodies", "RigidBodies"),
        ("ball: {topic: /camera/ball}", "/camera/ball", "PoseStamped"),
        ("ball: {type: tf2_msgs/msg/TFMessage}", "/tf", "TFMessage"),
    ):
        sources = deploy_soccer(TEAMS + mocap + ball).pose_sources()
        assert (sources["blue1"].topic, sources["ball"].topic) == ("/rigid_bodies", topic)
        assert sources["ball"].settings.type.endswith(kind)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ("mocap: mocap4ros", "did you mean 'mocap4r2'"),
        ("mocap: {topic: /poses}", "set mocap.type to one of motion_capture_tracking_interfaces"),
        ("mocap: {topic: '/{name}/tf', type: tf2_msgs/msg/TFMessage}", "the one topic that carries all"),
        ("obstacles: [7]", "'7' goes into a topic's name"),
    ],
)
def test_a_bad_section(deploy, keys, message):
    with pytest.raises(RondoError, match=message):
        deploy(TEAMS + keys)


def test_the_check_before_a_flight_points_to_the_driver_that_is_running(deploy):
    running = {"/poses": [preflight.Endpoint("", "reliable", "volatile")]}
    findings = preflight.findings(
        supervise(deploy(), "blue1"), lambda topic: running.get(topic, []), lambda _: [], 1, 1
    )
    assert any("set 'mocap: motion_capture_tracking' in the roster" in each for each in findings)


def quaternion(rotation):
    return tuple(rotation.as_quat(scalar_first=True))


@pytest.mark.parametrize(("keys", "arena"), [("", "arena"), ("mocap: {frame: pitch}", "pitch")])
def test_static_transforms_bring_a_pose_into_the_arena(deploy, keys, arena):
    rng, bodies = np.random.default_rng(0), Bodies(deploy(TEAMS + keys))
    (lab, tracker, body), places = Rotation.random(3, rng), rng.uniform(-1, 1, (3, 3))
    # The arena and the tracker both hang from the lab.
    links = {arena: (places[0], quaternion(lab)), "world": (places[1], quaternion(tracker))}
    bodies.frames.hear(transforms(0, links, frame="/lab"))
    stream = bodies.streams["blue1"]
    assert stream.receive(spatial_pose(1.0, places[2], quaternion(body)), 1.0)
    assert stream.value.point == pytest.approx(lab.inv().apply(tracker.apply(places[2]) + places[1] - places[0]))
    assert Rotation.from_quat(stream.value.orientation, scalar_first=True).approx_equal(lab.inv() * tracker * body)


@pytest.mark.parametrize(
    ("keys", "frames", "complaint"),
    [
        ("", ("world", "map"), None),
        ("", ("optitrack", "/optitrack"), None),
        ("mocap: {frame: odom}", ("odom", "odom"), None),
        ("", ("optitrack", "camera"), "is in the frame 'camera', and the arena's is 'optitrack'"),
        ("", ("world", "blue2/odom"), "give the robot a 'start'"),
        ("mocap: {frame: pitch}", ("pitch", "world"), "publish the transform between them on /tf_static"),
    ],
)
def test_a_pose_in_a_frame_that_may_lie_elsewhere_is_refused(deploy, keys, frames, complaint):
    first, second, _ = Bodies(deploy(TEAMS + keys)).streams.values()
    assert first.receive(spatial_pose(1.0, (1, 0, 0), frame=frames[0]), 1.0)
    assert second.receive(spatial_pose(1.0, (0, 1, 0), frame=frames[1]), 1.0) == (complaint is None)
    assert (complaint or "") in (second.complaint or "")


def test_a_ball_from_a_camera_that_is_heard_first_does_not_become_the_arenas_frame(deploy_soccer):
    bodies = Bodies(deploy_soccer(TEAMS + "ball: {topic: /ball, type: geometry_msgs/msg/PointStamped}"))
    for now in (1.0, 2.0):
        seen = point(now, 0.2, 0)
        seen.header.frame_id = "overhead"
        bodies.streams["ball"].receive(seen, now)
        assert bodies.streams["blue1"].receive(spatial_pose(now, (1, 0, 0)), now)
    assert "is in the frame 'overhead'" in bodies.streams["ball"].complaint
    bodies.frames.hear(transforms(0, {"overhead": ((0, 1, 0), LEFT)}))
    seen.header.stamp.sec = 3
    assert bodies.streams["ball"].receive(seen, 3.0) and bodies.streams["ball"].value.position == pytest.approx(1.2j)


@pytest.mark.parametrize(
    ("keys", "noise", "lost"), [("", 1e-4, True), ("", 0, False), ("noiseless: true", 1e-4, False)]
)
def test_a_hidden_body_that_is_repeated_is_lost(deploy, keys, noise, lost):
    stream, rng = Bodies(deploy(TEAMS + f"mocap: {{{keys}}}")).streams["red1"], np.random.default_rng(0)
    for tick in range(1, 101):
        if tick <= 50:
            place = rng.normal([tick / 100, tick / 200, 0.1], noise)
        stream.receive(spatial_pose(tick / 50, place), tick / 50)
    assert stream.age(2.0) == pytest.approx(1.0 if lost else 0.0)
