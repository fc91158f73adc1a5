"""Drones through the nodes: on a mock of Crazyswarm2, and against the simulator node."""

import signal
import time

import numpy as np
import pytest
from std_srvs.srv import Empty, SetBool

from rondo_core.errors import RondoError
from rondo_core.log.reader import read_log
from rondo_core.policy_file import PolicyFile
from rondo_core.profile import Service
from rondo_replay.analysis.verification import verify
from rondo_replay.match.match import load_match
from rondo_ros.config.deployment import PROFILES
from rondo_ros.nodes.drivers import fill_request
from tests.deploy_ros.toy_drone import HEIGHT, write_toy_drone
from tests.ros.console import wait_for, winner
from tests.ros.crazyswarm import (
    PROFILE,
    Crazyswarm,
    Land,
    NotifySetpointsStop,
    VelocityWorld,
    land_request,
    velocity_message,
)


@pytest.mark.parametrize(
    ("keys", "lack"),
    [
        ({"request": {"arm": True}}, "bool 'arm'"),
        ({"request": {"data": 1}}, "int 'data'"),
        ({"duration": "a.b"}, "Dur"),
    ],
)
def test_a_request_that_does_not_fit_its_type_is_refused(keys, lack):
    with pytest.raises(RondoError, match=f"arm: std_srvs/srv/SetBool has no {lack}"):
        fill_request(SetBool, Service(service="arm", type="std_srvs/srv/SetBool", **keys), 2.0)


@pytest.fixture
def drone(console, nodes, tmp_path):
    write_toy_drone(tmp_path / "toy.onnx", speed=0.1)
    roster = tmp_path / "lab.yaml"
    roster.write_text(f"policy: toy.onnx\nprofile: {PROFILE}\nblue: [blue1]\nred: [red1]\nreferee: false\n")
    drone = Crazyswarm(console.node)
    nodes.launch("robot", roster=roster, namespace="blue1")
    console.status("/blue1/policy", "nothing serves /blue1/arm, /blue1/land, /blue1/notify_setpoints_stop")
    drone.serve()
    return drone


def test_a_watchdog_that_is_ended_with_its_dead_policy_node_lands_the_drone_first(console, nodes, drone):
    console.arm("/blue1/policy")
    wait_for(lambda: drone.velocity[1], "the policy to play")
    nodes["/blue1/policy"].kill()
    nodes.end()  # As a launch does.
    wait_for(lambda: drone.parked or drone.fell, "the landing")
    assert (drone.fell, nodes["/blue1/watchdog"].returncode) == (False, 0)


CLUMSY = """
from rondo_ros import AerialPlatform

class Clumsy(AerialPlatform):
    def stop(self):
        self.lights.off()
"""


@pytest.mark.parametrize("lander", ["policy", "watchdog"])
def test_a_drone_lands_although_a_labs_stop_fails(console, nodes, tmp_path, lander):
    write_toy_drone(tmp_path / "toy.onnx", speed=0.1)
    (tmp_path / "lab.py").write_text(CLUMSY)
    (tmp_path / "own.yaml").write_text(f"{(PROFILES / f'{PROFILE}.yaml').read_text()}platform: lab.py:Clumsy\n")
    roster = tmp_path / "lab.yaml"
    roster.write_text("policy: toy.onnx\nprofile: own.yaml\nblue: [blue1]\nred: [red1]\nreferee: false\n")
    drone = Crazyswarm(console.node)
    drone.serve()
    nodes.launch("robot", roster=roster, namespace="blue1")
    console.arm("/blue1/policy")
    wait_for(lambda: drone.velocity[1], "the policy to play")
    if lander == "policy":
        console.call("/blue1/disarm")
    else:
        nodes["/blue1/policy"].kill()
    wait_for(lambda: drone.parked or drone.fell, "the landing")
    node = nodes[f"/blue1/{lander}"]
    assert (drone.fell, node.wait(20)) == (False, 1) and "no attribute 'lights'" in node.output


def test_every_stop_is_a_landing(console, nodes, drone):
    def fly_until(stop):
        drone.place[:2] = drone.velocity[:] = 0
        console.arm("/blue1/policy")
        wait_for(lambda: drone.velocity[1], "the policy to play")
        assert drone.velocity[:2] == pytest.approx([0, 0.1], abs=0.011)
        assert drone.place[2] == pytest.approx(HEIGHT, abs=0.11)
        stop()
        wait_for(lambda: drone.parked or drone.fell, "the landing")
        assert not drone.fell

    fly_until(lambda: setattr(drone, "silent", True))
    console.status("/blue1/policy", "disarmed: pose is stale")
    drone.silent = False
    fly_until(lambda: nodes["/blue1/policy"].send_signal(signal.SIGSTOP))
    nodes["/blue1/policy"].send_signal(signal.SIGCONT)
    console.status("/blue1/policy", "disarmed: the node hung")
    assert drone.parked
    fly_until(nodes.end)
    assert {process.returncode for process in nodes.values()} == {0}
    assert "operator" not in nodes["/blue1/policy"].output, "its own landings and the watchdog's are no operator's"


def take_off(console, drone, height: float) -> int:
    """Returns how many statuses the policy node has given."""
    drone.place[:2] = 0
    console.arm("/blue1/policy")
    wait_for(lambda: drone.place[2] > height, "the climb")
    return len(console.statuses["/blue1/policy"])


