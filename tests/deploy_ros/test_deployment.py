"""Rosters, profiles and launch plans."""

import json
import shutil
from array import array

import numpy as np
import pytest

from rondo_core.errors import RondoError
from rondo_core.profile import Channel
from rondo_core.readings import Signal
from rondo_ros.config.deployment import PROFILES, Deployment
from rondo_ros.config.fields import FieldMap
from rondo_ros.config.options import Options
from rondo_ros.nodes.scenario import simulated_scenario
from rondo_ros.plan import plan
from tests.deploy_ros.conftest import TEAMS
from tests.deploy_ros.messages import Message, joints
from tests.deploy_ros.toy_policy import write_toy_policy


def test_the_example_roster(tmp_path):
    write_toy_policy(tmp_path / "pursuit.onnx")
    deployment = Deployment(Options(roster=shutil.copy(PROFILES.parent / "rosters" / "example.yaml", f"{tmp_path}")))
    assert {name: source.topic for name, source in deployment.pose_sources().items()} == {
        "blue1": "/vrpn_mocap/blue1/pose",
        "blue2": "/vrpn_mocap/Burger2/pose",
        "blue3": "/vrpn_mocap/blue3/pose",
        "red1": "/vrpn_mocap/red1/pose",
        "obstacle1": "/vrpn_mocap/pillar1/pose",
        "obstacle2": "/vrpn_mocap/pillar2/pose",
    }
    assert deployment.arena.obstacles == 3
    types = [deployment.hardware(name).profile.command.type for name in ("blue1", "blue3")]
    assert types == ["geometry_msgs/msg/TwistStamped", "geometry_msgs/msg/Twist"]


def test_a_roster_changes_only_what_it_names(deploy):
    deployment = deploy(TEAMS + "arena: {size: [4, 2]}\ngame: {seconds: 5}\nobstacles:\n")
    assert (deployment.arena.size, deployment.arena.obstacles, deployment.game.seconds) == ((4, 2), 0, 5)
    assert deployment.guard("blue1").fault({}, {}, 1.9 + 0.9j) is None
    assert deployment.guard("blue1").fault({}, {}, 0.95j) == "outside the geofence"


@pytest.mark.parametrize(
    ("roster", "message"),
    [
        (TEAMS + "obstacle: []", "obstacle: unknown key; did you mean 'obstacles'"),
        (TEAMS + "format_version: 2", "upgrade Rondo"),
        (TEAMS + "obstacles: [blue2]", "'blue2' is listed 2 times"),
        (TEAMS + "obstacles: [[1, 2, 3]]", "obstacles.0.position"),
        (TEAMS + "arena: {obstacles: 2}", "the roster's own key 'obstacles'"),
        (TEAMS + "guard: {timeout: 0.1}", "at least two control periods, 0.2 s"),
        (TEAMS + "mocap: {topic: /poses}", "needs {name}"),
        (TEAMS + "profile: turtlebot", "did you mean 'turtlebot3'"),
        (TEAMS + "profile: mine.yaml", "cannot read .*mine.yaml"),
        ("blue: [blue-1]\nred: [red1]", "'blue-1' should be a ROS name"),
        ("blue: [blue1]\nred: [obstacle1]", "what the log calls an obstacle"),
        ("blue: [{name: blue1, mocap: b, start: [0, 0, 0]}]\nred: [red1]", "not both"),
        ("blue: [blu1]\nred: [red1]", "'blue1' is not a robot of the roster; did you mean 'blu1'"),
    ],
)
def test_a_bad_roster(deploy, roster, message):
    with pytest.raises(RondoError, match=message):
        deploy(roster).hardware("blue1")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("robot: turtlebot3", "robot: op3", "made for the robot 'turtlebot3', not 'op3'"),
        ("  odometry:", "  odom:", "readings has no 'odometry'"),
        ("{angular_z: 1}", "{angular: 1}", "no column 'angular'; did you mean 'angular_z'"),
        ("angular_z: -0.08", "angular_z: 0.08", "do not determine each of linear_x, angular_z"),
        ("topic: cmd_vel", "topic: cmd vel", "should be a ROS topic"),
        ("sensor_msgs/msg/JointState", "JointState", "should be a message type"),
    ],
)
def test_a_bad_profile(deploy, tmp_path, old, new, message):
    (tmp_path / "mine.yaml").write_text((PROFILES / "turtlebot3.yaml").read_text().replace(old, new))
    with pytest.raises(RondoError, match=message):
        deploy(TEAMS + "profile: mine.yaml").hardware("blue1")


