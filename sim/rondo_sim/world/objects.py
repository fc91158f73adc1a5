"""Balls and boxes, as MuJoCo bodies."""

from typing import TypeVar

import mujoco
import numpy as np

from rondo_core.arena import Movable
from rondo_sim.config.imperfections import Randomisation
from rondo_sim.robots.contacts import FLOOR_BIT, STANDING_BIT
from rondo_sim.robots.model_file import UNDRAWN

SKIN = "{}_skin"
BOX_COLOUR = [0.72, 0.53, 0.3, 1]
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


def springiness(restitution: np.ndarray) -> np.ndarray:
    """The `solref` `[..., 2]` of a contact that gives back this share of the speed: −stiffness and −damping."""
    damping = np.interp(restitution, RESTITUTION, DAMPING_RATIO) * 2 * BOUNCE_RATE
    return -np.stack([np.full_like(damping, BOUNCE_RATE**2), damping], -1)


def add_object(spec: mujoco.MjSpec, movable: Movable, settings: Randomisation) -> None:
    """The model holds the largest ball that may be drawn, so that its bounding volumes fit any."""
    if movable.shape == "ball":
        add_ball(spec, movable.name, movable.radius * settings.ball_size[1], bounces=settings.ball_bounce[1] > 0)
        return
    half = np.array(movable.size) / 2
    body = spec.worldbody.add_body(name=movable.name, pos=[0, 0, half[2]])
    body.add_freejoint(name=movable.name)
    # Its priority makes its friction hold against the floor alone.
    contacts = {"contype": FLOOR_BIT | STANDING_BIT, "conaffinity": STANDING_BIT, "priority": -1}
    shape = {"type": mujoco.mjtGeom.mjGEOM_BOX, "size": half, "rgba": BOX_COLOUR}
    body.add_geom(name=movable.name, mass=movable.mass, friction=[movable.friction, 0, 0], **shape, **contacts)


def add_ball(spec: mujoco.MjSpec, name: str, radius: float, bounces: bool) -> None:
    """Its mass, friction and bounce are drawn for each world."""
    # Under MuJoCo's usual pyramid of friction, a rolling ball would curve towards the nearest diagonal.
    spec.option.cone = mujoco.mjtCone.mjCONE_ELLIPTIC
    body = spec.worldbody.add_body(name=name, pos=[0, 0, radius], mass=0.1, inertia=[ball_inertia(0.1, radius)] * 3)
    body.explicitinertial, body.ipos = True, [0, 0, 0]
    body.add_freejoint(name=name)
    sphere = {"type": mujoco.mjtGeom.mjGEOM_SPHERE, "size": [radius, 0, 0], "rgba": [1, 0.5, 0.1, 1]}
    # Its priority makes these hold against the floor alone. At MuJoCo's usual impedance, rolling resistance
    # would be a slight drag that never stops it.
    rolling = {"priority": -1, "condim": 6, "solref": [0.04, 1], "solimp": [0.999, 0.999, 0.001, 0.5, 2]}
    body.add_geom(name=name, contype=FLOOR_BIT | STANDING_BIT * (not bounces), conaffinity=0, **sphere, **rolling)
    if bounces:  # A geom has one kind of contact, so a second meets all but the floor.
        elastic = {"priority": 2, "friction": [0.5, 0, 0], "solimp": [0.99, 0.99, 0.001, 0.5, 2]}
        body.add_geom(name=SKIN.format(name), contype=STANDING_BIT, conaffinity=0, group=UNDRAWN, **sphere, **elastic)
