import io
import json
from argparse import Namespace

import numpy as np
import pytest
from mcap.writer import CompressionType, Writer
from PIL import Image

from rondo_core.arena import Arena
from rondo_core.controller import Decision
from rondo_core.errors import RondoError
from rondo_core.games.pursuit import PursuitRules
from rondo_core.log.bag import Bag
from rondo_core.log.format import Entrant, Event
from rondo_core.log.reader import read_log
from rondo_core.log.writer import LogWriter
from rondo_launch.commands.options import bag_translator
from rondo_ros.config.match_config import MatchConfig
from rondo_ros.recording.recording import encode_decision
from rondo_ros.referee.state import MatchState
from tests.replay import bags
from tests.replay.bags import EPOCH, drive, write_bag, write_parts


def read(path, profile="turtlebot3", roster=None):
    return read_log(path, bag_translator(Namespace(profile=profile, roster=roster)))


def ticks(log):
    """Which of `drive`'s poses of blue1 it has."""
    time, x = log.poses["blue1"][:, :2].T
    np.testing.assert_allclose(x, 0.2 * (time - EPOCH) - 1, atol=1e-6)
    return np.round((time - EPOCH) * 20).astype(int).tolist()


@pytest.mark.parametrize(
    ("storage", "compression"),
    [(storage, mode) for storage in ("MCAP", "SQLITE3") for mode in ("NONE", "FILE", "MESSAGE")]
    + [("MCAP", "STORAGE")],
)
def test_every_kind_of_bag_gives_what_was_recorded(tmp_path, storage, compression):
    folder = write_bag(tmp_path / "run", drive(1), storage, compression).rename(tmp_path / "my run #1 ?%")
    for path in (folder, *folder.iterdir()):
        log = read(path)
        assert (log.complete, ticks(log), log.info.control_rate) == (True, list(range(21)), 10)
        assert [(each.name, each.team, each.radius) for each in log.info.robots] == [
            ("blue1", 0, 0.105),
            ("red1", 1, 0.105),
        ]
        _, last = log.decisions["blue1"][10]
        np.testing.assert_allclose([last.command, last.readings["odometry"]], [[0.2, 0.5]] * 2)


