import math

import numpy as np
import pytest

from rondo_core.arena import Arena
from rondo_core.errors import RondoError
from rondo_core.log.format import Entrant, Event
from rondo_core.log.reader import MAX_LOG_BYTES
from rondo_core.log.writer import LogWriter
from rondo_replay.match.match import load_match
from rondo_replay.match.track import Track
from rondo_replay.report.statistics import match_statistics

EPOCH = 1_798_000_000_123_456_789


def figures(*paths):
    return {key: value for key, value in match_statistics(load_match(list(paths))).items() if key != "logs"}


@pytest.mark.parametrize("origin", [0, EPOCH])
def test_figures_are_those_of_the_motion(chase, origin):
    result = figures(chase.write(origin=origin))
    assert (result["seconds"], result["score"], result["warnings"]) == (4.1, {"blue": 1, "red": 1}, [])
    assert result["mean_seconds_to_capture"] == 2
    capture = {"seconds": 2, "pursuer": "blue1", "evader": "red1"}
    keys = ("start", "seconds", "winner", "captured_fraction", "captures", "failures")
    assert [[episode[key] for key in keys] for episode in result["episodes"]] == [
        [0, 2, "blue", 1, [capture], []],
        [2.1, 2, "red", 0, [], []],
    ]
    columns = ("captures", "distance", "mean_speed", "sight_share", "control_rate", "guard_stops")
    assert [[robot[key] for key in columns] for robot in result["robots"]] == [
        [1, 0.8, 0.2, 0.5, 10, []],
        [0, 1.0, 0.25, 0, 10, [{"reason": "odom is stale", "stops": 2, "steps": 6}]],
        [0, 0, 0, None, None, []],
    ]


def test_each_robots_log_and_a_recorders_merge_into_the_whole(chase):
    parts = [
        chase.write("blue1.mcap", origin=EPOCH, deciding=[0]),
        chase.write("blue2-before-restart.mcap", origin=EPOCH, deciding=[1], steps=range(25)),
        chase.write("blue2.mcap", origin=EPOCH, deciding=[1], steps=range(25, 42)),
        chase.write("recorder.mcap", origin=EPOCH, deciding=[], steps=range(10, 30)),
    ]
    whole = figures(chase.write())
    assert figures(*parts) == figures(*reversed(parts)) == figures(*parts, *parts) == whole


def test_logs_that_each_hold_part_of_the_time_merge(chase):
    halves = chase.write("a.mcap", steps=range(25)), chase.write("b.mcap", steps=range(15, 42))
    assert figures(*halves) == figures(chase.write())


def test_a_node_that_leaves_early_does_not_end_the_episode(chase, tmp_path):
    with LogWriter(early := tmp_path / "early.mcap", chase.info()) as log:
        log.event(0, Event(kind="start"))
        log.pose("red1", 0, 0.5, 0.5, 0.0)
        log.event(10**9, Event(kind="end"))
    assert figures(early, chase.write()) == figures(chase.write())
    assert [each["seconds"] for each in figures(early, chase.write(steps=range(5)))["episodes"]] == [1]


def test_repeats_that_arrive_late_count_once(chase):
    late = chase.write("late.mcap", origin=EPOCH + 30_000_000, deciding=[])
    merged, whole = figures(chase.write(origin=EPOCH), late), figures(chase.write())
    assert (merged["episodes"], merged["robots"]) == (whole["episodes"], whole["robots"])


@pytest.mark.parametrize(
    ("other", "reason"),
    [
        ({"origin": 60 * 10**9, "shift": 1.0, "steps": [3]}, "begins 56.2 s after"),
        ({"seed": 7}, "'seed'"),
        ({"arena": Arena(size=(9, 9))}, "'arena'"),
        ({"names": ("a", "b", "c")}, "different robots"),
        ({"shift": 0.001}, "'blue1' in different places"),
        ({"shift": 0.5, "origin": 10**7}, "'blue1' in different places"),
    ],
)
def test_logs_of_different_matches_are_refused(chase, other, reason):
    with pytest.raises(RondoError, match=f"different matches.*{reason}"):
        load_match([chase.write(), chase.write("other.mcap", **other)])


