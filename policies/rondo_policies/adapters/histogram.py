"""A polar histogram of all that is around a robot, as in the vector field histogram (VFH) method.

Each sector's features are measured from that sector's own direction, so one network can score them all.
"""

import numpy as np
import torch
from torch import Tensor

from rondo_core.readings import Readings
from rondo_core.robot.drive import length
from rondo_core.robot.spec import Robot
from rondo_policies.adapters.features import BODIES, LENGTH, REACH
from rondo_policies.common.constants import constant
from rondo_policies.common.vectors import own_velocity

ANGLES = np.arange(12) * (2 * np.pi / 12)
DIRECTIONS = np.stack([np.cos(ANGLES), np.sin(ANGLES)], 1)
"""Of the sectors, in the axes in which the policy steers."""
WIDE = np.exp(2 * (DIRECTIONS @ DIRECTIONS.T - 1))
"""Spreads each sector's sum over its neighbours."""
RANGES = {"targets": (0.25, 0.6, 2.0), "teammates": (0.4, 1.5), "opponents": (0.6,), "obstacles": (0.25,)}
"""Each ring counts a member less by a factor of e for each so many metres."""


def histogram(readings: Readings, turn: Tensor, targets: Tensor, worths: list[Tensor], robot: Robot) -> Tensor:
    """`[robot, sector, feature]`, in the axes `turn`. Sectors overlap, so it changes smoothly.

    `targets` are `[robot, target, 2]`, and each of the `worths` weighs them for rings of its own.
    """
    ways = sector_ways(turn)
    around = [rings(targets, worths, RANGES["targets"], ways)]
    for name in BODIES:
        around.append(rings(readings[name][..., :2], [readings[name][..., -1:]], RANGES[name], ways))
    sums = torch.cat(around, 1)
    wide = sums @ constant(WIDE, sums)
    towards, to_walls = readings["walls"].split([2, 1], -1)
    free = (to_walls.clamp(min=0) / (towards @ ways).clamp(min=1e-3)).amin(1, keepdim=True).clamp(max=2 * LENGTH)
    features = [
        sums.sign() * torch.log1p(1.5 * sums.abs()),
        wide / (wide.abs().mean(-1, keepdim=True) + 0.05),
        free / LENGTH,
        2 * torch.exp(free / -REACH),
        *alignment(readings, ways, robot),
    ]
    return torch.cat(features, 1).mT


def sector_ways(turn: Tensor) -> Tensor:
    """The directions of the sectors of the axes `turn`, in the robot's frame: `[robot, 2, sector]`."""
    return turn @ constant(DIRECTIONS.T, turn)


def alignment(readings: Readings, ways: Tensor, robot: Robot) -> list[Tensor]:
    """For each sector: how little the robot must turn to drive there, and how fast it does so already."""
    velocity = own_velocity(readings["odometry"], robot.holonomic) / robot.drive.max_speed
    return [ways[:, :1].abs() * (not robot.holonomic), velocity[:, None] @ ways]


def rings(offset: Tensor, weights: list[Tensor], ranges: tuple[float, ...], ways: Tensor) -> Tensor:
    """`[robot, ring, sector]`, with a ring for each of the `weights` at each range."""
    distance, scales = length(offset), constant(ranges, offset)
    sectors = torch.exp((offset * (8 / distance.clamp(min=1e-3))) @ ways - 8)
    fading = torch.exp(distance / -scales) / scales
    return torch.cat([each * fading for each in weights], -1).mT @ sectors
