"""A robot's recent headway towards its goal, which a short memory would not keep: how it has moved, and stalled.

Vectors are in axes that point at the goal. Those turn slowly, but for the last metre.
"""

import math

import torch
from torch import Tensor

from rondo_core.robot.drive import length
from rondo_policies.common.constants import constant
from rondo_policies.common.vectors import axes

HEADWAY_SIZE = 8
"""The goal's last place, the least distance to it so far, the seconds since that fell, and two mean velocities."""
MEAN_SECONDS = (2.0, 2.0, 10.0, 10.0)
GAIN = 0.1
"""Each so many metres by which the least distance falls divide the stall by e."""
NEW_GOAL = 0.4
"""A goal whose distance leaps by this many metres, or whose bearing by so many radians and a half, is another one."""
STALL_SECONDS, CYCLE_SECONDS = (4.0, 20.0), 16.0


def follow_headway(before: Tensor, goal: Tensor, axis: Tensor, velocity: Tensor, period: float) -> Tensor:
    """`goal`, the unit vector `axis` towards it and `velocity` are in the robot's frame."""
    last, least, stall, means = before.split([2, 1, 1, 4], 1)
    distance = length(goal)
    leap = torch.maximum((distance - length(last)).abs(), length(goal - last) - distance / 2)
    same = (2 - 2 * leap / NEW_GOAL).clamp(0.0, 1.0)
    least = torch.lerp(distance, least, same)
    stall = same * stall * torch.exp((distance - least).clamp(max=0.0) / GAIN) + period
    rates = constant([min(1.0, period / seconds) for seconds in MEAN_SECONDS], goal)
    means = same * means + rates * ((velocity[:, None] @ axes(axis))[:, 0].repeat(1, 2) - same * means)
    return torch.cat([goal, torch.minimum(least, distance), stall, means], 1)


def headway_features(headway: Tensor, max_speed: float) -> list[Tensor]:
    """The cycle is a clock of its own, by which a robot that is stuck can try one thing and then another."""
    goal, least, stall, means = headway.split([2, 1, 1, 4], 1)
    stalled, phase = torch.tanh(stall / constant(STALL_SECONDS, stall)), stall * (math.tau / CYCLE_SECONDS)
    cycle = stalled[:, :1] * torch.cat([phase.sin(), phase.cos()], 1)
    return [2 * stalled - 1, cycle, 2 * torch.tanh(length(goal) - least), torch.tanh(2 * means / max_speed)]
