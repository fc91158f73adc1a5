"""How the helm picks an evader and bends a course in a swarm. Training has too few robots to teach either."""

import torch
from torch import Tensor
from torch.nn.functional import pad

from rondo_core.readings import Readings
from rondo_policies.focus import bearing, length
from rondo_sim.robot import Robot

EAGER = 1.6
"""A factor on actions. Pulled several ways at once, a mean action is short, and the robot would dawdle."""
ELBOW_ROOM = 2.0
"""Teammates nearer than this, in metres, push a course away."""
SPACING = 0.6
"""How hard one does when it is very near, in units of an action."""
CLOSING_IN = 0.8
"""Within this distance of its focus, in metres, a robot no longer gives way."""
STRAIGHT = 0.3
"""The sine of the angle within which a course is bent towards dead ahead."""
RING = 1.5
"""A pursuer's part in surrounding an evader falls by e over this distance, in metres."""
SURROUNDED = 2.0
"""How much nearer an evader counts, in metres, for each pursuer at its side that another one balances."""
ONCOMING = 0.9
"""And for coming on at the pursuer's own top speed."""
UNDER_WAY = 0.25
"""A teammate slower than this share of the top speed may have failed, and counts fully only at twice that."""


def prospects(readings: Readings, robot: Robot) -> Tensor:
    """How much more promising each evader is than its distance says, `[robot, row, 1]` in metres.

    A faster evader is never caught from behind. Better one that is coming this way, or has teammates on its far side.
    """
    offset, velocity, _ = readings["opponents"].split([2, 2, 1], -1)
    mates, pace, present = readings["teammates"].split([2, 2, 1], -1)
    helps = present * (length(pace) / (UNDER_WAY * robot.drive.max_speed) - 1).clamp(0, 1)
    pursuers = pad(mates, (0, 0, 1, 0))[:, None] - offset[:, :, None]  # From each evader, the robot itself first.
    distance = length(pursuers).clamp(min=1e-3)
    weight = torch.exp(distance / -RING) * pad(helps, (0, 0, 1, 0), value=1)[:, None]
    balanced = weight.sum(2) - length((pursuers * (weight / distance)).sum(2))
    receding = (velocity * bearing(offset)).sum(-1, keepdim=True) / robot.drive.max_speed
    return SURROUNDED * balanced - ONCOMING * receding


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
