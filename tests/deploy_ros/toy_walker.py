"""A `walk` policy that only stands, for robots whose motors take gains; and a model with a G1's joint names."""

from pathlib import Path

import numpy as np
from onnx import helper

from rondo_core.arena import Arena
from rondo_core.games.registry import GAMES
from rondo_core.policy_file import Gains, PolicySpec, Provenance
from rondo_core.readings import Signal
from rondo_core.surroundings import Senses
from rondo_sim.robots.loading import RobotChoice, load_robot
from tests.deploy_ros.toy_policy import AROUND, write_graph

GAINS = {"t1": (320.0, 6.5), "g1": (320.0, 6.5), "go2": (70.0, 1.5)}
"""The stiffness and the damping of every joint. They are no profile's and no spec's, and are enough to stand on."""
ELBOW = 0.3
"""Where the G1's spec holds its left elbow, which the policy leaves out with the rest of the arms and the waist."""
_LEG = [
    # The joint, its axis, how far it lies below the one before, and its sign and its angle in the stance.
    ("hip_pitch", "0 1 0", 0.1, 1, -0.1),
    ("hip_roll", "1 0 0", 0.0, -1, 0.0),
    ("hip_yaw", "0 0 1", 0.0, -1, 0.0),
    ("knee", "0 1 0", 0.3, 1, 0.2),
    ("ankle_pitch", "0 1 0", 0.3, 1, -0.1),
    ("ankle_roll", "1 0 0", 0.0, -1, 0.0),
]
_INERTIAL = '<inertial pos="0 0 0" mass="1" diaginertia="0.005 0.005 0.005"/>'


def write_g1(folder: Path) -> Path:
    """A box on two legs, about as tall and as heavy as the robot. Returns its spec."""

    def link(name: str, axis: str, place: str, within: str) -> str:
        joint = f'<joint name="{name}_joint" axis="{axis}" range="-2.5 2.5" actuatorfrcrange="-90 90"/>'
        return f'<body name="{name}_link" pos="{place}">{_INERTIAL}{joint}{within}</body>'

    limbs = link("left_elbow", "0 1 0", "0 0.2 0.2", "")
    for side, y in (("left", 0.12), ("right", -0.12)):
        leg = '<geom type="box" size="0.14 0.05 0.02" pos="0 0 -0.02"/>'
        for name, axis, drop, _, _ in reversed(_LEG):
            leg = link(f"{side}_{name}", axis, f"0 {y * (name == 'hip_pitch')} {-drop}", leg)
        limbs += leg
    trunk = '<freejoint/><geom type="box" size="0.08 0.12 0.2" pos="0 0 0.15" mass="20"/>'
    (folder / "g1.xml").write_text(
        '<mujoco><compiler angle="radian"/><option integrator="implicitfast"/>'
        f'<worldbody><body name="pelvis" pos="0 0 0.74">{trunk}{limbs}</body></worldbody></mujoco>'
    )
    joints = "".join(
        f"    - {{name: left_{name}_joint, twin: right_{name}_joint, sign: {sign}, stance: {angle}, "
        f"crouch: {3 * angle:g}, gain: 200, damping: 5}}\n"
        for name, _, _, sign, angle in _LEG
    )
    (spec := folder / "g1.yaml").write_text(
        "name: g1\nmodel: g1.xml\nradius: 0.25\ncontrol_rate: 50\nsubsteps: 2\ndrive:\n  kind: legs\n"
        "  max_speed: 1\n  max_side_speed: 0.3\n  max_turn_rate: 1.5\n  max_joint_speed: 20\n"
        "  height: 0.737\n  shoulders: 0.3\n  cadence: [1.4, 1.4]\n  joint_velocities: true\n"
        f"  held: [{{name: left_elbow_joint, angle: {ELBOW}}}]\n  joints:\n{joints}"
    )
    return spec


def write_toy_walker(folder: Path, name: str, game: str = "walk") -> Path:
    """It keeps the stance, give or take 0.002 for all it has read, but turns its first joint by the twist's x."""
    choice = str(write_g1(folder)) if name == "g1" else name
    robot = load_robot(RobotChoice(name=choice))
    drive, count = robot.drive, len(robot.drive.names)
    gains = Gains(stiffness=GAINS[name][:1] * count, damping=GAINS[name][1:] * count)
    recipe = {"robot": {"name": choice}, "teams": (1, 0), "randomisation": {"push_speed": 0, "joint_offset": 0}}
    spec = PolicySpec(
        robot=name,
        radius=robot.radius,
        control_rate=robot.control_rate,
        inputs=(*drive.own_signals, *AROUND[game], Signal(name="memory", shape=(1,))),
        outputs=(drive.command, Signal(name="next_memory", shape=(1,))),
        limits=drive.limits.model_copy(update={"gains": gains}),
        senses=Senses(),
        game=GAMES[game](),
        arena=Arena(size=(20, 20), obstacles=0),
        provenance=Provenance(recipe=recipe, seed=0, commit="", minutes=0, samples=0, hardware=""),
    )
    first = np.eye(count)[0]
    steering = [
        helper.make_node("Mul", ["next_memory", "wobble"], ["remembered"]),
        helper.make_node("MatMul", ["twist" if game == "walk" else "gyro", "forwards"], ["speed"]),
        helper.make_node("Mul", ["speed", "first"], ["turned"]),
        helper.make_node("Sum", ["stance", "remembered", "turned"], ["command"]),
    ]
    constants = {"stance": drive.pose("stance"), "wobble": 0.002 * first, "first": first}
    return write_graph(folder / f"{name}.onnx", spec, constants | {"forwards": [game == "walk", 0, 0]}, steering)
