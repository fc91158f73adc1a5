"""A drone's policy file that always flies along its own x, and says the one word in its memory."""

from pathlib import Path

from onnx import helper

from rondo_core.arena import Arena
from rondo_core.flight import Flight
from rondo_core.games.pursuit import PursuitRules
from rondo_core.policy_file import Limits, PolicySpec, Provenance
from rondo_core.readings import VELOCITY, Signal, messages, own_motion
from rondo_core.surroundings import Senses
from tests.deploy_ros.toy_policy import AROUND, write_graph

HEIGHT = 0.6


def write_toy_drone(path: Path, speed: float = 0.2, reach: float = 5.0) -> Path:
    """It goes at `speed`, give or take 0.01 for all it has read."""
    recipe = {"teams": (3, 1), "robot": {"name": "crazyflie"}}
    spec = PolicySpec(
        robot="crazyflie",
        radius=0.07,
        control_rate=10,
        inputs=(*own_motion(VELOCITY), *AROUND["pursuit"], messages(1), Signal(name="memory", shape=(1,))),
        outputs=(VELOCITY, Signal(name="next_memory", shape=(1,))),
        limits=Limits(low=(-0.5, -0.5), high=(0.5, 0.5), flight=Flight(height=HEIGHT, climb_speed=0.5)),
        message_size=1,
        senses=Senses(range=reach),
        game=PursuitRules(),
        arena=Arena(size=(4, 4), obstacles=0),
        provenance=Provenance(recipe=recipe, seed=0, commit="", minutes=0, samples=0, hardware=""),
    )
    steering = [
        helper.make_node("Mul", ["next_memory", "wobble"], ["remembered"]),
        helper.make_node("Sum", ["cruise", "remembered"], ["command"]),
    ]
    return write_graph(path, spec, {"cruise": [speed, 0], "wobble": [0.01, 0]}, steering)
