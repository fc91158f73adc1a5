"""The pitch and the ball, as MuJoCo bodies."""

from typing import TypeVar

import mujoco
import numpy as np

from rondo_core.pitch import Pitch
from rondo_core.rules import BALL
from rondo_sim.contacts import FLOOR, FLOOR_BIT, STANDING, STANDING_BIT
from rondo_sim.models.files import UNDRAWN

SLOPE = 0.06
"""Of the border. It is steeper than a ball's rolling resistance, and gentle enough to drive on."""
NET_THICKNESS = 0.02
GOAL_COLOURS = {-1: [0.95, 0.85, 0.1, 1], 1: [0.1, 0.7, 0.85, 1]}
"""Yellow and cyan, and not the teams' own, against which a camera would lose their keepers."""
SKIN = "ball_skin"
BOUNCE_RATE = 80.0
"""The natural frequency of a bounce, in rad/s: slow enough for physics steps of 10 ms to follow it."""
RESTITUTION, DAMPING_RATIO = (0.14, 0.2, 0.3, 0.4, 0.5, 0.6, 0.74, 1), (1, 0.75, 0.5, 0.35, 0.25, 0.18, 0.1, 0)
"""Of a spring and a damper that can only push."""

Number = TypeVar("Number", float, np.ndarray)


def ball_inertia(mass: Number, radius: Number) -> Number:
    """A thin shell's."""
    return 2 / 3 * mass * radius**2


def ball_friction(sliding: np.ndarray, rolling: np.ndarray, radius: np.ndarray | float) -> np.ndarray:
    """Its `geom_friction`. MuJoCo's terms for spinning and rolling are lengths: a torque for each newton of load."""
    return np.stack([sliding, rolling * radius, rolling * radius], -1)


def add_pitch(spec: mujoco.MjSpec, pitch: Pitch) -> None:
    world, rules, kinds = spec.worldbody, pitch.rules, mujoco.mjtGeom
    # Tilted half-spaces, which rise through the floor just where a ball is wholly over the line.
    foot = np.array([pitch.goal_line, pitch.touchline, 0]) + rules.ball_radius
    for outwards in np.array([[1, 0, 0], [0, 1, 0], [-1, 0, 0], [0, -1, 0]]):
        normal = np.array([0, 0, 1]) - SLOPE * outwards
        world.add_geom(
            type=kinds.mjGEOM_PLANE, size=[1, 1, 1], pos=outwards * foot, zaxis=normal, group=UNDRAWN, **FLOOR
        )
    size = [rules.border / 2, NET_THICKNESS / 2, rules.goal_width / 5]
    for end, colour in GOAL_COLOURS.items():
        for side in (-1, 1):
            centre = [end * (pitch.goal_line + size[0]), side * (pitch.post + size[1]), size[2]]
            world.add_geom(type=kinds.mjGEOM_BOX, size=size, pos=centre, rgba=colour, **STANDING)
        back = {"size": [size[1], pitch.post, size[2]], "pos": [end * (pitch.goal_line + rules.border), 0, size[2]]}
        world.add_geom(type=kinds.mjGEOM_BOX, rgba=colour, contype=0, conaffinity=0, **back)  # The wall stops the ball.


def springiness(restitution: np.ndarray) -> np.ndarray:
    """The `solref` `[..., 2]` of a contact that gives back this share of the speed: −stiffness and −damping."""
    damping = np.interp(restitution, RESTITUTION, DAMPING_RATIO) * 2 * BOUNCE_RATE
    return -np.stack([np.full_like(damping, BOUNCE_RATE**2), damping], -1)


def add_ball(spec: mujoco.MjSpec, radius: float, bounces: bool) -> None:
    """Its mass, friction and bounce are drawn for each world."""
    # Under MuJoCo's usual pyramid of friction, a rolling ball would curve towards the nearest diagonal.
    spec.option.cone = mujoco.mjtCone.mjCONE_ELLIPTIC
    body = spec.worldbody.add_body(name=BALL, pos=[0, 0, radius], mass=0.1, inertia=[ball_inertia(0.1, radius)] * 3)
    body.explicitinertial, body.ipos = True, [0, 0, 0]
    body.add_freejoint(name=BALL)
    sphere = {"type": mujoco.mjtGeom.mjGEOM_SPHERE, "size": [radius, 0, 0], "rgba": [1, 0.5, 0.1, 1]}
    # Its priority makes these hold against the floor alone. At MuJoCo's usual impedance, rolling resistance
    # would be a slight drag that never stops it.
    rolling = {"priority": -1, "condim": 6, "solref": [0.04, 1], "solimp": [0.999, 0.999, 0.001, 0.5, 2]}
    body.add_geom(name=BALL, contype=FLOOR_BIT | STANDING_BIT * (not bounces), conaffinity=0, **sphere, **rolling)
    if bounces:  # A geom has one kind of contact, so a second meets all but the floor.
        elastic = {"priority": 2, "friction": [0.5, 0, 0], "solimp": [0.99, 0.99, 0.001, 0.5, 2]}
        body.add_geom(name=SKIN, contype=STANDING_BIT, conaffinity=0, group=UNDRAWN, **sphere, **elastic)
