"""The public Python surface. What is pinned here can be added to, and never changed."""

import inspect
import json
import subprocess
import sys
from argparse import ArgumentParser
from importlib import import_module
from pathlib import Path

import numpy as np
import pytest

import rondo_core
import rondo_launch
from rondo_assets import POLICIES
from rondo_launch import RondoError
from rondo_launch.cli import COMMANDS

ROOT = Path(__file__).parents[2]
COMPUTE = "backend=None, device=None"
INTERFACES = {"Adapter", "AdapterWrapper", "Algorithm", "Encoder", "Sensor", "Step", "Scene", "TrueScene"}
INTERFACES |= {"Game", "Task", "Skill", "Vehicle", "Verdict", "Embodiment", "Wheeled", "Legged", "Flying"}
SIGNATURES = {
    "train": f"(recipe, *, out=None, minutes=None, resume=False, stages=False, settings=(), seed=None, {COMPUTE})",
    "evaluate": f"(recipe, *, policy=None, opponent='scripted', episodes=200, settings=(), seed=0, {COMPUTE})",
    "play": f"(recipe, *, out, policy=None, opponent='scripted', seconds=60, settings=(), seed=0, {COMPUTE})",
    "parallel_env": f"(recipe, *, opponent='scripted', settings=(), {COMPUTE})",
    "vec_env": f"(recipe, *, worlds=256, opponent='scripted', settings=(), seed=0, {COMPUTE})",
    "load_policy": "(policy)",
    "read_log": "(log)",
}


def signature(function):
    parameters = inspect.signature(function).parameters.values()
    return str(inspect.Signature([each.replace(annotation=each.empty) for each in parameters]))


def test_the_public_names_and_signatures():
    public = {path.parent.name: import_module(path.parent.name).__all__ for path in ROOT.glob("*/rondo_*/__init__.py")}
    assert set(public.pop("rondo_launch")) == {*SIGNATURES, *INTERFACES, "Policy", "RondoError"}
    assert set(public.pop("rondo_core")) == {"load_policy", "read_log", "Policy", "RondoError"}
    assert set(public.pop("rondo_ros")) == {f"{kind}Platform" for kind in ("", "Wheeled", "Legged", "Damped", "Aerial")}
    assert public and not any(public.values())
    assert {name: signature(getattr(rondo_launch, name)) for name in SIGNATURES} == SIGNATURES
    assert signature(rondo_core.load_policy) == "(policy)"
    assert [name for name in dir(rondo_core.Policy) if name[0] != "_"] == ["act", "metadata"]
    assert signature(rondo_core.Policy.act) == "(self, readings, memory=None)"
    page = (ROOT / "docs" / "api.md").read_text(encoding="utf-8")
    assert all(name + parameters.replace("'", '"') in " ".join(page.split()) for name, parameters in SIGNATURES.items())


def test_what_a_game_is_written_against():
    methods = {name: signature(each) for name, each in vars(rondo_launch.Game).items() if inspect.isfunction(each)}
    assert {name: each for name, each in methods.items() if name[0] != "_"} == {
        "starts": "(self, scene)",
        "remember": "(self, scene)",
        "score": "(self, scene)",
        "result": "(self, scene, out_of_time)",
        "targets": "(self, scene, team)",
        "reward": "(self, before, after)",
    }
    assert signature(rondo_launch.Scene) == "(blue, red, obstacles, size, memory, objects=<factory>)"


def test_no_flag_is_taken_away():
    def flags(parser, command):
        for action in parser._actions:
            yield from (f"{command} {flag}" for flag in action.option_strings if flag not in ("-h", "--help"))
            for name, part in action.choices.items() if isinstance(action.choices, dict) else ():
                yield from flags(part, f"{command} {name}")

    present = set()
    for name, command in COMMANDS.items():
        command.add_arguments(parser := ArgumentParser())
        present.update(flags(parser, name))
    lines = (line.split(":") for line in Path(__file__).with_name("flags.txt").read_text().splitlines())
    assert {f"{command} {flag}" for command, own in lines for flag in own.split()} <= present


def test_evaluate_returns_what_the_command_prints(rondo):
    printed = rondo("eval", "soccer-1v1", "--episodes", 2, "--seed", 3, "--set", "game.seconds=0.5", "--json")[1]
    settings = {"game.seconds": np.float64(0.5), "teams": np.array([1, 1])}
    assert rondo_launch.evaluate("soccer-1v1", episodes=2, seed=3, settings=settings) == json.loads(printed)


def test_a_robot_repeats_a_logged_match_without_torch(tmp_path):
    assert rondo_launch.play("pursuit", out=tmp_path / "a.mcap", seconds=0.5, settings={"game.seconds": 0.5}) == ["red"]
    code = """
import sys, rondo_core
policy, log, memory = rondo_core.load_policy(sys.argv[1]), rondo_core.read_log(sys.argv[2]), None
for step, sent in enumerate(log["commands"]["blue2"]["values"]):
    readings = {name: each["values"][None, step] for name, each in log["readings"]["blue2"].items()}
    command, memory = policy.act(readings, memory)
    print(abs(command - sent).max() < 1e-5)
print({"torch", "mujoco"} & set(sys.modules))
"""
    command = [sys.executable, "-c", code, POLICIES / "pursuit.onnx", tmp_path / "a.mcap"]
    assert subprocess.run(command, capture_output=True, text=True, check=True).stdout.split() == ["True"] * 5 + [
        "set()"
    ]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"episodes": 0}, "episodes should be a whole number from 1"),
        ({"seed": 0.5}, "seed should be a whole number"),
        ({"settings": {"teams": {3, 1}}}, "settings"),
        ({"settings": {"tems": [3, 1]}}, "did you mean 'teams'"),
        ({"policy": 3}, "a name, a path or a callable"),
    ],
)
def test_bad_arguments(arguments, cause):
    with pytest.raises(RondoError, match=cause):
        rondo_launch.evaluate("pursuit", **arguments)


def test_a_policy_says_which_reading_is_amiss():
    policy = rondo_launch.load_policy("pursuit")
    readings = {
        each["name"]: np.zeros([2, *(size or 1 for size in each["shape"])]) for each in policy.metadata["inputs"]
    }
    assert policy.act(readings)[0].shape == (2, 2)
    with pytest.raises(RondoError, match=r"'walls' should have the shape \(robots, 4, 3\), and has \(4, 3\)"):
        policy.act(readings | {"walls": np.zeros((4, 3))})
    with pytest.raises(RondoError, match="'odometry' is missing"):
        policy.act({})
