"""Which policy drives which robot, in which game."""

import hashlib
import json

import pytest

from rondo_core.errors import RondoError
from rondo_ros.config.deployment import PROFILES, Deployment
from rondo_ros.config.options import Options
from rondo_ros.plan import plan
from tests.deploy_ros.conftest import TEAMS
from tests.deploy_ros.toy_policy import write_toy_policy


@pytest.fixture(autouse=True)
def policies(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_toy_policy(tmp_path / "evader.onnx", team="red")
    write_toy_policy(tmp_path / "ours.onnx", game="soccer", teams=(2, 2))
    write_toy_policy(tmp_path / "theirs.onnx", game="soccer", teams=(1, 0))
    write_toy_policy(tmp_path / "hasty.onnx", control_rate=20)


def players(tmp_path, launch_file, lab=None, **arguments):
    """The file that each policy node of a launch would load."""
    if lab:
        (tmp_path / "lab.yaml").write_text(lab)
        arguments["roster"] = "lab.yaml"
    files = {}
    for node in plan(launch_file, arguments, tmp_path):
        if node.executable == "policy":
            options = Options(**json.loads(node.parameters.read_text())["/**"]["ros__parameters"])
            files[node.namespace[1:]] = Deployment(options).lineup.policy(node.namespace[1:]).path.stem
    return files


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ({"policy": "ours.onnx"}, {"blue1": "ours", "blue2": "ours"}),
        ({"policy": "theirs.onnx"}, {"blue1": "theirs"}),
        ({"policy": "scripted", "opponent": "ours.onnx"}, {"red1": "ours", "red2": "ours"}),
        ({"policy": "evader.onnx"}, {"red1": "evader"}),
        ({"policy": "evader.onnx", "opponent": "toy.onnx"}, {"blue1": "toy", "blue2": "toy", "red1": "evader"}),
    ],
)
def test_a_simulation_from_policy_files_alone(policy, tmp_path, arguments, expected):
    assert players(tmp_path, "sim", **arguments) == expected


def test_sides_and_single_robots_have_their_own_policies(tmp_path):
    lab = "policy: ours.onnx\nopponent: theirs.onnx\nblue: [a, {name: b, policy: theirs.onnx}]\nred: [c]"
    assert players(tmp_path, "team", lab) == {"a": "ours", "b": "theirs", "c": "theirs"}
    assert players(tmp_path, "sim", lab, opponent="scripted") == {"a": "ours", "b": "theirs"}
    assert players(tmp_path, "robot", lab, namespace="c") == {"c": "theirs"}
    assert players(tmp_path, "robot", lab, namespace="c", policy="ours.onnx") == {"c": "ours"}


def test_a_visiting_team_keeps_its_policy_to_itself(tmp_path):
    lab = "policy: ours.onnx\nblue: [a]\nred: [{name: b, onboard: true}, c]"
    assert players(tmp_path, "team", lab) == {"a": "ours"}
    assert [robot.name for robot in Deployment(Options(roster="lab.yaml")).lineup.driven] == ["a", "b"]
    (tmp_path / "ours.onnx").unlink()
    assert players(tmp_path, "robot", lab, namespace="b", policy="theirs.onnx") == {"b": "theirs"}


def test_a_robot_vouches_for_its_own_policy_alone(deploy, policy):
    deployment = deploy()
    robots = deployment.match_info([deployment.entrant("blue2")]).robots
    assert [(robot.team, robot.policy_sha256) for robot in robots] == [
        (0, None),
        (0, hashlib.sha256(policy.read_bytes()).hexdigest()),
        (1, None),
    ]


def test_the_soccer_example_as_windows_saves_it(tmp_path):
    write_toy_policy(tmp_path / "soccer-2v2.onnx", game="soccer")
    text = (PROFILES.parent / "rosters" / "soccer.yaml").read_text()
    (tmp_path / "lab.yaml").write_text(text, encoding="utf-8-sig", newline="\r\n")
    assert list(players(tmp_path, "team", roster="lab.yaml")) == ["blue1", "blue2", "red1", "red2"]


@pytest.mark.parametrize(
    ("keys", "topic", "kind", "rate"),
    [
        ("", "/vrpn_mocap/ball/pose", "PoseStamped", 50),
        ("ball: Orange\nmocap: {topic: '/qtm/{name}', rate: 100}", "/qtm/Orange", "PoseStamped", 100),
        ("ball: {topic: /camera/ball, type: geometry_msgs/msg/PointStamped}", "/camera/ball", "PointStamped", 50),
    ],
)
def test_where_the_ball_is_tracked(deploy_soccer, keys, topic, kind, rate):
    source = deploy_soccer(TEAMS + keys).pose_sources()["ball"]
    assert (source.topic, source.settings.type.split("/")[-1], source.settings.rate) == (topic, kind, rate)


@pytest.mark.parametrize(
    ("policy_name", "keys", "message"),
    [
        ("toy", "game: {name: soccer}", "toy.onnx plays pursuit, but lab.yaml is for soccer"),
        ("toy", "game: {goal_width: 1}", "plays pursuit, but lab.yaml sets game.goal_width, which is for soccer"),
        ("toy", "ball: ball", "plays pursuit, but lab.yaml has a ball"),
        ("ours", "obstacles: [pillar]", "plays soccer, but lab.yaml lists obstacles"),
        ("ours", "game: {name: socer}", "game.name: there is no game 'socer'; did you mean 'soccer'"),
        ("ours", "game: {goal_widht: 1}", "lab.yaml, line 4: game.goal_widht: unknown key; did you mean 'goal_width'"),
        ("ours", "game: soccer", "game: should be a section"),
        ("ours", "arena: {size: [3, 1.2]}", "lab.yaml, line 4: arena.size must be over 1.4 m each way"),
        ("ours", "ball: red1", "'red1' is listed 2 times"),
        ("ours", "ball: {topc: /ball}", "ball.topc: unknown key; did you mean 'topic'"),
        ("ours", "opponent: toy.onnx", "toy.onnx plays pursuit, not soccer"),
        ("toy", "opponent: toy.onnx", "toy.onnx plays the pursuers, not the evaders"),
        ("evader", "opponent: hasty.onnx", "hasty.onnx runs at 20 Hz, and the match at 10 Hz"),
    ],
)
def test_a_policy_that_does_not_fit_the_roster(policy, tmp_path, policy_name, keys, message):
    with pytest.raises(RondoError, match=message):
        players(tmp_path, "team", f"policy: {policy_name}.onnx\n{TEAMS}{keys}")


@pytest.mark.parametrize(
    ("teams", "message"),
    [
        (TEAMS, "no policy drives red1"),
        ("blue: [blue1]", "lists no red robot"),
        ("blue: [ball]\nred: [red1]", "what the log calls the ball"),
    ],
)
def test_teams_that_cannot_play(policy, tmp_path, teams, message):
    with pytest.raises(RondoError, match=message):
        players(tmp_path, "robot", f"policy: toy.onnx\n{teams}", namespace="red1")


def test_a_rosters_controller_is_found_beside_it_and_plays_the_other_side(tmp_path):
    (tmp_path / "lab").mkdir()
    (roster := tmp_path / "lab" / "lab.yaml").write_text("opponent: mine.py:act\nblue: [blue1]\nred: [red1]\n")
    lineup = Deployment(Options(policy="evader.onnx", roster=str(roster))).lineup
    assert lineup.coded == (f"{roster.parent.resolve()}/mine.py:act", "scripted")
    assert [robot.name for robot in lineup.driven] == ["red1"]
