"""An OP3's policy that stays on its feet and turns its head, so that a test can tell playing from standing."""

from pathlib import Path

import numpy as np
from onnx import helper

from rondo_assets import ROBOTS
from rondo_core.arena import Arena
from rondo_core.camera import Camera
from rondo_core.games.registry import GAMES
from rondo_core.policy_file import Limits, PolicySpec, Poses, Provenance
from rondo_core.readings import Signal, joint_signal, proprioception
from rondo_core.settings import read_yaml
from rondo_core.surroundings import Senses
from tests.deploy_ros.toy_policy import AROUND, write_graph

_SIDES = [
    (name, sign, joint)
    for joint in read_yaml(ROBOTS / "op3.yaml")["drive"]["joints"]
    for name, sign in ((joint["name"], 1), (joint.get("twin"), joint["sign"]))
    if name
]
JOINTS = tuple(name for name, *_ in _SIDES)
STANCE, CROUCH = (np.array([sign * joint.get(key, 0.0) for _, sign, joint in _SIDES]) for key in ("stance", "crouch"))
NOD = 0.5
"""Where it holds the first joint, `head_pan`, give or take 0.01 for all it has read."""
RAMP_STEP = 0.5 / 40
"""The furthest that the guard moves a joint in a control step, by default."""


def write_toy_humanoid(path: Path, game: str = "soccer", camera: Camera | None = None) -> Path:
    recipe = {"robot": {"name": "op3"}, "teams": (1, int(game == "soccer"))}
    poses, most = Poses(stance=tuple(STANCE), crouch=tuple(CROUCH)), 12 / 40
    spec = PolicySpec(
        robot="op3",
        radius=0.12,
        control_rate=40,
        inputs=(
            *proprioception(JOINTS),
            *((camera.signal,) if camera else AROUND[game]),
            Signal(name="memory", shape=(1,)),
        ),
        outputs=(joint_signal("command", JOINTS), Signal(name="next_memory", shape=(1,))),
        limits=Limits(low=(-2.55,) * len(JOINTS), high=(2.55,) * len(JOINTS), speed=12, poses=poses),
        senses=Senses(),
        camera=camera,
        game=GAMES[game](),
        arena=Arena(size=(6, 5), obstacles=0),
        provenance=Provenance(recipe=recipe, seed=0, commit="", minutes=0, samples=0, hardware=""),
    )
    head = np.eye(len(JOINTS))[0]
    steering = [
        helper.make_node("Mul", ["next_memory", "wobble"], ["remembered"]),
        helper.make_node("Add", ["pose", "remembered"], ["goal"]),
        helper.make_node("Sub", ["goal", "last_command"], ["way"]),
        helper.make_node("Min", ["way", "most"], ["capped"]),
        helper.make_node("Max", ["capped", "least"], ["move"]),
        helper.make_node("Add", ["last_command", "move"], ["command"]),
    ]
    constants = {"pose": STANCE + NOD * head, "wobble": 0.01 * head, "most": [most], "least": [-most]}
    return write_graph(path, spec, constants, steering)
