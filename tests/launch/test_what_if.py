"""`rondo what-if` and `rondo play --from`."""

import json
import shlex
from pathlib import Path

import numpy as np
import pytest

from rondo_core.arena import Arena
from rondo_core.controller import Decision
from rondo_core.games.pursuit import PursuitRules
from rondo_core.log.format import Entrant, Event, MatchInfo
from rondo_core.log.writer import LogWriter
from rondo_replay.match.match import load_match
from tests.replay.bags import drive, write_bag
from tests.replay.test_verification import integrator

CALM = "--set", "randomisation.push_speed=0"
NAME = "lab/$x_$\x1b"


def floor_log(path, steps=range(41), model="turtlebot3"):
    """From robots, at 10 Hz. A pursuer drives along y = 0 at 0.2 m/s, and takes the first evader at 1 s.

    Its policy is an integrator, whose odometry makes it command a turn of 1 rad/s from 2 s until 2.5 s, and no other.
    """
    names = {NAME: 0, "broken": 0, "taken": 1, "free": 1}
    robots = [Entrant(name=name, team=team, radius=0.1, model=model) for name, team in names.items()]
    arena, origin = Arena(size=(4, 4), obstacles=1), 1_800_000_000 * 10**9
    info = MatchInfo(source="ros", game=PursuitRules(seconds=4), arena=arena, robots=robots, control_rate=10)
    with LogWriter(Path(path), info) as log:
        log.event(origin, Event(kind="start"))
        log.pose("obstacle1", origin, 1.2, 1.3, 0.0)
        for step in steps:
            time = origin + step * 10**8
            for name, pose in zip(
                names, [(step / 50 - 1, 0, 0), (1, -1, 2), (-0.8, 0.28, 1), (1, 0.5, 0)], strict=True
            ):
                log.pose(name, time, *pose)
            if step == 10:
                log.event(time, Event(kind="capture", robots=(NAME, "taken")))
                log.event(time, Event(kind="failure", robots=("broken",)))
            odometry, command = np.array([0, (step == 20) - (step == 25)]), np.array([0, 20 <= step < 25])
            log.decision(NAME, time, Decision({"odometry": odometry}, command, step))
    return path


def test_what_if_finds_where_the_commands_differ(rondo):
    integrator(Path("same.onnx"), 1.0), integrator(Path("my other.onnx"), 4.0)
    assert "gives the logged commands at all 41 steps" in rondo("what-if", "same.onnx", floor_log("a b.mcap"))[1]
    result = json.loads(rondo("what-if", "my other.onnx", "a b.mcap", "--json")[1])
    [robot], [moment] = result["robots"], result["moments"]
    assert not result["identical"] and robot["differing_share"] == round(5 / 41, 3)
    assert [column["max_difference"] for column in robot["columns"]] == [0, 3]
    assert moment == {"robot": NAME, "time": 2, "episode": 1, "difference": 0.167, "column": "angular_z"} | {
        "unit": "rad/s",
        "logged": 1,
        "other": 4,
    }
    code, text, _ = rondo("what-if", "my other.onnx", "a b.mcap", "--plot", "the plot.png")
    assert code == 0 and "\x1b" not in text and Path("the plot.png").read_bytes().startswith(b"\x89PNG")
    hint = shlex.split(text.partition("there: ")[2])
    assert hint == ["rondo", "play", "--from", "a b.mcap", "--at", "2.0", "--policy", "my other.onnx"]


def test_what_if_skips_steps_whose_memory_is_unknown(rondo):
    integrator(Path("same.onnx"), 1.0)
    log = floor_log("gap.mcap", [*range(20), *range(21, 41)])
    result = json.loads(rondo("what-if", "same.onnx", log, "--json")[1])
    assert result["identical"] and [result["robots"][0][key] for key in ("steps", "steps_skipped")] == [20, 20]


