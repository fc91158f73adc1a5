"""A lab with no motion capture: four simulated Burgers that publish only `scan` and `odom` are sent goals."""

import math
import shutil
from pathlib import Path

import numpy as np
from geometry_msgs.msg import PoseStamped

import rondo_ros
from rondo_assets import shipped_policies
from rondo_core.policy_file import PolicyFile
from rondo_replay.analysis.verification import verify
from rondo_replay.games import game_of
from rondo_replay.match.match import load_match
from rondo_replay.match.scans import scans_of
from tests.ros.console import values, wait_for

GOALS = {"blue1": 1 - 0.6j, "blue2": -1 + 0j, "blue3": -1.8 + 1j, "blue4": 1.8 + 0.2j}
"""Two cross in the doorway."""


def goal(place, frame="map", yaw=0.0):
    message = PoseStamped()
    message.header.frame_id, message.pose.position.x, message.pose.position.y = frame, place.real, place.imag
    message.pose.orientation.w, message.pose.orientation.z = math.cos(yaw / 2), math.sin(yaw / 2)
    return message


def test_four_burgers_reach_their_goals_and_the_log_replays(console, nodes, tmp_path):
    policy = shutil.copy(shipped_policies()["navigation"], tmp_path)
    roster = shutil.copy(Path(rondo_ros.__file__).with_name("rosters") / "navigation.yaml", tmp_path)
    senders = {name: console.node.create_publisher(PoseStamped, f"/{name}/goal_pose", 1) for name in GOALS}
    nodes.launch("sim", roster=roster, use_sim_time=True)
    console.arm("/team")
    console.status("/recorder")
    published = {topic for topic, _ in console.node.get_publisher_names_and_types_by_node("simulator", "/")}
    assert {topic for topic in published if "blue1" in topic} == {"/blue1/odom", "/blue1/scan"}
    assert console.call("/match/start").success
    for name, sender in senders.items():
        console.status(f"/{name}/policy", "waiting for a goal")
        wait_for(sender.get_subscription_count, "a listener")
        sender.publish(goal(GOALS[name], yaw=1.0))

    def reached():
        return all(values(console.statuses[f"/{name}/policy"][-1])["goal"] == "reached" for name in GOALS)

    wait_for(reached, "all to arrive", 240)
    senders["blue1"].publish(goal(9 + 0j))
    console.status("/blue1/policy", "outside the arena of 5 × 4 m")
    console.call("/match/stop")
    console.status("/recorder", "last log")
    nodes.end()

    match = load_match(list(nodes.folder.glob("logs/*.mcap")))
    figures = game_of(match).match_figures()
    assert (figures["goals_sent"], figures["goals_reached"], len(match.episodes)) == (4, 4, 1)
    for robot in match.info.robots:
        track, scans = match.tracks[robot.name], scans_of(match, robot)
        assert abs(track.position[-1] - GOALS[robot.name]) < 0.15 and abs(np.angle(track.heading[-1]) - 1) < 0.15
        seen = np.concatenate([scans.in_the_arena(time) for time in scans.time[::10]])
        to_walls = np.min([abs(abs(seen.real) - 2.5), abs(abs(seen.imag) - 2), abs(abs(seen.real) - 0.05)], 0)
        assert np.median(to_walls) < 0.08
    assert verify(match, PolicyFile(Path(policy))).passed
