"""A policy file that always drives forwards, so that a test can tell driving from stopping."""

from pathlib import Path

from onnx import TensorProto, helper

from rondo_core.arena import Arena
from rondo_core.camera import Camera
from rondo_core.games.registry import GAMES
from rondo_core.lens import Lens
from rondo_core.lidar import scan_signal
from rondo_core.policy_file import METADATA_KEY, Limits, PolicySpec, Provenance
from rondo_core.readings import (
    BELIEFS,
    COMMAND,
    GOAL,
    GOALS,
    OBSTACLES,
    OPPONENTS,
    OWN_MOTION,
    SHIRT,
    SIDE,
    TEAMMATES,
    TWIST,
    WALLS,
    Signal,
    moving_bodies,
)
from rondo_core.rules import Team
from rondo_core.surroundings import Senses

CAMERA = Camera(
    lens=Lens(width=640, height=480, fx=530, fy=530, cx=319.5, cy=239.5), position=(0.04, 0, 0.125), pitch=0.2
)
AROUND = {
    "pursuit": (WALLS, TEAMMATES, OPPONENTS, OBSTACLES),
    "soccer": (WALLS, TEAMMATES, OPPONENTS, moving_bodies("ball"), GOALS),
    "tracking": (WALLS, TEAMMATES, BELIEFS),
    "navigation": (GOAL,),
    "walk": (TWIST,),
    "getup": (),
}


def write_toy_policy(
    path: Path,
    robot: str = "turtlebot3",
    game: str = "pursuit",
    team: Team = "blue",
    speed: float = 0.1,
    teams: tuple[int, int] = (2, 1),
    control_rate: float = 10,
    camera: Camera | None = None,
    rooms: list[str] | None = None,
    objects: tuple[dict, ...] = (),
    either_side: bool = False,
    sectors: int = 0,
    **recipe,
) -> Path:
    """It goes at `speed`, give or take 0.01 for all it has read, and turns as its odometry says it does."""
    readings = (*OWN_MOTION, *AROUND[game]) + (SHIRT,) * (game == "soccer")
    readings = (camera.signal, *OWN_MOTION, SHIRT) + (SIDE,) * either_side if camera else readings
    readings += (scan_signal(sectors),) if sectors else ()
    inputs = (*readings, Signal(name="memory", shape=(1,)))
    top = 0.33 if team == "red" else 0.22
    outputs = (COMMAND, Signal(name="next_memory", shape=(1,)))
    recipe |= {"teams": teams} | ({"camera": {"rooms": rooms}} if rooms else {})
    spec = PolicySpec(
        robot=robot,
        radius=0.105,
        control_rate=control_rate,
        inputs=inputs,
        outputs=outputs,
        limits=Limits(low=(-top, -2.84), high=(top, 2.84)),
        senses=Senses(),
        camera=camera,
        game=GAMES[game](),
        team=team,
        arena=Arena(size=(3.1, 2.3), obstacles=0)
        if game == "soccer"
        else Arena(size=(3, 3), obstacles=1, objects=objects),
        provenance=Provenance(recipe=recipe, seed=0, commit="", minutes=0, samples=0, hardware=""),
    )
    steering = [
        helper.make_node("Mul", ["next_memory", "wobble"], ["remembered"]),
        helper.make_node("Mul", ["odometry", "turn"], ["echo"]),
        helper.make_node("Sum", ["cruise", "remembered", "echo"], ["command"]),
    ]
    return write_graph(path, spec, {"cruise": [speed, 0], "wobble": [0.01, 0], "turn": [0, 1]}, steering)


def write_graph(path: Path, spec: PolicySpec, constants: dict, steering: list) -> Path:
    """`steering` makes the command. It may use `next_memory`, which is within ±1 and depends on all that was read."""
    readings = spec.readings
    nodes = [
        helper.make_node("Constant", [], [name], value_floats=[*map(float, row)]) for name, row in constants.items()
    ]
    for each in readings:
        nodes.append(helper.make_node("Cast", [each.name], [f"{each.name}_real"], to=TensorProto.FLOAT))
        nodes.append(helper.make_node("ReduceSum", [f"{each.name}_real"], [f"{each.name}_sum"], keepdims=0))
    types = {"float32": TensorProto.FLOAT, "uint8": TensorProto.UINT8}
    nodes += [
        helper.make_node("Sum", ["memory", *(f"{each.name}_sum" for each in readings)], ["total"]),
        helper.make_node("Sin", ["total"], ["next_memory"]),
        *steering,
    ]
    graph = helper.make_graph(
        nodes,
        "toy",
        *(
            [helper.make_tensor_value_info(each.name, types[each.dtype], [None, *each.shape]) for each in signals]
            for signals in (spec.inputs, spec.outputs)
        ),
    )
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 18)], ir_version=9)
    helper.set_model_props(model, {METADATA_KEY: spec.model_dump_json()})
    path.write_bytes(model.SerializeToString())
    return path