def test_an_operators_landing_wins_over_the_policy(console, nodes, drone):
    # A gamepad's, in play; a script's, which releases it first; and one while it still climbs.
    for name, release, height in (("all", False, 0.55), ("blue1", True, 0.55), ("blue1", False, 0.1)):
        seen = take_off(console, drone, height)
        if release:
            console.call(f"/{name}/notify_setpoints_stop", NotifySetpointsStop)
        console.call(f"/{name}/land", Land, **land_request())
        wait_for(lambda: drone.parked, "the landing", 10)
        console.status("/blue1/policy", f"disarmed: an operator called /{name}/", seen)
        assert release or not drone.fell, "only the operator's own release, with no landing planned, stops the motors"
        drone.fell = False
    wait_for(lambda: console.node.count_services("/all/land") == 1, "the driver to be the only server again")


def test_a_stop_wins_though_its_caller_has_found_only_the_driver_or_only_the_node(console, nodes, drone):
    seen = take_off(console, drone, 0.55)
    drone.land("all", Land.Request(**land_request()), Land.Response())
    console.status("/blue1/policy", "disarmed: an operator called /all/land", seen)
    wait_for(lambda: drone.parked, "the landing")
    assert not drone.fell

    seen, drone.missed_emergencies = take_off(console, drone, 0.55), 1
    seen = take_off(console, drone, 0.55)
    console.call("/all/emergency", Empty)
    wait_for(lambda: drone.locked, "the motors to be cut")
    console.status("/blue1/policy", "disarmed: an operator called /all/emergency", seen)


def test_an_operator_flies_it_alone_and_it_lands_when_they_let_go(console, nodes, drone):
    stick = console.node.create_publisher(VelocityWorld, "/blue1/cmd_velocity_world", 10)
    take_off(console, drone, 0.55)
    heard = []
    for _ in range(40):
        stick.publish(velocity_message(-0.1, 0.0, 0.0))
        time.sleep(0.05)
        heard.append(drone.streamed and drone.velocity.tolist() == [-0.1, 0, 0])
    assert all(heard[10:])
    console.status("/blue1/policy", "an operator published on /blue1/cmd_velocity_world")
    wait_for(lambda: drone.parked or drone.fell, "the landing")
    assert not drone.fell


def test_the_simulator_serves_all_drones_at_once(console, nodes, tmp_path):
    write_toy_drone(tmp_path / "toy.onnx", speed=0.05)
    roster = tmp_path / "lab.yaml"
    roster.write_text(f"policy: toy.onnx\nprofile: {PROFILE}\nguard: {{timeout: 1}}\nblue: [blue1]\nred: [red1]\n")
    nodes.launch("sim", only=["simulator"], roster=roster, use_sim_time=True)
    wait_for(lambda: console.node.count_publishers("/clock"), "the simulator")
    nodes.launch("sim", only=["policy", "watchdog", "referee"], roster=roster, use_sim_time=True)
    for service, kind, request in (("land", Land, land_request()), ("emergency", Empty, {})):
        assert "falls" not in nodes["/simulator"].output
        seen = len(console.statuses["/blue1/policy"])
        console.arm("/team")
        console.status("/blue1/policy", "waiting for the referee", seen)
        console.call(f"/all/{service}", kind, **request)
        console.status("/blue1/policy", f"disarmed: an operator called /all/{service}", seen)
    assert "blue1 falls: an emergency stop has cut its motors" in nodes["/simulator"].output


def test_three_pursue_one_in_the_simulator_and_one_of_them_lands(console, nodes, tmp_path):
    toy = write_toy_drone(tmp_path / "toy.onnx", speed=0.05, reach=10)
    roster = tmp_path / "lab.yaml"
    roster.write_text(
        f"policy: toy.onnx\nprofile: {PROFILE}\ngame: {{seconds: 3.5}}\nguard: {{timeout: 1}}\n"
        "blue: [blue1, blue2, blue3]\nred: [red1]\n"
    )
    # The simulator is slow to load, and slower still on a busy machine beside eight nodes that wait for it.
    nodes.launch("sim", only=["simulator"], roster=roster, use_sim_time=True, speed=0.5)
    wait_for(lambda: console.node.count_publishers("/clock"), "the simulator")
    others = ["policy", "watchdog", "referee", "recorder"]
    nodes.launch("sim", only=others, roster=roster, use_sim_time=True, speed=0.5)
    console.status("/recorder")
    console.arm("/team")
    assert console.call("/match/start").success
    console.status("/blue3/policy", "driving")
    assert console.call("/blue3/disarm").message == "landing"
    wait_for(lambda: console.match["phase"] == "over", "the end")
    assert winner(console.match) == "red"
    for name in ("blue1", "blue2"):
        console.status(f"/{name}/policy", "landing")
    console.status("/recorder", "last log")
    nodes.end()
    assert {process.returncode for process in nodes.values()} == {0}
    assert "falls" not in nodes["/simulator"].output

    (path,) = nodes.folder.glob("logs/*-team.mcap")
    log = read_log(path)
    assert verify(load_match([path]), PolicyFile(toy)).passed
    assert all(robot.holonomic for robot in log.info.robots)
    heights = [log.attitudes[name][-1, 0] for name in ("blue1", "blue2", "blue3", "red1")]
    assert heights == pytest.approx([HEIGHT, HEIGHT, 0, HEIGHT], abs=0.05)

    # What blue1 heard is what blue2 remembered, which shows in the toy's speed.
    own = {name: read_log(*nodes.folder.glob(f"logs/*-{name}.mcap")).decisions[name] for name in ("blue1", "blue2")}
    steps = {name: [each for _, each in decisions if not each.fault] for name, decisions in own.items()}
    said = np.array([(each.command[0] - 0.05) / 0.01 for each in steps["blue2"]])
    heard = [row[4] for each in steps["blue1"][-10:] for row in each.readings["messages"] if row[-1]]
    assert 5 <= len(heard) <= 10
    assert all(abs(said - word).min() < 1e-4 for word in heard)