@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        ("what-if soccer-1v1 floor.mcap", "plays soccer, not pursuit"),
        ("what-if pursuit floor.mcap", "which the log lacks"),
        ("what-if pursuit floor.mcap --plot a.txt", "should end in .png"),
        ("probe pursuit", "name the logs"),
        ("play", "name a recipe"),
        ("play --from floor.mcap", "go together"),
        ("play --from floor.mcap --at 9", "nothing is being played then"),
        ("play --from floor.mcap --at 2.5", "no pose of"),
        ("play --from floor.mcap --at 1 -o floor.mcap", "would be overwritten"),
        ("play soccer-1v1 --from floor.mcap --at 1", "is of pursuit"),
        ("play pursuit-crazyflie --from floor.mcap --at 1", "the log has the robot 'turtlebot3'"),
        ("play --from floor.mcap --at 1 --set teams=[3,2]", "has teams [2, 2]"),
    ],
)
def test_bad_input_is_named(rondo, words, complaint):
    floor_log("floor.mcap", [*range(15), *range(35, 41)])
    code, _, message = rondo(*words.split())
    assert code == 2 and complaint in message and [path.name for path in Path().iterdir()] == ["floor.mcap"]


def test_every_episode_goes_on_from_a_moment_of_the_robots_log(rondo):
    options = "--at", 3.04, "--policy", "none", "--opponent", "none", "--seconds", 1.5, *CALM
    assert rondo("play", "--from", floor_log("floor.mcap"), *options)[0] == 0
    match = load_match([Path("match.mcap")])
    assert [(each.start, each.winner) for each in match.episodes] == [(0, "red"), (pytest.approx(1.1), None)]
    for episode in match.episodes:
        tracks = [match.tracks[name].between(episode.start, episode.end) for name in ("blue1", "blue2", "red1", "red2")]
        np.testing.assert_allclose([t.position[0] for t in tracks], [-0.4, 1 - 1j, -0.8 + 0.28j, 1 + 0.5j], atol=1e-5)
        np.testing.assert_allclose(np.angle([track.heading[0] for track in tracks]), [0, 2, 1, 0], atol=1e-5)
        assert match.obstacles(episode.start) == [pytest.approx(1.2 + 1.3j)]
        assert episode.left_at() == {"red1": episode.start, "blue2": episode.start}
        assert 0.002 < tracks[0].position[2].real + 0.4 < 0.03  # It was moving, and is now told to stand.
    assert not match.decisions["red1"] and not match.decisions["blue2"]


@pytest.mark.parametrize(("recipe", "at", "later"), [("soccer-1v1", 2.0, 0.5), ("op3-soccer", 0.6, 0.2)])
def test_a_restart_follows_the_log_which_its_policy_repeats(rondo, recipe, at, later):
    rondo("play", recipe, "--seed", 3, "--seconds", at + later, "-o", "first.mcap", *CALM)
    assert json.loads(rondo("what-if", recipe, "first.mcap", "--json")[1])["identical"]
    assert rondo("play", "--from", "first.mcap", "--at", at, "--seconds", later, "-o", "second.mcap")[0] == 0
    first, second = (load_match([Path(name)]) for name in ("first.mcap", "second.mcap"))
    assert (second.info.seed, second.info.robots) == (3, first.info.robots)
    was, now = first.tracks["blue1"].between(at, at + later), second.tracks["blue1"]
    np.testing.assert_allclose(now.attitude[0, 0], was.attitude[0, 0], atol=1e-5)
    assert abs(now.position[0] - was.position[0]) < 1e-5
    assert abs(now.position[-1] - was.position[-1]) < 0.3 * abs(was.position[-1] - was.position[0])
    step = round(at * first.info.control_rate)
    (_, logged), (_, resumed) = first.decisions["blue1"][step], second.decisions["blue1"][0]
    assert resumed.step == step
    np.testing.assert_allclose(resumed.readings["last_command"], logged.readings["last_command"], atol=1e-6)
    if first.info.robots[0].joints:
        np.testing.assert_allclose(second.joints["red1"].rows[0, 1:], first.joints["red1"].rows[step, 1:], atol=1e-5)
        np.testing.assert_allclose(
            second.joints["blue1"].rows[2, 1:], first.joints["blue1"].rows[step + 2, 1:], atol=0.05
        )


def test_a_bag_is_played_on_from(rondo):
    bag = write_bag(Path("my bag"), drive())
    assert rondo("play", "--from", bag, "--profile", "turtlebot3", "--at", 2, "--seconds", 0.2)[0] == 0
    match = load_match([Path("match.mcap")])
    assert [match.tracks[name].position[0] for name in ("blue1", "red1")] == pytest.approx([-0.6 + 0.5j, 1 + 0.5j])
    np.testing.assert_allclose(match.decisions["blue1"][0][1].readings["last_command"], [0.2, 0.5], atol=1e-6)
