"""Navigation in a log: its floor plan and goals, the figures, the pictures, and playing on from it."""

import json
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from rondo_core.controller import Decision, Status
from rondo_core.log.format import Event
from rondo_launch.cli import main
from rondo_launch.recipes.recipe import load_recipe
from rondo_replay.drawing.colours import STONE
from rondo_replay.games import game_of
from rondo_replay.match.match import load_match
from rondo_ros.inputs.bodies import Pose
from rondo_ros.recording.recording import Recording, encode_decision
from rondo_ros.referee.state import MatchState
from rondo_sim.backends import Compute
from rondo_sim.run.match import play
from tests.replay import bags


@pytest.fixture(scope="module")
def log(tmp_path_factory):
    path = tmp_path_factory.mktemp("navigation") / "match.mcap"
    recipe = load_recipe("navigation", ["teams=[2,0]", "game.layouts=[doorway]", "density.area=6"])
    play(recipe, "scripted", "none", 25, 1, Compute("planar"), path)
    return path


def test_replay_finds_the_arrivals_that_ended_the_episode(log, capsys):
    match = load_match([log])
    episode = match.episodes[0]
    assert episode.winner == "blue" and len(match.info.arena.walls) == 2
    arrivals = []
    for sent in episode.destinations:
        track = match.track(sent.robot, episode)
        arrivals.append(track.time[abs(track.position - sent.place) <= 0.4][0])
    main(["replay", str(log), "--json"])
    figures = json.loads(capsys.readouterr().out)["episodes"][0]
    assert (figures["goals_sent"], figures["goals_reached"]) == (2, 2)
    assert figures["flow_time"] == pytest.approx(np.mean(arrivals), abs=0.06)
    assert figures["makespan"] == pytest.approx(episode.seconds, abs=0.11)


@pytest.mark.slow
def test_the_walls_are_in_the_report_and_in_both_videos(log, tmp_path):
    short = tmp_path / "short.mcap"
    main(["play", "--from", str(log), "--at", "3", "--seconds", "0.3", "-o", str(short)])
    main(["replay", str(short), "--report", str(tmp_path / "r.html"), "--video", str(tmp_path / "3d.mp4")])
    assert 'class="walls"' in (tmp_path / "r.html").read_text() and (tmp_path / "3d.mp4").stat().st_size
    main(["replay", str(short), "--video", str(tmp_path / "top.gif"), "--camera", "overhead"])
    frame = np.asarray(Image.open(tmp_path / "top.gif").convert("RGB")).astype(int)
    stone = abs(frame - STONE).max(-1) < 20
    assert stone[:, frame.shape[1] // 2].mean() > 0.5 > 0.1 > stone[:, frame.shape[1] // 3].mean()
    middle = frame.shape[1] // 2
    assert np.ptp(frame[:30, middle - 30 : middle + 30], axis=(0, 1)).max() < 20, "one team alone has no score"


def test_play_goes_on_among_the_same_walls_to_the_same_goals(log, tmp_path):
    main(["play", "--from", str(log), "--at", "3", "--seconds", "1", "-o", str(tmp_path / "on.mcap")])
    before, after = load_match([log]), load_match([tmp_path / "on.mcap"])
    assert after.info.arena == before.info.arena
    goals = [{each.robot: each.place for each in match.episodes[0].destinations} for match in (before, after)]
    assert goals[0] == goals[1]


def test_a_robots_own_log_tells_each_goal_once(log, tmp_path):
    recording = Recording(tmp_path, "blue1", load_match([log]).info)
    match = MatchState(number=1, phase="playing", events=((10.05, Event(kind="start")),))
    for step, goal in enumerate([1, 1, "fault", 1, -1, -1, None, -1]):
        now = 10.0 + step
        recording.follow(match, now, [Pose("blue1", now + 0.05, step / 4, 0, 0)])
        readings = {} if goal in (None, "fault") else {"goal_in_arena": np.array([goal, 0], np.float32)}
        recording.decision(
            "blue1", now, Decision(readings, np.zeros(2), fault={"fault": "a fault", None: Status.NO_GOAL}.get(goal))
        )
    recording.close(match, 18)
    replayed = load_match([Path(recording.path)])
    assert [each.place for each in replayed.episodes[0].destinations] == [1, -1, None, -1]
    figures = game_of(replayed).robot_figures()["blue1"]
    assert (figures["goals_sent"], figures["goals_reached"]) == (3, 1)
    assert (
        figures["flow_time"] == pytest.approx((3 + 1) / 2, abs=0.1) and replayed.decisions["blue1"].stopped.sum() == 1
    )


def test_a_bag_has_the_goals_and_the_poses_that_the_robot_announced(tmp_path, capsys):
    rows = []
    for step in range(50):
        time, decision = bags.EPOCH + step / 10, Decision({"goal_in_arena": np.array([2, 1], np.float32)}, np.zeros(2))
        rows.append((time, "/blue1/odom", bags.odometry(time, step / 50, step / 20)))
        rows.append((time, "/blue1/arena_pose", bags.pose(time, 1 + step / 50, 1)))
        rows.append((time, "/blue1/decision", bags.text(encode_decision(1, time, decision))))
    bag = bags.write_bag(tmp_path / "bag", rows)
    (tmp_path / "lab.yaml").write_text(
        "blue: [{name: blue1, start: [1, 1, 0]}]\narena: {size: [6, 6], walls: [[0, 0, 1, 1]]}"
    )
    for roster in ([], ["--roster", str(tmp_path / "lab.yaml")]):
        main(["replay", str(bag), "--json", "--profile", "turtlebot3-odom", *roster])
        figures = json.loads(capsys.readouterr().out)
        assert (figures["game"], figures["goals_reached"]) == ("navigation", 1)
        assert figures["flow_time"] == pytest.approx(3, abs=0.11)
