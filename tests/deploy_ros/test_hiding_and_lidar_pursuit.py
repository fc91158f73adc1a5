"""Onboard: the referee and the senses of hide-and-seek, and pursuers that have no motion capture."""

import cmath
import shutil
from pathlib import Path

import pytest

import rondo_ros
from rondo_assets import shipped_policies
from rondo_core.errors import RondoError
from rondo_ros.config.deployment import Deployment
from rondo_ros.config.options import Options
from rondo_ros.referee.referee import Referee
from rondo_ros.referee.state import MatchState
from tests.deploy_ros import messages
from tests.deploy_ros.drivers import supervise

APART = {
    "blue1": (0.5, 0.5),
    "blue2": (-0.3, 0.1),
    "blue3": (-1.5, -1.5),
    "red1": (0.5, 0),
    "box1": (1.7, 1.7),
    "box2": (-1.7, 1.7),
}
"""The shipped roster has a wall between blue2 and red1."""


def deployment(folder, name, *changes, **options):
    for policy, path in shipped_policies().items():
        if policy.startswith(name) or policy == "pursuit":
            shutil.copy(path, folder)
    text = (Path(rondo_ros.__file__).with_name("rosters") / f"{name}.yaml").read_text()
    for old, new in changes:
        assert old in text
        text = text.replace(old, new)
    (folder / "lab.yaml").write_text(text)
    return Deployment(Options(roster=str(folder / "lab.yaml"), **options))


class Match:
    def __init__(self, folder):
        self.referee, self.now = Referee(deployment(folder, "hide-and-seek")), 100.0
        self.referee.start(self.now)

    def judge(self, seconds=0.1, **places):
        for _ in range(round(10 * seconds)):
            self.now += 0.1
            for name, (x, y) in (APART | places).items():
                self.referee.bodies.streams[name].receive(messages.pose(self.now, x + 1e-6 * self.now, y), self.now)
            self.referee.judge(self.now)
        return self.referee.state


def test_the_referee_finds_a_hider_whom_two_see_past_walls_and_boxes(tmp_path):
    match = Match(tmp_path)
    assert match.judge(1.5, blue3=(0.5, -0.8)).phase == "countdown"
    assert match.referee.concern == "the seekers already see red1"
    assert match.judge(0.5).phase == "playing"
    assert match.judge(blue3=(0.5, -0.8), box1=(0.5, -0.4)).phase == "playing"
    state = match.judge(blue3=(0.5, -0.8))
    assert (state.phase, state.score, state.captured) == ("over", (1, 0), {"red1"})


def test_the_hider_wins_when_time_is_up(tmp_path):
    match = Match(tmp_path)
    assert match.judge(match.referee._seconds + 2).score == (0, 1)


def play(supervisor, now, feed):
    """One step of a match, in which `feed` gives the message of each topic."""
    for stream in (*supervisor.streams, *supervisor.radio):
        if message := feed(stream.topic):
            stream.receive(message, now)
    supervisor.watchdog_heard = now
    supervisor.follow(MatchState(number=1, phase="playing"), now)
    return supervisor.step(now, now)


def scan(now):
    return messages.scan(now, [2 + 1e-3 * ((now * 10 + beam) % 7) for beam in range(360)])


@pytest.mark.parametrize(("name", "sees"), [("blue1", 1), ("blue2", 0), ("blue3", 0)])
def test_a_seeker_is_told_only_of_a_hider_in_its_sight(tmp_path, name, sees):
    supervisor = supervise(deployment(tmp_path, "hide-and-seek"), name)
    supervisor.arm(100, 100)

    def feed(topic):
        still = messages.joints(now, wheel_left_joint=0, wheel_right_joint=0)
        poses = {f"/vrpn_mocap/{body}/pose": messages.pose(now, x + 1e-6 * now, y) for body, (x, y) in APART.items()}
        return (poses | {f"/{name}/joint_states": still, f"/{name}/scan": scan(now)}).get(topic)

    for now in (100.1, 100.2):
        decision = play(supervisor, now, feed)
    assert decision.fault is None
    assert (decision.readings["opponents"][0, -1], decision.readings["teammates"][:, -1].sum()) == (sees, 2)


def test_a_pursuer_hears_a_teammate_from_where_that_stood_as_it_spoke(tmp_path):
    supervisor = supervise(deployment(tmp_path, "pursuit-lidar"), "blue1")
    assert {stream.topic for stream in (*supervisor.streams, *supervisor.radio)} == {
        *("/blue1/odom", "/blue1/scan", "/blue2/arena_pose", "/blue3/arena_pose", "/blue2/message", "/blue3/message")
    }
    supervisor.arm(100, 100)

    def feed(topic):
        return {
            "/blue1/odom": messages.odometry(now, 1e-6 * now, 0),
            "/blue1/scan": scan(now),
            "/blue2/arena_pose": messages.pose(now, -1.2, 0, yaw=2 * (now - 100)),
            "/blue2/message": step == 6 and messages.words(100.31, supervisor.radio.language, *[0.5] * 7),
        }.get(topic)

    for step in range(1, 7):
        decision = play(supervisor, now := 100 + step / 10, feed)
    assert decision.fault is None and decision.readings.keys() >= {"odometry", "scan", "messages"}
    assert "walls" not in decision.readings
    (x, y, ahead, left, *_, present), absent = decision.readings["messages"]
    assert [x, y, cmath.phase(complex(ahead, left)), present] == pytest.approx([0, -1.1, 0.6, 1], abs=0.01)
    assert not absent.any()


@pytest.mark.parametrize(
    ("name", "change", "message"),
    [
        ("pursuit-lidar", ("{name: blue1,", "{name: blue1, policy: pursuit.onnx,"), "reads motion capture"),
        (
            "pursuit-lidar",
            ("policy: pursuit-lidar.onnx", "game: {motion_capture: false}\npolicy: pursuit.onnx"),
            "reads motion capture",
        ),
        ("pursuit-lidar", ("{name: blue2, start: [-1.2, 0, 0]}", "blue2"), "give blue2 a 'start'"),
        ("hide-and-seek", ("[blue1, blue2, blue3]", "[blue1]"), "it takes 2 blue robots"),
        ("hide-and-seek", ("red: [red1]", "red: [red1]\nobstacles: [pillar]"), "hide-and-seek does not have"),
    ],
)
def test_a_roster_that_cannot_be_played_is_refused(tmp_path, name, change, message):
    with pytest.raises(RondoError, match=message):
        deployment(tmp_path, name, change).hardware("blue1")


@pytest.mark.parametrize("name", ["pursuit-lidar", "hide-and-seek"])
def test_one_robot_of_such_a_team_can_be_excited_alone(tmp_path, name):
    alone = deployment(tmp_path, name, excite=True, namespace="blue1")
    assert [*alone.robots] == ["blue1"] and supervise(alone, "blue1").radio is None
