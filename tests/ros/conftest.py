import os
from collections.abc import Iterator
from pathlib import Path

import pytest

from tests.deploy_ros.toy_policy import write_toy_policy
from tests.ros.console import Console
from tests.ros.floor import Floor
from tests.ros.processes import Processes

# Makes rclpy refuse a number of the wrong type, which it would otherwise send as about zero.
os.environ["ROS_PYTHON_CHECK_FIELDS"] = "1"


@pytest.fixture
def console() -> Iterator[Console]:
    with Console() as console:
        yield console


@pytest.fixture
def nodes(console: Console, tmp_path: Path) -> Iterator[Processes]:
    with Processes(console.domain, tmp_path) as processes:
        yield processes
    print(processes)


@pytest.fixture
def policy(tmp_path: Path) -> Path:
    return write_toy_policy(tmp_path / "toy.onnx")


@pytest.fixture
def roster(policy: Path) -> Path:
    """Only blue1's nodes are started. blue2 has none, like a robot that is switched off."""
    path = policy.with_name("lab.yaml")
    path.write_text(
        "policy: toy.onnx\nblue: [blue1, {name: blue2, onboard: true}]\nred: [red1]\nobstacles: [obstacle1]\n"
    )
    return path


@pytest.fixture
def floor(console: Console) -> Floor:
    return Floor(console.node)


@pytest.fixture
def driving(console: Console, nodes: Processes, floor: Floor, policy: Path) -> None:
    """blue1 on its own, started as the first command in the docs starts it, and under way."""
    nodes.launch("robot", policy=policy, profile="turtlebot3", namespace="blue1")
    console.arm()
    floor.wait_until_driving()


@pytest.fixture
def playing(console: Console, nodes: Processes, floor: Floor, roster: Path) -> None:
    """blue1 with a referee and a recorder, in a match."""
    nodes.launch("team", roster=roster)
    console.arm()
    console.status("/recorder")
    assert console.call("/match/start").success
    floor.wait_until_driving()