def test_policy_hashes_come_from_each_robots_own_log(chase):
    def write(name, hashes):
        robots = zip(chase.info().robots, hashes, strict=True)
        return chase.write(name, robots=[each.model_copy(update={"policy_sha256": h}) for each, h in robots])

    first = write("1.mcap", ["a", None, None])
    robots = figures(first, write("2.mcap", [None, "b", None]))["robots"]
    assert [robot["policy_sha256"] for robot in robots] == ["a", "b", None]
    with pytest.raises(RondoError, match="'blue1' different policies"):
        load_match([first, write("3.mcap", ["c", None, None])])


def test_a_cut_log_replays_up_to_the_cut_and_says_so(chase):
    path = chase.write(episodes=4)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    result = match_statistics(load_match([path]))
    assert result["logs"][0]["complete"] is False
    assert [event["time"] for event in result["events"] if event["kind"] == "damage"] == [result["seconds"]]
    assert result["logs"][0]["lost"] == [{"cause": "is cut or damaged", "start": result["seconds"], "end": None}]
    assert 2 < result["seconds"] < 8
    assert f"what came after {result['seconds']:.1f} s is lost" in result["warnings"][0]
    assert result["episodes"][0]["winner"] == "blue"


def test_episodes_that_the_log_holds_only_part_of(chase):
    result = figures(chase.write(steps=range(10, 31)))
    assert [(each["seconds"], each["winner"]) for each in result["episodes"]] == [(1, "blue"), (0.9, None)]
    assert "no start was logged" in result["warnings"][0]


def test_logs_with_nothing_to_replay(chase, tmp_path):
    with pytest.raises(RondoError, match="nothing to replay after the header"):
        load_match([chase.write(steps=[])])
    with LogWriter(tmp_path / "events.mcap", chase.info()) as log:
        log.event(0, Event(kind="start"))
    with pytest.raises(RondoError, match=r"events\.mcap: no poses"):
        load_match([tmp_path / "events.mcap"])


def test_limits(chase, tmp_path):
    with chase.write("huge.mcap", steps=[]).open("ab") as file:
        file.truncate(MAX_LOG_BYTES + 1)
    with pytest.raises(RondoError, match="over the limit"):
        load_match([tmp_path / "huge.mcap"])
    crowd = [Entrant(name=f"blue{number}", team=0, radius=0.1) for number in range(1001)]
    with pytest.raises(RondoError, match="more than 1,000"):
        load_match([chase.write(robots=crowd, steps=[])])


def test_lost_poses_and_jitter_are_not_driving(chase, tmp_path):
    noise = np.random.default_rng(0).normal(0, 0.001, (1201, 2))
    with LogWriter(tmp_path / "mocap.mcap", chase.info()) as log:
        for tick, (x, y) in enumerate(noise):
            x = math.nan if 400 < tick < 640 else x + 0.2 * tick / 120
            log.pose("blue1", tick * 10**9 // 120, x, y, 0.0)
    result = figures(tmp_path / "mocap.mcap")
    assert result["robots"][0]["distance"] == pytest.approx(0.2 * 8, rel=0.03)
    assert result["robots"][0]["mean_speed"] == pytest.approx(0.2, rel=0.02)
    assert result["robots"][1]["distance"] is None
    assert "239" in result["warnings"][0]
    assert "no poses of 'blue2'" in result["warnings"][1]


def test_interpolation_turns_the_short_way_and_crosses_no_jump_or_gap():
    track = Track.from_rows(np.array([[0, 0, 0, 3], [0.1, 0.02, 0, -3], [0.2, 2, 0, 0], [9, 2, 0, 0]]))
    position, heading = track.at(np.array([0.05, 0.14, 0.16, 5]))
    np.testing.assert_allclose(position, [0.01, 0.02, 2, np.nan])
    assert heading[0] == pytest.approx(-1)
