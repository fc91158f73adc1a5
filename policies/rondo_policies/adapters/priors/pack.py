"""The priors `quarry`, `spacing` and `search`: whom to chase in a swarm, and how to spread out."""

import torch
from torch import Tensor
from torch.nn.functional import pad

from rondo_core.readings import Readings
from rondo_core.robot.drive import length
from rondo_core.robot.spec import Robot
from rondo_policies.common.vectors import bearing
from rondo_policies.config.priors import Quarry, Search, Spacing


def prospects(readings: Readings, robot: Robot, quarry: Quarry) -> Tensor:
    """How much more promising each evader is than its distance says, `[robot, row, 1]` in metres.

    A faster evader is never caught from behind. Better one that is coming this way, or has teammates on its far side.
    """
    offset, velocity, _ = readings["opponents"].split([2, 2, 1], -1)
    mates, pace, present = readings["teammates"].split([2, 2, 1], -1)
    helps = present * (length(pace) / (quarry.under_way * robot.drive.max_speed) - 1).clamp(0, 1)
    pursuers = pad(mates, (0, 0, 1, 0))[:, None] - offset[:, :, None]  # From each evader, the robot itself first.
    distance = length(pursuers).clamp(min=1e-3)
    weight = torch.exp(distance / -quarry.ring) * pad(helps, (0, 0, 1, 0), value=1)[:, None]
    balanced = weight.sum(2) - length((pursuers * (weight / distance)).sum(2))
    receding = (velocity * bearing(offset)).sum(-1, keepdim=True) / robot.drive.max_speed
    return quarry.surrounded * balanced - quarry.oncoming * receding


def crowding(teammates: Tensor, elbow_room: float) -> Tensor:
    """Which way the teammates `[robot, row, 5]` are, and how near and how many, `[robot, 2]`."""
    offset, _, present = teammates.split([2, 2, 1], -1)
    return (offset * ((1 / length(offset).clamp(min=1e-3) - 1 / elbow_room).relu() * present)).sum(-2)


def in_a_pack(velocity: Tensor, teammates: Tensor, focus: Tensor, robot: Robot, spacing: Spacing) -> Tensor:
    """Eight pursuers do best to bunch, but thirty on one evader's heels leave the others free: so spread out."""
    far = (length(focus) - spacing.closing_in).clamp(0, 1)
    velocity = spacing.eager * (
        velocity - (spacing.push * robot.drive.max_speed) * far * crowding(teammates, spacing.elbow_room)
    )
    if robot.holonomic:
        return velocity
    # The outer wheel is already at its limit, so every small change of course would cost speed.
    speed = length(velocity)
    x, y = velocity.split(1, -1)
    return speed * bearing(torch.cat([x, y * (y.abs() / (spacing.straight * speed + 1e-6)).clamp(max=1).square()], -1))


def swept(focus: Tensor, readings: Readings, period: float, search: Search) -> Tensor:
    """With nobody in sight the focus drifts on ahead, away from teammates and walls, so that a pack disperses.

    Left where it was, it would hold the whole pack in a ring round an evader that is no longer there.
    """
    (mates, _, present), (towards, to_walls) = (
        readings["teammates"].split([2, 2, 1], -1),
        readings["walls"].split(2, -1),
    )
    crowd = (bearing(mates) * (search.sweep - length(mates)).relu() * present).sum(-2) / 2
    walls = (towards * (search.sweep - to_walls).relu()).sum(-2)
    return focus + (search.sweep * bearing(focus) - focus - crowd - walls) * (search.drift * period)
