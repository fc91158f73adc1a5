"""A lab's own platform, which a profile names."""

import numpy as np
import pytest

from rondo_core.errors import RondoError
from rondo_ros.config.deployment import PROFILES
from rondo_ros.plan import plan
from tests.deploy_ros.conftest import TEAMS
from tests.deploy_ros.drivers import Notebook, supervise

LAB = """
from rondo_ros import LeggedPlatform, WheeledPlatform


class Careful(WheeledPlatform):
    docked = True

    def objection(self, readings):
        return "it is on its dock" if self.docked else super().objection(readings)

    def send(self, command):
        super().send(command / 2)

    def stop(self):
        super().stop()
        self.docked = True


class Clumsy(WheeledPlatform):
    def stop(self):
        self.brake.close()


class Biped(LeggedPlatform):
    pass
"""


def write_profile(folder, platform):
    (folder / "lab.py").write_text(LAB)
    (folder / "own.yaml").write_text(f"{(PROFILES / 'turtlebot3.yaml').read_text()}platform: lab.py:{platform}\n")


def test_it_objects_sends_and_stops_in_its_own_way(deploy, tmp_path):
    write_profile(tmp_path, "Careful")
    supervisor = supervise(deploy(TEAMS + "profile: own.yaml"), "blue1", driver := Notebook())
    assert supervisor.objection(0, 0) == "it is on its dock"
    supervisor.platform.docked = False
    supervisor.arm(0, 0)
    supervisor.platform.send(np.array([0.2, 1.0]))
    supervisor.disarm()
    assert np.array(driver.commands).tolist() == [[0.1, 0.5], [0, 0]] and supervisor.platform.docked


def test_the_robot_stops_although_its_own_stop_fails(deploy, tmp_path):
    write_profile(tmp_path, "Clumsy")
    platform = supervise(deploy(TEAMS + "profile: own.yaml"), "blue1", driver := Notebook()).platform
    with pytest.raises(AttributeError, match="brake"):
        platform.stop()
    assert np.array(driver.commands).tolist() == [[0, 0]]


@pytest.mark.parametrize(("name", "message"), [("Biped", r"rondo_ros\.WheeledPlatform"), ("Carful", "Careful")])
def test_a_launch_refuses_one_that_does_not_fit(policy, tmp_path, name, message):
    write_profile(tmp_path, name)
    with pytest.raises(RondoError, match=message):
        plan("robot", {"policy": str(policy), "namespace": "blue1", "profile": str(tmp_path / "own.yaml")}, tmp_path)
