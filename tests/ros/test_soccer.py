"""Soccer through the nodes: on the mock of a floor, and against the simulator node."""

import numpy as np
import pytest

from rondo_core.log.reader import read_log
from rondo_core.policy_file import PolicyFile
from rondo_replay.analysis.verification import verify
from rondo_replay.match.match import load_match
from tests.deploy_ros.game_controller import Sender, packet
from tests.deploy_ros.toy_policy import write_toy_policy
from tests.ros.console import wait_for, winner
from tests.ros.floor import Floor


def test_a_goal_on_the_floor(console, nodes, tmp_path):
    write_toy_policy(tmp_path / "ours.onnx", game="soccer")
    roster = tmp_path / "lab.yaml"
    roster.write_text("policy: ours.onnx\nblue: [blue1]\nred: [red1]\nball: Orange\n")
    floor = Floor(console.node, places={"blue1": (-0.5, 0.0), "red1": (0.5, 0.5), "Orange": (1.35, 0.0)})
    nodes.launch("team", roster=roster)
    console.arm("/team")
    console.status("/recorder")
    console.call("/match/start")
    console.status("/referee", "the ball is in red's goal")
    floor.places["Orange"] = (0.0, 0.0)
    floor.wait_until_driving()

    floor.silent.add("Orange")
    console.status("/blue1/policy", "driving: no pose of ball")
    floor.places["Orange"] = (-1.35, 0.1)
    floor.silent.clear()
    console.status("/referee", "match 1: red won; blue 0, red 1")
    console.status("/recorder", "last log")
    wait_for(lambda: not floor.driving, "the robot to stop")
    nodes.end()
    for owner in ("team", "blue1"):
        log = read_log(*nodes.folder.glob(f"logs/*-{owner}.mcap"))
        assert [(event.kind, event.team) for _, event in log.events] == [
            ("start", None),
            ("goal", "red"),
            ("end", None),
        ]
        assert log.poses["ball"][-1, 1:3] == pytest.approx([-1.35, 0.1])


def test_two_policies_and_a_scripted_robot_in_the_simulator(console, nodes, tmp_path):
    ours = write_toy_policy(tmp_path / "ours.onnx", game="soccer", speed=0.02)
    theirs = write_toy_policy(tmp_path / "theirs.onnx", game="soccer", speed=-0.15)
    roster = tmp_path / "lab.yaml"
    # blue1 crowds the centre spot, so a restart has to move the ball.
    roster.write_text(
        "policy: ours.onnx\ngame: {seconds: 3, stuck_seconds: 0.5}\n"
        "blue: [{name: blue1, start: [0, 0.19, 0]}]\nred: [{name: red1, policy: theirs.onnx}, red2]\n"
        "ball: {topic: /camera/ball, type: geometry_msgs/msg/PointStamped, rate: 25}\n"
    )
    nodes.launch("sim", roster=roster, use_sim_time=True)
    console.status("/recorder")
    assert winner(console.play_match()) == "draw"
    console.status("/recorder", "last log")
    nodes.end()
    assert {process.returncode for process in nodes.values()} == {0}

    log = read_log(*nodes.folder.glob("logs/*-team.mcap"))
    assert [robot.player for robot in log.info.robots] == ["ours.onnx", "theirs.onnx", "scripted"]
    spots = [event.spot for _, event in log.events if event.kind == "restart"]
    spot = next(spot for spot in spots if spot != (0, 0))
    assert np.linalg.norm(log.poses["ball"][:, 1:3] - spot, axis=1).min() < 0.02
    for name in ("red1", "red2"):
        assert np.ptp(log.poses[name][:, 1:3], axis=0).max() > 0.1
    merged = load_match(list(nodes.folder.glob("logs/*.mcap")))
    for path, robot in ((ours, "blue1"), (theirs, "red1")):
        verification = verify(merged, PolicyFile(path))
        assert (verification.passed, verification.robots) == (True, [robot])


def test_a_controller_in_the_simulator(console, nodes, tmp_path):
    ours = write_toy_policy(tmp_path / "ours.onnx", game="soccer", speed=0.02)
    (tmp_path / "spin.py").write_text("def act(readings):\n    return [[0, 1]] * len(readings['ball'])\n")
    (roster := tmp_path / "lab.yaml").write_text("game: {seconds: 2}\nblue: [blue1]\nred: [red1]\n")
    nodes.launch("sim", policy=ours, opponent=f"{tmp_path}/spin.py:act", roster=roster, use_sim_time=True)
    console.status("/recorder")
    console.play_match()
    console.status("/recorder", "last log")
    nodes.end()
    log = read_log(*nodes.folder.glob("logs/*-team.mcap"))
    assert [robot.player for robot in log.info.robots] == ["ours.onnx", "spin.py:act"]
    time, _, _, yaw = log.poses["red1"].T
    assert np.median(np.diff(np.unwrap(yaw)[::10]) / np.diff(time[::10])) == pytest.approx(1, abs=0.3)


def test_a_robot_plays_while_the_game_controller_lets_it(console, nodes, tmp_path):
    write_toy_policy(tmp_path / "ours.onnx", game="soccer")
    sender, roster, says = Sender(), tmp_path / "lab.yaml", [packet("set")]
    roster.write_text(f"policy: ours.onnx\nblue: [blue1]\n{sender.roster()}")
    floor = Floor(console.node, places={"blue1": (-0.5, 0.0), "ball": (0.0, 0.0)})
    console.node.create_timer(0.5, lambda: sender.send(says[-1]))
    nodes.launch("robot", roster=roster, namespace="blue1")
    console.arm()
    console.status("/blue1/policy", "the GameController says set")
    assert not floor.driving
    for order, reason in ((packet(penalised=[(7, 1)]), "has penalised it"), (packet()[:99], "has 99 bytes")):
        says.append(packet())
        floor.wait_until_driving()
        says.append(order)
        console.status("/blue1/policy", reason)
        wait_for(lambda: not floor.driving, "the robot to stop")
    nodes.end()
    assert {(each.team, each.player) for each in sender.answers()} == {(7, 1)}
    assert verify(load_match(list(nodes.folder.glob("logs/*.mcap"))), PolicyFile(tmp_path / "ours.onnx")).passed


def test_the_referee_learns_from_the_robots_which_end_the_game_controller_gave_them(console, nodes, tmp_path):
    write_toy_policy(tmp_path / "ours.onnx", game="soccer")
    sender, roster = Sender(), tmp_path / "lab.yaml"
    roster.write_text(f"policy: ours.onnx\nreferee: true\nblue: [blue1]\n{sender.roster()}")
    Floor(console.node, places={"blue1": (0.5, 0.0), "ball": (0.0, 0.0)})
    console.node.create_timer(0.5, lambda: sender.send(packet("set", teams=(12, 7))))
    nodes.launch("team", roster=roster)
    console.arm()
    console.status("/blue1/policy", "the GameController says set")
    assert console.call("/match/start").success
    assert wait_for(lambda: console.match.get("events"), "the start")[0][1]["changed_ends"]
