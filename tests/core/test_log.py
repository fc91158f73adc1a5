import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from mcap.reader import make_reader
from mcap.writer import Writer
from rosbags.typesys import Stores, get_types_from_msg, get_typestore
from scipy.spatial.transform import Rotation

from rondo_core.arena import Arena
from rondo_core.controller import Decision
from rondo_core.errors import RondoError
from rondo_core.games.pursuit import PursuitRules
from rondo_core.log import format as fmt
from rondo_core.log import pose_array
from rondo_core.log.format import Entrant, Event, MatchInfo
from rondo_core.log.reader import read_log
from rondo_core.log.upgrade import upgrade_log
from rondo_core.log.writer import LogWriter
from rondo_core.profile import read_profile
from rondo_ros.config.deployment import PROFILES

ROBOT = "lab/blue1"
INFO = MatchInfo(
    source="ros",
    game=PursuitRules(),
    arena=Arena(),
    robots=(Entrant(name=ROBOT, team=0, radius=0.1),),
    control_rate=10,
)
EPOCH = 1_798_000_000
OLD_LOG = Path(__file__).parents[1] / "formats" / "v1" / "match.mcap"


@pytest.fixture
def path(tmp_path):
    with LogWriter(tmp_path / "match.mcap", INFO) as log:
        log.event(EPOCH * 10**9, Event(kind="start"))
        for step in range(30):
            time = EPOCH * 10**9 + step * 10**8
            log.pose(ROBOT, time, step / 10, -1.0, -2.5)
            readings = {"opponents": np.arange(10.0).reshape(2, 5) + step, "teammates": np.empty((0, 5))}
            log.decision(ROBOT, time, Decision(readings, np.array([0.1, -step]), step, "stale" * (step == 7) or None))
    return tmp_path / "match.mcap"


def test_what_is_written_is_read(path):
    log = read_log(path)
    assert (log.info, log.complete, log.events) == (INFO, True, [(EPOCH, Event(kind="start"))])
    expected = [[step / 10, step / 10, -1, -2.5] for step in range(30)]
    np.testing.assert_allclose(log.poses[ROBOT] - [EPOCH, 0, 0, 0], expected, atol=1e-6)
    decisions = [decision for _, decision in log.decisions[ROBOT]]
    assert [(each.step, each.fault) for each in decisions[6:9]] == [(6, None), (7, "stale"), (8, None)]
    assert decisions[3].command.tolist() == [0.1, -3]
    assert decisions[3].readings["opponents"].tolist() == [[3, 4, 5, 6, 7], [8, 9, 10, 11, 12]]
    assert decisions[3].readings["teammates"].shape == (0, 5)


def test_a_humanoid_keeps_its_tilt_its_joints_and_its_targets(tmp_path):
    robot = Entrant(name=ROBOT, team=0, radius=0.1, model="op3", joints=("hip", "knee", "ankle"))
    x, y, z, w = Rotation.from_euler("ZYX", [2.0, 1.1, -0.7]).as_quat()
    with LogWriter(tmp_path / "legs.mcap", INFO.model_copy(update={"robots": (robot,)})) as log:
        log.pose(ROBOT, 10**9, 1.0, 2.0, 0.0, z=0.25, orientation=(w, x, y, z))
        log.joints(ROBOT, 10**9, ["knee", "neck", "hip"], [0.2, 0.9, 0.1])
        log.decision(ROBOT, 10**9, Decision({}, np.array([0.5, 0.25, -1.0], np.float32)))
        log.decision(ROBOT, 2 * 10**9, Decision({}, np.empty(0), fault="joint_states is missing"))
        with pytest.raises(ValueError, match="each of 3 joints"):
            log.joints(ROBOT, 10**9, robot.joints, [0.0])
    log = read_log(tmp_path / "legs.mcap")
    assert (log.complete, log.info.robots, log.joints[ROBOT].names) == (True, (robot,), robot.joints)
    np.testing.assert_allclose(log.poses[ROBOT], [[1, 1, 2, 2.0]])
    np.testing.assert_array_equal(log.attitudes[ROBOT], [[0.25, w, x, y, z]])
    np.testing.assert_array_equal(log.joints[ROBOT].rows, [[1, 0.1, 0.2, np.nan]])
    assert [each.command.tolist() for _, each in log.decisions[ROBOT]] == [[0.5, 0.25, -1], []]
    with log.path.open("rb") as file:
        types = {channel.topic: schema.name for schema, channel, _ in make_reader(file).iter_messages()}
    assert (
        types[f"/rondo_log/{ROBOT}/joint_targets"]
        == types[f"/rondo_log/{ROBOT}/joint_states"]
        == "sensor_msgs/msg/JointState"
    )
    assert f"/rondo_log/{ROBOT}/cmd_vel" not in types


