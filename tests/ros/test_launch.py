"""The launch files, under the real `ros2 launch`."""

import os
import shutil
import signal

import psutil
import pytest

from tests.deploy_ros.toy_humanoid import CROUCH, JOINTS, NOD, write_toy_humanoid
from tests.ros.console import wait_for, winner
from tests.ros.op3_driver import Op3Driver

pytestmark = pytest.mark.skipif(not shutil.which("ros2"), reason="`ros2 launch` is not installed")


def launch(nodes, name: str, **arguments: object):
    arguments = [f"{key}:={value}" for key, value in arguments.items()]
    return nodes.start("launch", "ros2", "launch", "--noninteractive", "rondo_ros", f"{name}.launch.py", *arguments)


def child(process, executable: str) -> int:
    (pid,) = [
        each.pid for each in psutil.Process(process.pid).children() if f"/{executable} " in " ".join(each.cmdline())
    ]
    return pid


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL], ids=lambda each: each.name)
def test_one_robot_drives_until_the_launch_is_ended(console, nodes, floor, policy, number):
    process = launch(nodes, "robot", policy=policy.name, profile="turtlebot3", namespace="blue1")
    console.arm()
    children = psutil.Process(process.pid).children()
    # `ros2 launch` takes its own time to end, which is no part of the three control periods.
    assert floor.seconds_to_stop(lambda: process.send_signal(number)) < 2
    assert process.wait(30) == 0 or number != signal.SIGINT
    assert not psutil.wait_procs(children, 30)[1], "nodes are left running"
    assert not floor.driving
    assert len(list(nodes.folder.glob("runs/matches/*-blue1.mcap"))) == 1


def test_a_node_that_dies_fails_the_launch_and_the_robot_stops(console, nodes, floor, roster):
    process = launch(nodes, "team", roster=roster)
    console.arm()
    console.call("/match/start")
    assert floor.seconds_to_stop(lambda: os.kill(child(process, "policy"), signal.SIGKILL)) < 0.8
    assert process.wait(30) == 1
    assert "failed with exit code -9" in process.output
    assert not floor.driving


def test_a_match_in_simulation(console, nodes, roster):
    roster.write_text(roster.read_text() + "game: {seconds: 2}\n")
    process = launch(nodes, "sim", roster=roster, use_sim_time="true", speed=2, seed=3, logs=2027)
    console.status("/recorder")
    assert winner(console.play_match())
    nodes.end()
    assert process.returncode == 0
    assert len(list(nodes.folder.glob("2027/*.mcap"))) == 3


def test_bad_input_fails_the_launch_before_any_node_starts(nodes, policy):
    process = launch(nodes, "robot", policy=policy, profile="turtlebot", namespace="blue1")
    assert process.wait(60) == 1
    assert "did you mean 'turtlebot3'?" in process.output
    assert "Traceback" not in process.output
    assert "process started" not in process.output


def test_the_arguments_are_described(nodes):
    process = nodes.start("launch", "ros2", "launch", "--show-args", "rondo_ros", "sim.launch.py")
    assert process.wait(60) == 0
    assert "'logs': The folder for match logs. (default: 'runs/matches')" in " ".join(process.output.split())


def test_it_says_so_if_no_python_has_rondo(nodes, policy, monkeypatch):
    monkeypatch.setenv("RONDO_PYTHON", "/nowhere/python")
    process = launch(nodes, "robot", policy=policy, namespace="blue1")
    assert process.wait(60) == 1
    assert "found no Python that has Rondo" in process.output
    assert "Traceback" not in process.output and "syntax error" not in process.output


def test_a_humanoid_plays_and_ends_in_the_crouch(console, nodes, tmp_path):
    driver = Op3Driver(console.node, dict(zip(JOINTS, CROUCH.tolist(), strict=True)))
    process = launch(nodes, "op3", policy=write_toy_humanoid(tmp_path / "walker.onnx", "walk"))
    console.arm()
    wait_for(lambda: driver.angles["head_pan"] > NOD - 0.02, "the policy to play")
    nodes.end()
    assert process.returncode == 0
    assert [driver.angles[name] for name in JOINTS] == pytest.approx(CROUCH)


def test_the_routine_ends_its_own_launch_with_the_robot_at_rest(console, nodes, floor, policy):
    process = launch(nodes, "excite", policy=policy, seconds=2, radius=0.3)
    console.arm()
    assert process.wait(60) == 0
    assert any(speed for _, speed, _ in floor.commands) and not floor.driving
    assert len(list(nodes.folder.glob("runs/matches/*-blue1.mcap"))) == 1
