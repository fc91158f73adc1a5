"""The pitch's sloping border and its goals, as MuJoCo geoms."""

import mujoco
import numpy as np

from rondo_core.games.soccer import Pitch
from rondo_sim.robots.contacts import FLOOR, STANDING
from rondo_sim.robots.model_file import UNDRAWN

SLOPE = 0.06
"""Of the border. It is steeper than a ball's rolling resistance, and gentle enough to drive on."""
NET_THICKNESS = 0.02
GOALS = {"blue_goal": (-1, [0.95, 0.85, 0.1, 1]), "red_goal": (1, [0.1, 0.7, 0.85, 1])}
"""The end and the colour of each: not the teams' own colours, against which a camera would lose their keepers."""


def add_pitch(spec: mujoco.MjSpec, pitch: Pitch) -> None:
    world, rules, kinds = spec.worldbody, pitch.rules, mujoco.mjtGeom
    if pitch.walled:
        _add_slopes(spec, pitch)
    size = [rules.border / 2, NET_THICKNESS / 2, rules.goal_width / 5]
    for name, (end, colour) in GOALS.items():
        panel = {"type": kinds.mjGEOM_BOX, "rgba": colour}
        for side in (-1, 1):
            centre = [end * (pitch.goal_line + size[0]), side * (pitch.post + size[1]), size[2]]
            world.add_geom(name=f"{name}/side{side:+}", size=size, pos=centre, **panel, **STANDING)
        back = {"size": [size[1], pitch.post, size[2]], "pos": [end * (pitch.goal_line + rules.border), 0, size[2]]}
        solid = {"contype": 0, "conaffinity": 0} if pitch.walled else STANDING  # A wall would stop the ball.
        world.add_geom(name=f"{name}/back", **panel, **back, **solid)


def _add_slopes(spec: mujoco.MjSpec, pitch: Pitch) -> None:
    world, rules, kinds = spec.worldbody, pitch.rules, mujoco.mjtGeom
    # Tilted half-spaces, which rise through the floor just where a ball is wholly over the line.
    foot = np.array([pitch.goal_line, pitch.touchline, 0]) + rules.ball_radius
    for outwards in np.array([[1, 0, 0], [0, 1, 0], [-1, 0, 0], [0, -1, 0]]):
        normal = np.array([0, 0, 1]) - SLOPE * outwards
        world.add_geom(
            type=kinds.mjGEOM_PLANE, size=[1, 1, 1], pos=outwards * foot, zaxis=normal, group=UNDRAWN, **FLOOR
        )
