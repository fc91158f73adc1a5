"""Whoever commands a TurtleBot, and wherever, the command keeps its arc and no servo rejects it."""

import json

import numpy as np
import onnx
import pytest
import torch

import rondo_launch as rondo
from rondo_assets import POLICIES
from rondo_core.arena import Arena
from rondo_core.guard import Guard, GuardSettings
from rondo_core.policy_file import METADATA_KEY, PolicyFile
from rondo_launch.recipes.recipe import load_recipe
from rondo_policies.policy.trained import Trained
from rondo_replay.analysis.verification import verify
from rondo_replay.match.match import load_match
from rondo_sim.backends import Compute
from rondo_sim.env.environment import Environment
from rondo_sim.env.scenario import Scenario
from rondo_sim.players.custom import CustomController
from rondo_sim.players.lineup import field
from rondo_sim.robots.loading import RobotChoice, load_robot
from tests.deploy_ros.toy_policy import write_toy_policy
from tests.sim.turtlebot_firmware import MODELS, Firmware

TOP_RIM = {"turtlebot3": 0.2097, "turtlebot3-waffle": 0.26}
UNLIKE = {"teams": (3, 1), "bodies": {"blue": [*MODELS, "turtlebot3"]}, "game": {"capture_radius": 0.4}}


def faster_rim(twists, robot="turtlebot3"):
    return abs(np.asarray(twists)) @ [1, MODELS[robot][1] / 2]


def rejected(twists, robot="turtlebot3"):
    firmware = Firmware(robot)
    for twist in np.reshape(twists, (-1, 2)):
        firmware.send(*twist)
    return firmware.rejected


def guarded(limits, twists):
    guard = Guard(limits, Arena(), GuardSettings())
    return np.array([guard.limit(twist, np.zeros(2), 0.1) for twist in twists])


def any_twists():
    twists = np.random.default_rng(0).uniform(-1, 1, (1500, 2)) * [0.5, 6]
    twists[::3, 1], twists[1::30, 0], twists[2::30] = 0, 0, twists[2::30] * 1e6
    return twists


def older_file(path, robot, toy=None, **changes):
    """A policy file as the first release wrote it, with nothing about wheels."""
    model = onnx.load(write_toy_policy(path, robot, **toy or {}))
    spec = json.loads(model.metadata_props[0].value)
    del spec["limits"]["wheels"]
    onnx.helper.set_model_props(model, {METADATA_KEY: json.dumps(spec | changes)})
    onnx.save(model, path)
    return PolicyFile(path)


@pytest.mark.parametrize("precision", [np.float32, np.float64])
@pytest.mark.parametrize("robot", MODELS)
def test_the_guard_slows_a_twist_along_its_arc_and_no_more_than_it_must(robot, precision):
    asked = any_twists().astype(precision)
    sent = guarded(load_robot(RobotChoice(name=robot)).drive.limits, asked)
    assert rejected(asked, robot) > 500 and rejected(sent, robot) == rejected(sent.astype(np.float32), robot) == 0
    share = np.minimum(1, TOP_RIM[robot] / faster_rim(asked, robot))
    np.testing.assert_allclose(sent, asked * share[:, None], rtol=1e-4)


def test_older_files_get_each_bodys_limit(tmp_path):
    def body(name, *high):
        return {"robot": name, "radius": 0.1, "limits": {"low": [-each for each in high], "high": high}}

    bodies = [body("turtlebot3-waffle", 0.26, 1.82), body("turtlebot3", 0.22, 2.84), body("ours", 0.22, 2.84)]
    spec = older_file(tmp_path / "team.onnx", "turtlebot3", bodies=[*bodies, body("rover", 0.3, 2)]).spec
    for shirt, robot in enumerate(["turtlebot3-waffle", "turtlebot3", "turtlebot3"]):
        expected = guarded(load_robot(RobotChoice(name=robot)).drive.limits, any_twists())
        np.testing.assert_allclose(guarded(spec.for_shirt(shirt).limits, any_twists()), expected, rtol=5e-7)
    assert spec.for_shirt(3).limits.wheels is None


def test_the_python_api_slows_each_row_to_its_own_bodys_limit(tmp_path):
    bodies = [{"robot": name, "radius": 0.1, "limits": {"low": [-1, -1], "high": [1, 1]}} for name in MODELS]
    older_file(tmp_path / "team.onnx", "turtlebot3", {"game": "soccer", "speed": 0.5}, bodies=bodies)
    policy = rondo.load_policy(tmp_path / "team.onnx")
    shapes = {each["name"]: [size or 1 for size in each["shape"]] for each in policy.metadata["inputs"]}
    readings = {name: np.zeros((3, *shape)) for name, shape in shapes.items()} | {"shirt": [[1], [0], [5]]}
    assert policy.act(readings)[0][:, 0] == pytest.approx([0.26, 0.2097, 0.26], abs=1e-4)