def messages(path):
    """Each topic's last, decoded from the file's own schemas."""
    store, last = get_typestore(Stores.EMPTY), {}
    with path.open("rb") as file:
        reader = make_reader(file, validate_crcs=True)
        for schema in reader.get_summary().schemas.values():
            store.register(get_types_from_msg(schema.data.decode(), schema.name))
        for schema, channel, message in reader.iter_messages():
            last[channel.topic] = store.deserialize_cdr(message.data, schema.name)
    return last


def test_other_tools_decode_it_from_its_own_schemas(path):
    last = messages(path)
    assert last[f"/rondo_log/{ROBOT}/cmd_vel"].twist.angular.z == -29
    assert last[f"/rondo_log/{ROBOT}/pose"].header.stamp.sec == EPOCH + 2


def test_playing_a_log_publishes_nothing_that_a_driver_or_a_node_listens_to(tmp_path):
    """`ros2 bag play` publishes each channel under its own name."""
    robots = (Entrant(name="blue1", team=0, radius=0.1), Entrant(name="red1", team=1, radius=0.1, joints=("hip",)))
    with LogWriter(path := tmp_path / "all.mcap", INFO.model_copy(update={"robots": robots})) as log:
        log.event(0, Event(kind="start"))
        log.poses("robots", 0, np.ones((2, 7)))
        log.beliefs(0, np.ones((1, 7)))
        for robot, command in (("blue1", [0.2, 1.0]), ("red1", [0.5])):
            log.pose(robot, 0, 0, 0, 0)
            log.joints(robot, 0, ["hip"], [0.0])
            log.decision(robot, 0, Decision({"image": np.ones((2, 2, 3), np.uint8)}, np.array(command)))
    live = set()
    for profile in map(read_profile, PROFILES.glob("*.yaml")):
        for each in (profile, profile.namespaced()):
            channels = filter(None, [each.command, each.twist, each.pose, each.camera, *each.readings.values()])
            live |= {channel.resolve(robot.name) for channel in channels for robot in robots}
    played = messages(path).keys()
    assert {"/blue1/cmd_vel", "/red1/joint_states"} <= live
    assert len(played) == 13 and not played & live
    assert {topic.split("/")[1] for topic in played} == {"rondo_log"}


def records(path):
    with path.open("rb") as file:
        found = make_reader(file, validate_crcs=True).iter_messages(log_time_order=False)
        return [(channel.topic, schema.name, schema.data, each.log_time, each.data) for schema, channel, each in found]


def test_an_old_log_is_copied_whole_to_topics_that_are_safe_to_play(tmp_path):
    new = tmp_path / "new.mcap"
    assert upgrade_log(OLD_LOG, new) == []
    assert any(topic == "/blue1/cmd_vel" for topic, *_ in records(OLD_LOG))
    assert records(new) == [(f"/rondo_log{topic}", *rest) for topic, *rest in records(OLD_LOG)]
    assert read_log(new).info == read_log(OLD_LOG).info.model_copy(update={"format_version": 2})
    upgrade_log(new, tmp_path / "again.mcap")
    assert records(tmp_path / "again.mcap") == records(new)
    with pytest.raises(RondoError, match=r"new\.mcap exists"):
        upgrade_log(new, new)


