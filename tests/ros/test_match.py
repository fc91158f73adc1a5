"""Whole matches: the referee, the recorder, the simulator node, and the logs that they leave."""

import json
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
from ament_index_python import get_package_prefix

import rondo_core
import rondo_ros
from rondo_assets import POLICIES
from rondo_core.log.reader import read_log
from tests.ros.console import wait_for, winner
from tests.ros.floor import Floor


def replay(*arguments: object) -> dict:
    command = [Path(sys.executable).with_name("rondo"), "replay", "--json", *arguments]
    return json.loads(subprocess.check_output(command))


def test_the_shipped_team_captures_the_evader(console, nodes):
    policy = POLICIES / "pursuit.onnx"
    nodes.launch("sim", policy=policy, use_sim_time=True)
    console.status("/recorder")
    # No policy wins every match, and a busy machine can spoil one.
    match = next(filter(lambda match: winner(match) == "blue", (console.play_match(180) for _ in range(5))), None)
    assert match, "five matches without a capture"
    busy = ("driving", "stopped", "recording")
    wait_for(lambda: not any(each[-1].message.startswith(busy) for each in console.statuses.values()), "calm")
    for name, process in nodes.items():
        assert ("libtorch" in Path(f"/proc/{process.pid}/maps").read_text()) == (name == "/simulator")
    nodes.end()
    assert {process.returncode for process in nodes.values()} == {0}

    logs = {name: max(nodes.folder.glob(f"logs/*-{name}.mcap")) for name in ("team", "blue1", "blue2", "blue3")}
    for owner, path in logs.items():
        log = read_log(path)
        assert [event.kind for _, event in log.events] == ["start", "capture", "end"]
        assert set(log.poses) == {"blue1", "blue2", "blue3", "red1", *log.info.arena.obstacle_names}
        assert set(log.decisions) == ({"blue1", "blue2", "blue3"} if owner == "team" else {owner})
        pursuer, evader = (log.poses[name][-1, 1:3] for name in log.events[1][1].robots)
        assert np.linalg.norm(pursuer - evader) < log.info.game.capture_radius + 0.15
    for paths in ([logs["team"]], [logs["blue2"]], logs.values()):
        verification = replay(*paths, "--verify", policy)["verification"]
        assert verification["passed"]
        assert verification["steps_skipped"] == 0


def test_the_referee_starts_stops_and_scores(console, nodes, floor, roster):
    roster.write_text(roster.read_text() + "game: {seconds: 3}\n")
    nodes.launch("team", roster=roster)
    console.arm()
    console.status("/recorder")
    console.status("/blue1/policy", "waiting for the referee")
    assert not any(floor.speeds_over(0.5))

    def play(finish) -> str | None:
        floor.wait_until_driving()
        assert not console.call("/match/start").success
        finish()
        wait_for(lambda: console.match["phase"] == "over" and not floor.driving, "the end")
        return winner(console.match)

    console.call("/match/start")
    assert play(lambda: floor.places.update(red1=(0.0, -0.75))) == "blue"
    assert console.match["events"][1][1]["robots"] == ["blue2", "red1"]

    console.call("/match/start")
    console.status("/referee", "already within the capture radius")
    assert not any(floor.speeds_over(1.5))
    floor.places["red1"] = (1.0, 1.0)
    assert play(lambda: None) == "red"
    (began, _), (ended, _) = console.match["events"]
    assert ended - began == pytest.approx(3, abs=0.3)

    console.call("/match/start")
    assert play(lambda: console.call("/match/stop")) is None
    assert console.match["score"] == [1, 1]
    nodes.end()
    for owner in ("team", "blue1"):
        logs = [read_log(path) for path in sorted(nodes.folder.glob(f"logs/*-{owner}.mcap"))]
        assert [log.events[-1][1].winner for log in logs] == ["blue", "red", None]


def test_a_jump_of_the_referees_clock_ends_the_match_undecided(console, nodes, roster):
    floor = Floor(console.node, clock=True)
    nodes.launch("team", roster=roster, use_sim_time=True)
    console.arm()
    for offset in (100, -100):
        console.call("/match/start")
        floor.wait_until_driving()
        floor.clock_offset, seen = offset, len(console.statuses["/referee"])
        console.status("/referee", "stopped (the clock jumped", seen)
        console.status("/blue1/policy", "waiting for the referee", len(console.statuses["/blue1/policy"]))
        assert (console.match["score"], floor.driving) == ([0, 0], False)


def test_poses_from_shared_odometry(console, nodes, floor, roster):
    # The driver reports 0.25 m straight ahead of where it started, which was facing along y.
    blue = "blue: [{name: blue1, start: [0.5, -1, 1.5707963]}]"
    roster.write_text(f"policy: toy.onnx\nreferee: false\n{blue}\nred: [red1]\nobstacles: [[0, 0]]\n")
    floor.silent.add("blue1")
    nodes.launch("robot", roster=roster, namespace="blue1")
    console.arm()
    floor.wait_until_driving()
    nodes.end()
    log = read_log(*nodes.folder.glob("logs/*.mcap"))
    assert log.poses["blue1"][-1, 1:] == pytest.approx([0.5, -0.75, np.pi / 2], abs=0.05)
    assert log.decisions["blue1"][-1][1].readings["obstacles"][0] == pytest.approx([0.75, 0.5, 0.15, 1], abs=0.05)


def test_the_simulator_speaks_each_robots_own_interface(console, nodes, roster):
    roster.write_text(
        "policy: toy.onnx\nred: [red1]\nobstacles: [[1, 1], pillar]\n"
        "game: {seconds: 3, capture_radius: 0.1}\n"
        "blue:\n- {name: one, profile: turtlebot3-twist, start: [-1, -1, 0]}\n- {name: two, mocap: Burger}\n"
    )
    nodes.launch("sim", roster=roster)
    console.play_match()
    time.sleep(1)
    node = console.node
    for find, topic, kind, reliability in (
        (node.get_subscriptions_info_by_topic, "/one/cmd_vel", "Twist", "RELIABLE"),
        (node.get_subscriptions_info_by_topic, "/two/cmd_vel", "TwistStamped", "RELIABLE"),
        (node.get_publishers_info_by_topic, "/two/joint_states", "JointState", "RELIABLE"),
        (node.get_publishers_info_by_topic, "/one/odom", "Odometry", "RELIABLE"),
        (node.get_publishers_info_by_topic, "/vrpn_mocap/Burger/pose", "PoseStamped", "BEST_EFFORT"),
    ):
        (endpoint,) = (each for each in find(topic) if each.node_name == "simulator")
        assert (endpoint.topic_type.split("/")[-1], endpoint.qos_profile.reliability.name) == (
            kind,
            reliability,
        )
    nodes.end()
    log = read_log(*nodes.folder.glob("logs/*-one.mcap"))
    path = log.poses["one"][:, 1:3]
    assert path[0] == pytest.approx([-1, -1], abs=0.03)
    # The toy policy asks for 0.1 m/s, and the wheels say the same.
    assert np.linalg.norm(path[-1] - path[0]) > 0.1
    speeds = [decision.readings["odometry"][0] for _, decision in log.decisions["one"] if decision.readings]
    assert np.median(speeds) == pytest.approx(0.1, abs=0.03)
    assert log.poses["obstacle1"][-1, 1:3] == pytest.approx([1, 1])


def test_the_nodes_run_from_what_colcon_built():
    for package in (rondo_core, rondo_ros):
        assert Path(package.__file__).is_relative_to(get_package_prefix(package.__name__))
    assert (Path(rondo_ros.__file__).parent / "rosters" / "example.yaml").exists()