def test_the_python_api_does_not_weaken_an_evader_that_trained_with_faster_motors():
    env = Environment(load_recipe("pursuit-evader"), 8, 0, Compute())
    readings = {name: values[:, 0].numpy() for name, values in env.readings(1).items()}
    assert faster_rim(rondo.load_policy("pursuit-evader").act(readings)[0]).max() > 0.3


def test_a_faster_evaders_policy_is_held_to_a_real_burgers_limit_onboard():
    exported_again = Trained.load("pursuit-evader").spec
    for spec in (PolicyFile(POLICIES / "pursuit-evader.onnx").spec, exported_again):
        sent = guarded(spec.limits, any_twists())
        assert spec.limits.high[0] == 0.44 and rejected(sent) == 0
        assert faster_rim(sent).max() == pytest.approx(0.2097, abs=1e-4)


def reckless(readings):
    return np.tile([3.0, 6.0], (len(readings["odometry"]), 1))


@pytest.mark.parametrize("player", ["scripted", "random", CustomController.of(reckless)], ids=str)
def test_what_players_return_is_accepted_and_is_their_last_command(player):
    env = Environment(Scenario.model_validate(UNLIKE), 4, 0, Compute())
    blue, red, sent, fled = field(player, env, 0), field("scripted", env, 1), [], []
    for _ in range(10):
        sent.append(blue.act())
        fled.append(red.act())
        env.step(sent[-1], fled[-1])
        assert torch.equal(env.readings(0)["last_command"], sent[-1])
        assert torch.equal(env.readings(1)["last_command"], fled[-1])
    twists = torch.cat(sent).numpy()
    for shirt, robot in enumerate(UNLIKE["bodies"]["blue"]):
        assert rejected(twists[:, shirt], robot) == 0
        assert faster_rim(twists[:, shirt], robot).max() == pytest.approx(TOP_RIM[robot], rel=0.005)
    assert faster_rim(torch.cat(fled)).max() == pytest.approx(0.33)
    if isinstance(player, CustomController):
        assert twists[..., 1] == pytest.approx(2 * twists[..., 0])


@pytest.mark.parametrize("load", [Trained.load, PolicyFile])
def test_a_policy_without_a_guard_returns_what_a_log_should_show_as_sent(load):
    env = Environment(load_recipe("pursuit"), 16, 0, Compute())
    with torch.inference_mode():
        sent = field(load(POLICIES / "pursuit.onnx"), env, 0).act()
    assert rejected(sent.numpy()) == 0 and faster_rim(sent).max() == pytest.approx(0.2097, abs=1e-4)


@pytest.mark.parametrize(("team", "speed"), [(0, 2), (1, 2), (1, 1.3), (1, 1), (1, 0.5)])
def test_a_policy_plays_alike_in_training_in_eval_and_behind_the_guard(team, speed):
    name = ("pursuit", "pursuit-evader")[team]
    scenario, file = load_recipe(name, [f"opponent_speed={speed}"]), PolicyFile(POLICIES / f"{name}.onnx")
    heard = []
    for side, behind_guard in ((Trained.load(name), False), (file, False), (file, True)):
        env = Environment(scenario, 1, 3, Compute())
        player, other = field(side, env, team, behind_guard), field("none", env, 1 - team)
        with torch.inference_mode():
            for _ in range(4):
                commands, before = [player.act(), other.act()], env.readings(team)["last_command"][0].numpy()
                env.step(commands[team], commands[1 - team])
        heard.append(before)
    heard.append([decision.readings["last_command"] for decision in player.decisions])
    np.testing.assert_allclose(heard[1:], [heard[0]] * 3, atol=2e-3)
    np.testing.assert_array_equal(heard[-1], heard[-2])


@pytest.mark.parametrize(("speed", "top_rim"), [(2, 0.44), (1.3, 0.44), (1, 0.2097)])
def test_a_played_match_verifies_whatever_the_evaders_motors(tmp_path, speed, top_rim):
    settings = {"opponent_speed": speed}
    rondo.play("pursuit", opponent="pursuit-evader", out=tmp_path / "match.mcap", seconds=3, settings=settings)
    match = load_match([tmp_path / "match.mcap"])
    for name, robot, most in (("pursuit", "blue1", 0.2097), ("pursuit-evader", "red1", top_rim)):
        rims = faster_rim([decision.command for _, decision in match.decisions[robot]])
        assert rims.max() == pytest.approx(most, rel=1e-3)
        assert verify(match, PolicyFile(POLICIES / f"{name}.onnx")).passed
