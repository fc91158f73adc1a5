"""What the helm does to a course in a swarm. Training has too few robots for the networks to learn it."""

import torch
from torch import Tensor

from rondo_policies.focus import bearing, length
from rondo_sim.robot import Robot

EAGER = 1.6
"""A factor on actions. Pulled several ways at once, a mean action is short, and the robot would dawdle."""
ELBOW_ROOM = 2.0
"""Teammates nearer than this, in metres, push a course away."""
SPACING = 0.4
"""How hard one does when it is very near, in units of an action."""
CLOSING_IN = 0.8
"""Within this distance of its focus, in metres, a robot no longer gives way."""
STRAIGHT = 0.3
"""The sine of the angle within which a course is bent towards dead ahead."""


def crowding(teammates: Tensor) -> Tensor:
    """Which way the teammates `[robot, row, 5]` are, and how near and how many, `[robot, 2]`."""
    offset, _, present = teammates.split([2, 2, 1], -1)
    return (offset * ((1 / length(offset).clamp(min=1e-3) - 1 / ELBOW_ROOM).relu() * present)).sum(-2)


def in_a_pack(velocity: Tensor, teammates: Tensor, focus: Tensor, robot: Robot) -> Tensor:
    """Eight pursuers do best to bunch, but thirty on one evader's heels leave the others free: so spread out."""
    far = (length(focus) - CLOSING_IN).clamp(0, 1)
    velocity = EAGER * (velocity - (SPACING * robot.drive.max_speed) * far * crowding(teammates))
    if robot.holonomic:
        return velocity
    # The outer wheel is already at its limit, so every small change of course would cost speed.
    speed = length(velocity)
    x, y = velocity.split(1, -1)
    return speed * bearing(torch.cat([x, y * (y.abs() / (STRAIGHT * speed + 1e-6)).clamp(max=1).square()], -1))