@pytest.mark.parametrize("storage", ["MCAP", "SQLITE3"])
def test_parts_join_in_order_and_lost_ones_are_named(tmp_path, storage):
    parts = write_parts(tmp_path / "run", drive(1), 11, storage, "FILE")
    assert ticks(read(tmp_path / "run")) == list(range(21))
    assert ticks(read(parts[1])) == [2, 3]
    parts[2].unlink()
    parts[5].write_bytes(b"")
    log = read(tmp_path / "run")
    assert ticks(log) == [tick for tick in range(21) if tick // 2 not in (2, 5)]
    assert [(loss.cause, round(loss.start - EPOCH, 2), round(loss.end - EPOCH, 2)) for loss in log.losses] == [
        (f"has a part, {parts[2].name}, that is missing", 0.15, 0.3),
        (f"has a part, {parts[5].name}, that is empty", 0.45, 0.6),
    ]


@pytest.mark.parametrize("storage", ["MCAP", "SQLITE3"])
def test_a_recorder_that_died_leaves_a_bag_that_is_read(tmp_path, storage):
    folder = write_bag(tmp_path / "run", drive(), storage)
    (folder / "metadata.yaml").unlink()
    (part,) = folder.iterdir()
    part.write_bytes(part.read_bytes()[: part.stat().st_size * 2 // 3])
    log = read(folder)
    assert 20 < len(ticks(log)) < 60
    for tick in set(range(61)) - set(ticks(log)):
        assert any(loss.start - 0.01 < EPOCH + tick / 20 < (loss.end or np.inf) + 0.01 for loss in log.losses)


def test_a_damaged_page_of_sqlite3_costs_only_its_rows(tmp_path):
    (part,) = write_bag(tmp_path / "run", drive(), "SQLITE3").glob("*.db3")
    content = bytearray(part.read_bytes())
    page = content.index(b"base_footprint", len(content) * 2 // 3) // 4096 * 4096
    content[page : page + 4096] = bytes(4096)
    part.write_bytes(content)
    log = read(part)
    assert {0, 60} < set(ticks(log)) < set(range(61))
    assert len(ticks(log)) > 50
    assert len(log.losses) == 1


def test_an_mcap_without_chunks_is_read_past_damage(tmp_path):
    with (path := tmp_path / "fast.mcap").open("wb") as file:
        writer = Writer(file, use_chunking=False, compression=CompressionType.NONE)
        writer.start("ros2")
        channel = writer.register_channel(
            "/count", "cdr", writer.register_schema("std_msgs/msg/String", "ros2msg", b"")
        )
        for number in range(100):
            writer.add_message(channel, EPOCH * 10**9 + number, b"number %d" % number, 0)
        writer.finish()
    content = path.read_bytes()
    start, end = content.index(b"number 40") + 9, content.index(b"number 42")
    path.write_bytes(content[:start] + bytes(end - start) + content[end:])
    bag = Bag(path)
    assert [int(data.split()[1]) for *_, data in bag.records()] == [*range(41), *range(43, 100)]
    assert len(bag.losses) == 1


def test_rondos_own_topics_give_the_game_the_score_and_the_steps(tmp_path, replay):
    """The robot's clock is 40 s ahead of the recorder's, and the referee's 7 s behind."""
    venue = MatchConfig(game=PursuitRules(capture_radius=0.4), arena=Arena(size=(4, 2), obstacles=0))
    capture = Event(kind="capture", robots=("blue1", "red1"))
    events = [(0.5, Event(kind="start")), (2.5, capture), (2.5, Event(kind="end", winner="blue"))]
    entrant = Entrant(name="blue1", team=0, radius=0.2, player="mine.onnx")
    rows = [*drive(ahead=40), (EPOCH, "/blue1/entrant", bags.text(entrant.model_dump_json()))]
    for step in range(31):
        time, past = EPOCH + step / 10, [(EPOCH + when - 7, event) for when, event in events if when <= step / 10]
        state = MatchState(phase=["idle", "playing", "", "over"][len(past)], events=past, venue=venue)
        rows.append((time, "/match/state", bags.text(state.model_dump_json())))
        if 5 <= step <= 25:
            decision = Decision({}, np.zeros(2), step, "odometry is stale" if step == 9 else None)
            rows.append((time, "/blue1/decision", bags.text(encode_decision(1, time + 40, decision))))
    _, output, errors = replay(write_bag(tmp_path / "run", rows), "--profile", "turtlebot3", "--json")
    result = json.loads(output)
    assert (result["score"], result["mean_seconds_to_capture"]) == ({"blue": 1, "red": 0}, 2)
    assert result["logs"][0]["robot_clocks"] == [
        {"robot": "blue1", "offset": 40},
        {"robot": "the referee", "offset": -7},
    ]
    keys = ("player", "distance", "control_rate", "dropped_readings")
    assert [result["robots"][0][key] for key in keys] == ["mine.onnx", 0.4, 10, 1]
    assert [event["time"] for event in result["events"] if event["kind"] == "guard stop"] == [0.9]
    assert len(errors.splitlines()) == 2


def test_each_robots_own_bag_merges_with_the_others_and_with_a_log(tmp_path, replay, chase):
    second = [(time + 9, topic, message) for time, topic, message in drive(robot="/blue2", ahead=9)]
    paths = write_bag(tmp_path / "one", drive()), write_bag(tmp_path / "two", second, "SQLITE3")
    result = json.loads(replay(*paths, "--profile", "turtlebot3", "--json")[1])
    assert (result["logs"][1]["clock_offset"] - result["logs"][0]["clock_offset"], result["seconds"]) == (9, 3)
    assert {robot["name"]: robot["control_rate"] for robot in result["robots"]} == {
        "blue1": 10,
        "blue2": 10,
        "red1": None,
    }
    with LogWriter(log := tmp_path / "referee.mcap", chase.info(source="ros")) as writer:
        writer.event(EPOCH * 10**9, Event(kind="start"))
        writer.event((EPOCH + 2) * 10**9, Event(kind="end", winner="red"))
    result = json.loads(replay(paths[0], log, "--profile", "turtlebot3", "--json")[1])
    assert (result["score"]["red"], result["robots"][0]["distance"]) == (1, 0.4)


def test_a_roster_places_a_driver_without_a_namespace(tmp_path):
    roster = tmp_path / "my lab.yaml"
    roster.write_text("profile: turtlebot3\narena: {size: [5, 4]}\nblue: [{name: bob, start: [1, 1, 1.5707963]}]\n")
    bag = write_bag(tmp_path / "run", drive(1, robot="", mocap=False))
    log = read(bag, None, roster)
    assert log.info.arena.size == (5, 4)
    np.testing.assert_allclose(log.poses["bob"][-1, 1:], [1, 1.2, np.pi / 2], atol=1e-6)
    assert list(read(bag).poses) == ["robot"]
    tracked = read(write_bag(tmp_path / "tracked", drive(1, robot="")))
    assert (list(tracked.poses), list(tracked.decisions)) == (["blue1", "red1"], ["blue1"])


def test_a_humanoids_joints_are_matched_by_name_and_its_camera_is_kept(tmp_path):
    Image.new("RGB", (640, 480), (200, 100, 0)).save(picture := io.BytesIO(), "JPEG")
    rows = []
    for step in range(8):
        time, jpeg = EPOCH + step / 40, np.frombuffer(picture.getvalue(), np.uint8)
        frame = bags.new("sensor_msgs/CompressedImage", bags.header(time), "jpeg", jpeg)
        rows += [
            (time, "/red1/usb_cam_node/image_raw/compressed", frame),
            (time, "/red1/robotis/present_joint_states", bags.joints(time, ["knee", "hip"], [step, -1])),
            (time, "/red1/robotis/set_joint_states", bags.joints(time, ["hip", "knee"], [0.1, 0.2])),
        ]
    log = read(write_bag(tmp_path / "run", rows), "op3")
    (robot,), (_, last) = log.info.robots, log.decisions["red1"][7]
    assert (robot.team, robot.joints, log.info.control_rate) == (1, ("hip", "knee"), 40)
    assert (last.command.tolist(), last.readings["joint_angles"].tolist()) == ([0.1, 0.2], [-1, 7])
    np.testing.assert_allclose(last.readings["image"], np.tile([200, 100, 0], (60, 80, 1)), atol=2)
    assert "has no /red1/robotis/open_cr/imu" in log.notes


def test_usb_cams_own_topic_is_read_with_the_rosters_order_of_colours(tmp_path):
    Image.new("RGB", (64, 48), (0, 100, 200)).save(picture := io.BytesIO(), "PNG")
    rows, png = drive(1), np.frombuffer(picture.getvalue(), np.uint8)
    for time in EPOCH + np.arange(10) / 10:
        frame = bags.new("sensor_msgs/CompressedImage", bags.header(time), "png", png)
        rows.append((time, "/blue1/image_raw/compressed", frame))
    (roster := tmp_path / "lab.yaml").write_text("swap_red_blue: true\nblue: [blue1]\nred: [red1]")
    log = read(write_bag(tmp_path / "run", rows), roster=roster)
    assert log.decisions["blue1"][5][1].readings["image"][0, 0].tolist() == [200, 100, 0]


def test_simulated_time_is_followed(tmp_path):
    rows = drive(1)
    rows = [(time, "/clock", bags.new("rosgraph_msgs/Clock", bags.stamp(time))) for time, *_ in rows[::5]] + rows
    log = read(write_bag(tmp_path / "run", [(500 + (time - EPOCH) * 8, *rest) for time, *rest in rows]))
    assert (ticks(log), log.offsets, log.info.control_rate) == (list(range(21)), {}, 10)


def test_silent_sensors_wrong_types_and_jumping_stamps_are_named(tmp_path, replay):
    rows = [row for row in drive(2) if "joint_states" not in row[1] or not 0.52 < row[0] - EPOCH < 0.83]
    bag = write_bag(tmp_path / "run", rows + drive(3, ahead=900)[len(drive(2)) :])
    _, output, errors = replay(bag, "--profile", "turtlebot3", "--json")
    robot = json.loads(output)["robots"][0]
    assert (robot["dropped_readings"], robot["missed_steps"], robot["control_rate"]) == (3, 0, 10)
    assert "stamps that jump on '/blue1/cmd_vel'" in errors
    assert "has no /match/state to give the game and the score" in errors
    errors = replay(bag, "--profile", "turtlebot3-twist")[2]
    assert "has /blue1/cmd_vel as geometry_msgs/msg/TwistStamped, not geometry_msgs/msg/Twist" in errors


def test_what_cannot_be_read_is_refused_with_the_cause(tmp_path, chase):
    bag = write_bag(tmp_path / "run", [(EPOCH, "/chatter", bags.text("hello"))])
    (tmp_path / "nothing").mkdir()
    chase.write("a.mcap", steps=[]), chase.write("b.mcap", steps=[])
    for path, profile, message in (
        (bag, None, "name its topics with --profile"),
        (bag, "turtlebot", "did you mean 'turtlebot3'"),
        (bag, "turtlebot3", "such as /<robot>/cmd_vel; it has '/chatter'"),
        (write_bag(tmp_path / "empty", [], "SQLITE3"), "turtlebot3", "a bag with no messages"),
        (tmp_path / "nothing", "turtlebot3", "not a bag"),
        (tmp_path, "turtlebot3", "several logs"),
    ):
        with pytest.raises(RondoError, match=message):
            read(path, profile)