def test_the_copy_of_a_damaged_log_has_the_steps_that_could_be_read(path):
    content = bytearray(path.read_bytes())
    content[len(content) // 2] ^= 0xFF
    path.write_bytes(content)
    (loss,) = upgrade_log(path, new := path.with_name("new.mcap"))
    old_steps, new_steps = ([each.step for _, each in read_log(log).decisions[ROBOT]] for log in (path, new))
    assert loss.cause == "is damaged" and new_steps == old_steps and 0 < len(old_steps) < 30


def test_a_velocity_goes_sideways_and_never_turns(tmp_path):
    drone = Entrant(name=ROBOT, team=0, radius=0.07, holonomic=True)
    with LogWriter(path := tmp_path / "drone.mcap", INFO.model_copy(update={"robots": (drone,)})) as log:
        log.decision(ROBOT, 0, Decision({}, np.array([0.25, -0.5])))
    twist = messages(path)[f"/rondo_log/{ROBOT}/cmd_vel"].twist
    assert (twist.linear.x, twist.linear.y, twist.angular.z) == (0.25, -0.5, 0)
    assert read_log(path).decisions[ROBOT][0][1].command.tolist() == [0.25, -0.5]


def test_a_swarms_poses_are_one_standard_message(tmp_path, monkeypatch):
    robots = tuple(Entrant(name=f"robot{number}", team=number % 2, radius=0.1) for number in range(6))
    angles = np.random.default_rng(0).uniform(-1.5, 1.5, (6, 3))
    poses = np.hstack([100 * angles, Rotation.from_euler("ZYX", angles).as_quat(scalar_first=True)])
    info, beliefs = INFO.model_copy(update={"robots": robots, "arena": Arena(obstacles=0)}), poses[:3]
    with LogWriter(path := tmp_path / "swarm.mcap", info) as log:
        log.poses("obstacles", 0, poses[:0])
        for time in (0, 25 * 10**8):
            log.poses("robots", time, poses)
        log.beliefs(10**9, beliefs)
        with pytest.raises(ValueError, match=r"shape \(6, 7\), not \(5, 7\)"):
            log.poses("robots", 0, poses[1:])
    decoded, log = messages(path), read_log(path)
    array = decoded["/rondo_log/robots/poses"]
    assert (array.header.frame_id, array.header.stamp.nanosec) == ("arena", 5e8)
    assert decoded["/rondo_log/obstacles/poses"].poses == []
    places = [(each.position, each.orientation) for each in array.poses]
    np.testing.assert_allclose([(p.x, p.y, p.z, q.w, q.x, q.y, q.z) for p, q in places], poses, atol=1e-4)
    np.testing.assert_allclose(log.poses["robot4"][1], [2.5, *poses[4, :2], angles[4, 0]], atol=1e-3)
    np.testing.assert_allclose(log.attitudes["robot4"][1], poses[4, 2:], atol=1e-4)
    np.testing.assert_allclose(log.beliefs[0][1], beliefs, rtol=1e-6)

    array.header.frame_id = "map"  # Another writer's bytes, with other padding.
    foreign = bytes(get_typestore(Stores.ROS2_JAZZY).serialize_cdr(array, fmt.POSES, little_endian=False))
    np.testing.assert_allclose(pose_array.decode(foreign, 6), poses, atol=1e-4)
    monkeypatch.setattr(fmt, "MAX_ARRAYED_POSES", 11)
    with pytest.raises(RondoError, match=r"swarm\.mcap holds more than 11 poses"):
        read_log(path)


@pytest.mark.parametrize("steps", [21, 25, 237])
def test_sigkill_loses_under_a_second(tmp_path, steps):
    script = """if True:
        import pathlib, sys
        from rondo_core.log.format import MatchInfo
        from rondo_core.log.writer import LogWriter
        log = LogWriter(pathlib.Path(sys.argv[1]), MatchInfo.model_validate_json(sys.argv[2]))
        for step in range(int(sys.argv[3])):
            log.pose("blue1", step * 10**8, float(step), 0.0, 0.0)
        print("written", flush=True)
        sys.stdin.read()"""
    command = [sys.executable, "-c", script, tmp_path / "killed.mcap", INFO.model_dump_json(), str(steps)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as writer:
        assert writer.stdout.readline() == "written\n"
        writer.kill()
        assert writer.wait() == -signal.SIGKILL
    log = read_log(tmp_path / "killed.mcap")
    kept = log.poses["blue1"][:, 1].tolist()
    assert not log.complete
    assert kept == list(range(len(kept)))
    assert len(kept) > steps - 10


def test_a_cut_anywhere_gives_a_true_beginning(path):
    content, whole = path.read_bytes(), read_log(path).poses[ROBOT]
    lengths = set()
    for place in range(1000, len(content), 211):
        path.write_bytes(content[:place])
        log = read_log(path)
        poses = log.poses.get(ROBOT, whole[:0])
        np.testing.assert_array_equal(poses, whole[: len(poses)])
        assert not log.complete
        lengths.add(len(poses))
    assert {5, 15, 25} <= lengths


def test_damage_anywhere_costs_half_a_second_and_says_which(path):
    content, whole, stretches = path.read_bytes(), read_log(path).poses[ROBOT], set()
    for place in range(1000, len(content), 211):
        path.write_bytes(content[:place] + bytes([content[place] ^ 0x55]) + content[place + 1 :])
        log = read_log(path)
        kept = np.isin(whole[:, 0], log.poses[ROBOT][:, 0])
        np.testing.assert_array_equal(log.poses[ROBOT], whole[kept])
        assert kept.sum() >= 25
        for _, decision in log.decisions[ROBOT]:
            assert (decision.readings["opponents"][0, 0], decision.command[1]) == (decision.step, -decision.step)
        for time in whole[~kept, 0]:
            (loss,) = log.losses
            assert (loss.start or 0) <= time <= (loss.end or np.inf)
            stretches.add(loss)
    assert len(stretches) >= 5


def foreign(path, **metadata):
    with path.open("wb") as file:
        writer = Writer(file)
        writer.start()
        if metadata:
            writer.add_metadata("rondo", metadata)
        writer.finish()


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda path: None, "No such file"),
        (lambda path: path.touch(), "empty"),
        (lambda path: path.write_text("robots: 3\n"), "not an MCAP file"),
        (foreign, "not a Rondo match log"),
        (lambda path: foreign(path, match='{"format_version": 3}'), "upgrade Rondo"),
    ],
)
def test_what_is_not_a_log_is_named(tmp_path, make, message):
    make(tmp_path / "bad.mcap")
    with pytest.raises(RondoError, match=rf"bad\.mcap.*{message}"):
        read_log(tmp_path / "bad.mcap")
