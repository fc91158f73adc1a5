"""A robot's focus: the nearest member of a set, such as the opponents; out of sight, where it was last seen.

The networks see the world, and give their course, in axes that point at the focus. A tactic learned facing one way
then holds facing every way.
"""

import torch
from torch import Tensor
from torch.nn.functional import pad

from rondo_core.readings import Readings
from rondo_core.robot.drive import length
from rondo_core.robot.spec import Robot
from rondo_policies.adapters.priors.pack import swept
from rondo_policies.common.constants import constant
from rondo_policies.common.vectors import axes
from rondo_policies.config.priors import Search

FOCUS_SIZE = 2


def follow(
    focus: Tensor,
    members: Tensor,
    readings: Readings,
    robot: Robot,
    prospects: Tensor | None = None,
    search: Search | None = None,
) -> Tensor:
    """The focus `[robot, 2]` in the robot's frame, a step later. Zeros are a new robot's, which looks to the centre.

    Each of the `members` counts as nearer by any `prospects`, `[robot, row, 1]` in metres.
    """
    period = 1 / robot.control_rate
    if robot.drive.holonomic:
        remembered = focus - readings["odometry"] * period
    else:
        speed, turn = (readings["odometry"] * period).split(1, -1)
        moved = focus - pad(speed, (0, 1))
        remembered = (moved[:, None] @ axes(torch.cat([turn.cos(), turn.sin()], -1)))[:, 0]
    towards, to_walls = readings["walls"].split([2, 1], -1)
    if search:
        remembered = torch.where(length(focus) > 1e-3, remembered, constant([search.sweep, 0], focus))
        remembered = swept(remembered, readings, period, search)
    else:
        remembered = torch.where(length(focus) > 0, remembered, (towards * to_walls).sum(-2) / 2)

    offsets, _, present = members.split([2, 2, 1], -1)
    distance = length(offsets) if prospects is None else length(offsets) - prospects
    least, index = torch.where(present > 0, distance, 1e9).min(1, keepdim=True)
    return torch.where(least < 1e9, offsets.gather(1, index.expand(-1, 1, 2)), remembered[:, None])[:, 0]
