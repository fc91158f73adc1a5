from collections.abc import Callable
from pathlib import Path

import pytest

from rondo_ros.config.deployment import Deployment
from rondo_ros.config.options import Options
from tests.deploy_ros.toy_policy import write_toy_policy

TEAMS = "blue: [blue1, blue2]\nred: [red1]\n"


@pytest.fixture
def policy(tmp_path: Path) -> Path:
    return write_toy_policy(tmp_path / "toy.onnx")


@pytest.fixture(scope="session")
def walkers(tmp_path_factory: pytest.TempPathFactory) -> dict[str, Path]:
    """A toy policy for each robot that has a low-level profile."""
    from tests.deploy_ros.toy_walker import write_toy_walker  # It brings in the simulator.

    folder = tmp_path_factory.mktemp("walkers")
    return {robot: write_toy_walker(folder, robot) for robot in ("t1", "g1", "go2")}


@pytest.fixture
def deploy(policy: Path) -> Callable[..., Deployment]:
    """From the rest of a roster that names the toy policy."""

    def deploy(roster: str = TEAMS, **options: object) -> Deployment:
        path = policy.with_name("lab.yaml")
        path.write_text(f"policy: toy.onnx\n{roster}")
        return Deployment(Options(roster=str(path), **options))

    return deploy


@pytest.fixture
def deploy_soccer(deploy: Callable[..., Deployment], policy: Path) -> Callable[..., Deployment]:
    """On a pitch of 2.4 × 1.6 m, with goals 0.7 m wide and a ball of radius 0.05 m."""
    write_toy_policy(policy, game="soccer")
    return deploy
