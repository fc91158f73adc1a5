"""What a lidar's scan shows: the walls round it, other robots, and obstacles. Nothing here is learned."""

import math
from typing import NamedTuple

import torch
from torch import Tensor

from rondo_core.rules import FAR_AWAY
from rondo_policies.common.constants import constant

CONTRAST = 0.07
"""A robot stands out from what is on either side of it by at least so many metres."""
LOST_BEAMS = 2
"""So many sectors in a row may be empty where there is a wall."""
CHORD, LONGEST_CHORD = math.radians(6), 0.4
"""A wall's direction is measured between returns that are this angle apart, and at most so many metres."""
WALL_DEPTH, WALL_BLUR = 0.12, 0.04
"""A return is a wall's if it is within so many metres of that, plus this share of its range."""


class Returns(NamedTuple):
    """Each `[robot, sector]`, in the robot's frame."""

    x: Tensor
    y: Tensor
    range: Tensor
    """`FAR_AWAY` where there is none."""

    @staticmethod
    def of(scan: Tensor) -> "Returns":
        x, y, present = scan.permute(2, 0, 1).contiguous().unbind()
        return Returns(x, y, torch.where(present > 0, (x * x + y * y).sqrt().clamp(min=1e-3), FAR_AWAY))

    def apart(self, places: Tensor) -> Tensor:
        """The squares of their distances from `places` `[robot, row, 2]`, `[robot, row, sector]`."""
        return (self.x[:, None] - places[..., :1]).square() + (self.y[:, None] - places[..., 1:]).square()

    def behind(self, index: Tensor, depth: float) -> Tensor:
        """The places `[robot, row, 2]` that lie `depth` metres beyond the returns of an index `[robot, row]`."""
        x, y, distance = (each.gather(1, index) for each in self)
        return torch.stack([x, y], -1) * (1 + depth / distance)[..., None]


def robots_among(returns: Returns, radius: float) -> Tensor:
    """The mask of returns from something no wider than a disc of that `radius`, with free space on both sides."""
    distance, sectors = returns.range, returns.range.shape[1]
    span = ((radius * 1.15 * sectors / math.tau) / distance).ceil().clamp(max=sectors // 8).long() + 1
    own, flanks = torch.arange(sectors, device=distance.device) + sectors, []
    for way in (1, -1):
        filled = distance
        for _ in range(LOST_BEAMS):
            filled = torch.where(filled < FAR_AWAY, filled, filled.roll(-way, 1))
        flanks.append(filled.repeat(1, 3).gather(1, own + way * span))
    return torch.minimum(*flanks) > distance + CONTRAST


def walls_round(returns: Returns) -> Tensor:
    """The reading `walls`, in any order: the rectangle that holds all returns, turned as most outlines run."""
    shift = max(1, round(CHORD / math.tau * returns.x.shape[1]))
    x, y = (each.roll(shift, 1) - each for each in returns[:2])
    square = x * x + y * y
    sound = (returns.range + returns.range.roll(shift, 1) < FAR_AWAY) & (square < LONGEST_CHORD**2)
    # Four times a chord's angle is the same along all four walls.
    cos, sin, weight = x * x - y * y, 2 * x * y, sound / (square + 1e-6)
    sums = ((each * weight).sum(1, keepdim=True) for each in (2 * cos * sin, cos * cos - sin * sin))
    angles = torch.atan2(next(sums), next(sums) + 1e-4) / 4 + constant([n * math.pi / 2 for n in range(4)], x)
    towards = torch.stack([angles.cos(), angles.sin()], -1)
    along = _along(returns, towards[:, :2])
    return torch.cat([towards, torch.cat([along.amax(2), -along.amin(2)], 1)[..., None]], -1)


def obstacles_among(returns: Returns, walls: Tensor, others: Tensor, radius: float, count: int) -> Tensor:
    """The reading `obstacles`: discs over the nearest returns within the walls, but for a mask of `others`."""
    along, to_walls = _along(returns, walls[:, :2, :2]), walls[..., 2:]
    room = torch.minimum(to_walls[:, :2] - along, to_walls[:, 2:] + along).amin(1)
    left = torch.where((room > WALL_DEPTH + WALL_BLUR * returns.range) & ~others, returns.range, FAR_AWAY)
    discs = []
    for _ in range(count):
        least, index = left.min(1, keepdim=True)
        centre, present = returns.behind(index, radius), (least < FAR_AWAY).to(left.dtype)[..., None]
        discs.append(torch.cat([centre, radius * present, present], -1) * present)
        left = torch.where(returns.apart(centre)[:, 0] < (radius + WALL_DEPTH) ** 2, FAR_AWAY, left)
    return torch.cat(discs, 1)


def _along(returns: Returns, ways: Tensor) -> Tensor:
    """`[robot, way, sector]`"""
    return torch.addcmul(ways[..., :1] * returns.x[:, None], ways[..., 1:], returns.y[:, None])
