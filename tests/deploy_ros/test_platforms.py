"""A lab's own platform, which a profile names."""

import numpy as np
import pytest

from rondo_core.errors import RondoError
from rondo_ros.config.deployment import PROFILES
from rondo_ros.control.authority import Authority
from rondo_ros.plan import plan
from rondo_ros.platforms.registry import platform_of
from tests.deploy_ros.conftest import TEAMS
from tests.deploy_ros.drivers import Notebook, supervise
from tests.deploy_ros.test_supervisor import EPOCH, step
from tests.deploy_ros.toy_drone import write_toy_drone
from tests.deploy_ros.toy_humanoid import write_toy_humanoid

LAB = """
from rondo_ros import LeggedPlatform, Platform, WheeledPlatform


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


class Boat(Platform):
    pass


class Biped(LeggedPlatform):
    pass
"""


def write_profile(folder, platform, shipped="turtlebot3"):
    (folder / "lab.py").write_text(LAB)
    (folder / "own.yaml").write_text(f"{(PROFILES / f'{shipped}.yaml').read_text()}platform: lab.py:{platform}\n")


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


def test_a_node_is_told_of_that_failure_and_not_interrupted_by_it(deploy, tmp_path):
    write_profile(tmp_path, "Clumsy")
    driver, failures = Notebook(), []
    platform_of(deploy(TEAMS + "profile: own.yaml"), "blue1", driver, failures.append).stop()
    assert np.array(driver.commands).tolist() == [[0, 0]] and [type(each) for each in failures] == [AttributeError]


def test_a_robot_of_no_shipped_kind_is_guarded_and_stopped_but_not_held_to_its_wheels(deploy, tmp_path):
    write_profile(tmp_path, "Boat")
    supervisor = supervise(deploy(TEAMS + "profile: own.yaml\nreferee: false"), "blue1", driver := Notebook())
    authority = Authority(supervisor)
    supervisor.arm(EPOCH, 0)
    assert all(step(supervisor, tick / 10, blue1=(tick % 2, 0)).command.any() for tick in range(20))
    assert step(supervisor, 2.0, blue1=(1.6, 0)).fault == "outside the geofence"
    supervisor.disarm()
    assert np.array(driver.commands).tolist() == [[0, 0]]
    sent = [authority.may_send(2 + tick / 10, connected=True) for tick in range(20)]
    assert all(sent[:10]) and not any(sent[12:]), "stops are repeated for a second"
    arguments = {"roster": supervisor.deployment.options.roster}
    with pytest.raises(RondoError, match="the routine is for two wheels, legs or rotors"):
        plan("excite", arguments, tmp_path)


@pytest.mark.parametrize(
    ("write", "shipped", "base"), [(write_toy_humanoid, "op3", "Legged"), (write_toy_drone, "crazyflie", "Aerial")]
)
def test_what_zeros_do_not_stop_needs_the_platform_of_its_kind(deploy, policy, tmp_path, write, shipped, base):
    write(policy)
    write_profile(tmp_path, "Boat", shipped)
    with pytest.raises(RondoError, match=rf"rondo_ros\.{base}Platform"):
        supervise(deploy(TEAMS + "profile: own.yaml"), "blue1")


@pytest.mark.parametrize(("name", "message"), [("Biped", r"rondo_ros\.WheeledPlatform"), ("Carful", "Careful")])
def test_a_launch_refuses_one_that_does_not_fit(policy, tmp_path, name, message):
    write_profile(tmp_path, name)
    with pytest.raises(RondoError, match=message):
        plan("robot", {"policy": str(policy), "namespace": "blue1", "profile": str(tmp_path / "own.yaml")}, tmp_path)
