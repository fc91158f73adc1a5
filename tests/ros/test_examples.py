"""A lab's own game and its own robot, from training through ROS to a replay, outside the checkout."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from rondo_core import read_log
from rondo_ros.config.deployment import PROFILES
from tests.ros.console import winner

EXAMPLES = Path(__file__).parents[2] / "examples"
BRIEFLY = ["--set", "training.samples=1", "--set", "training.worlds=4", "--set", "training.steps=2"]
BRIEFLY += ["--set", "training.priors.approach=true"]
"""With that prior a policy begins by heading for its target, which is enough to play."""
PLATFORM = """
from pathlib import Path
from rondo_ros import WheeledPlatform

class Marking(WheeledPlatform):
    def send(self, command):
        super().send(command)
        Path(__file__).with_name(f"{self.name}.sent").touch()
"""


@pytest.fixture
def rondo(nodes):
    shutil.copytree(EXAMPLES, nodes.folder, dirs_exist_ok=True)

    def run(*arguments):
        command = [Path(sys.executable).with_name("rondo"), *arguments]
        return subprocess.check_output(command, cwd=nodes.folder, text=True)

    return run


def test_the_referee_judges_coverage_without_its_code(console, nodes, rondo):
    rondo("train", "coverage.yaml", "--out", "run", "--set", "game.goal=0.35", "--set", "arena.obstacles=1", *BRIEFLY)
    (nodes.folder / "coverage.py").unlink()
    nodes.launch("sim", policy=nodes.folder / "run/policy.onnx", use_sim_time=True)
    console.status("/recorder")
    assert winner(console.play_match(120)) == "blue"
    console.status("/recorder", "last log")
    nodes.end()
    [log] = nodes.folder.glob("logs/*-team.mcap")
    figures = json.loads(rondo("replay", log, "--json", "--verify", "run/policy.onnx", "--report", "report.html"))
    assert figures["game"] == "coverage" and figures["verification"]["passed"]
    assert figures["game_score"] == pytest.approx(0.37, abs=0.06)


def test_burgers_play_a_mecanum_robot_and_each_side_has_its_own_policy_and_profile(console, nodes, rondo):
    rondo("train", "mecanum/versus.yaml", "--out", "run", "--set", "arena.obstacles=0", *BRIEFLY)
    (roster := nodes.folder / "lab.yaml").write_text(
        "policy: run/policy.onnx\nopponent: run/opponent.onnx\ngame: {seconds: 5}\n"
        "blue: [blue1]\nred: [{name: red1, profile: mecanum/profile.yaml}]\n"
    )
    nodes.launch("sim", roster=roster, use_sim_time=True)
    console.status("/recorder")
    assert winner(console.play_match(120)) in ("blue", "red")
    console.status("/recorder", "last log")
    nodes.end()
    for robot, policy in (("blue1", "policy"), ("red1", "opponent")):
        [log] = nodes.folder.glob(f"logs/*-{robot}.mcap")
        figures = json.loads(rondo("replay", log, "--json", "--verify", f"run/{policy}.onnx"))
        [own] = (each for each in figures["robots"] if each["name"] == robot)
        assert figures["verification"]["passed"] and own["distance"] > 0.05


def played(console, nodes, rondo, game, **arguments):
    """The recorder's log of a short match, which verifies."""
    rondo("train", game, "--out", "run", "--set", "game.seconds=4", "--set", "training.observations=[]", *BRIEFLY)
    nodes.launch("sim", policy=nodes.folder / "run/policy.onnx", use_sim_time=True, **arguments)
    console.status("/recorder")
    console.play_match(120)
    console.status("/recorder", "last log")
    nodes.end()
    [log] = nodes.folder.glob("logs/*-team.mcap")
    figures = json.loads(rondo("replay", log, "--json", "--verify", "run/policy.onnx"))
    assert figures["verification"]["passed"]
    log = read_log(log)
    return log, next(event["values"][:2] for event in log["events"] if event["kind"] == "memory"), figures


def test_the_referee_draws_a_goal_and_the_robots_learn_of_it_and_of_the_box(console, nodes, rondo):
    log, goal, figures = played(console, nodes, rondo, "push_box.py:PushBox")
    box, robot = (log["poses"][name]["position"][:, :2] for name in ("box", "blue1"))
    readings = {name: each["values"] for name, each in log["readings"]["blue1"].items()}
    assert np.linalg.norm(goal - box[0]) == pytest.approx(1, abs=0.05)
    assert readings["game_memory"][-1, :2] == pytest.approx(goal)
    assert np.hypot(*readings["objects"][-1, 0, :2]) == pytest.approx(np.linalg.norm(box[-1] - robot[-1]), abs=0.1)
    assert figures["game_score"] == pytest.approx(1 - np.linalg.norm(goal - box[-1]), abs=0.05)


def test_a_labs_sensor_smells_the_leak_that_the_referee_keeps_secret(console, nodes, rondo):
    log, leak, _ = played(console, nodes, rondo, "gas_leak.py:GasLeak", code=nodes.folder / "gas_leak.py")
    readings, place = log["readings"]["blue1"], log["poses"]["blue1"]["position"][-1, :2]
    assert "game_memory" not in readings
    assert readings["gas"]["values"][-5:].mean() == pytest.approx(1 - np.linalg.norm(place - leak), abs=0.2)


def test_a_labs_task_is_played_through_a_labs_platform(console, nodes, rondo):
    rondo("train", "doorbells.py:Doorbells", "--out", "run", "--set", "game.seconds=2", *BRIEFLY)
    (nodes.folder / "lab.py").write_text(PLATFORM)
    (profile := nodes.folder / "own.yaml").write_text(
        f"{(PROFILES / 'turtlebot3.yaml').read_text()}platform: lab.py:Marking\n"
    )
    files = {"policy": nodes.folder / "run/policy.onnx", "code": nodes.folder / "doorbells.py", "profile": profile}
    nodes.launch("sim", use_sim_time=True, **files)
    console.status("/recorder")
    assert winner(console.play_match(120)) is None
    console.status("/recorder", "last log")
    nodes.end()
    [log] = nodes.folder.glob("logs/*-team.mcap")
    figures = json.loads(rondo("replay", log, "--json", "--verify", "run/policy.onnx"))
    assert figures["verification"]["passed"]
    assert {path.stem for path in nodes.folder.glob("*.sent")} == {
        "blue1",
        "blue2",
    }


def test_the_referee_keeps_the_memory_of_a_game_by_shirt_and_each_robot_knows_its_team(console, nodes, rondo):
    log, _, _ = played(console, nodes, rondo, "foraging.py:Foraging")
    places = np.array([log["poses"][f"blue{shirt + 1}"]["position"][-1, :2] for shirt in range(3)])
    for shirt, place in enumerate(places):
        readings = {name: each["values"][-1] for name, each in log["readings"][f"blue{shirt + 1}"].items()}
        assert readings["shirt"] == [shirt] and readings["game_memory"][-1] >= 4
        assert np.hypot(*readings["lineup"][:, :2].T) == pytest.approx(np.hypot(*(places - place).T), abs=0.1)