def test_joints_with_signs_and_offsets_go_both_ways():
    fields = {"velocity[knee]": {"knee": -1, "offset": 0.5}, "velocity[hip]": {"hip": 2}}
    channel = Channel(topic="joints", type="sensor_msgs/msg/JointState", fields=fields)
    mapping = FieldMap(channel, Signal(name="legs", shape=(2,), columns=("hip", "knee")), "profile")
    mapping.check(joints())
    sent = mapping.write(np.float32([0.25, 2]), joints())
    assert dict(zip(sent.name, sent.velocity, strict=True)) == {"knee": -1.5, "hip": 0.5}
    assert mapping.read(joints(ankle=7, hip=0.5, knee=-1.5)) == pytest.approx([0.25, 2])
    with pytest.raises(RondoError, match=r"has no value for velocity\[knee\]"):
        mapping.read(Message(name=["hip", "knee"], velocity=[0.0]))


def test_an_array_by_index():
    channel = Channel(topic="wheels", type="std_msgs/msg/Float64MultiArray", fields={"data[1]": {"speed": 3}})
    mapping = FieldMap(channel, Signal(name="command", shape=(1,), columns=("speed",)), "profile")
    assert list(mapping.write(np.ones(1), Message(data=array("d"))).data) == [0, 3]


def names(nodes):
    return {f"{node.namespace.rstrip('/')}/{node.executable}" for node in nodes}


def test_each_launch_file_starts_its_nodes(deploy, tmp_path):
    arguments = {"roster": deploy("blue: [one, {name: two, onboard: true}]\nred: [red1]").options.roster}
    one, two = ({f"/{name}/policy", f"/{name}/watchdog"} for name in ("one", "two"))
    assert names(plan("robot", {**arguments, "namespace": "/two"}, tmp_path)) == two
    assert names(plan("team", arguments, tmp_path)) == one | {"/referee", "/recorder"}
    assert names(plan("sim", arguments, tmp_path)) == one | two | {"/referee", "/recorder", "/simulator"}


def test_without_a_roster_simulated_robots_still_wait_for_the_referee(policy, tmp_path):
    node, *_ = plan("sim", {"policy": str(policy), "roster": "", "seed": "4"}, tmp_path)
    deployment = Deployment(Options(**json.loads(node.parameters.read_text())["/**"]["ros__parameters"]))
    assert (list(deployment.robots), deployment.roster.referee) == (["blue1", "blue2", "red1"], True)
    assert (deployment.arena.obstacles, deployment.options.seed) == (1, 4)


@pytest.mark.parametrize(
    ("launch_file", "arguments", "message"),
    [
        ("robot", {}, "needs namespace:=NAME"),
        ("robot", {"namespace": "blue1", "policy": ""}, "no policy is named"),
        ("team", {}, "needs roster:=FILE"),
        ("sim", {"speed": "2"}, "needs use_sim_time:=true"),
        ("sim", {"seed": "many"}, "seed: should be a valid integer"),
    ],
)
def test_bad_arguments(policy, tmp_path, launch_file, arguments, message):
    with pytest.raises(RondoError, match=message):
        plan(launch_file, {"policy": str(policy), **arguments}, tmp_path)


def test_only_a_simulated_arena_grows_with_the_teams_and_its_robots_fail_as_in_the_recipe(deploy, policy, tmp_path):
    write_toy_policy(policy, density={"area": 4, "obstacles": 0.5}, failures=0.5)

    def launched(launch_file, keys=""):
        roster = deploy("blue: [blue1, blue2, blue3]\nred: [red1]\n" + keys).options.roster
        node, *_ = plan(launch_file, {"roster": roster}, tmp_path)
        return Deployment(Options(**json.loads(node.parameters.read_text())["/**"]["ros__parameters"]))

    scenario = simulated_scenario(launched("sim"))
    assert (scenario.arena.size, scenario.arena.obstacles, scenario.failures) == ((4, 4), 2, 0.5)
    assert launched("sim", "arena: {size: [5, 2]}").arena.size == (5, 2)
    assert launched("team").arena.size == (3, 3)
