"""A robot's focus: the ball if there is one, else the nearest opponent; out of sight, where it was last seen.

The networks see the world, and give their course, in axes that point at the focus. A tactic learned facing one way
then holds facing every way. On a pitch the axes are also mirrored while the ball is on the right wing, so what is
learned on one wing holds on the other.
"""

import torch
from torch import Tensor
from torch.nn.functional import pad

from rondo_core.readings import Readings
from rondo_policies.constants import constant

FOCUS_SIZE = 2
SWEEP = 2.0
"""A search keeps the focus this far ahead, and this far from teammates and walls, in metres."""
DRIFT = 0.7
"""How fast it moves the focus, in 1/s."""
WING = 0.03
"""The right wing begins this far off the middle, in metres, so that noise flips nothing at a kick-off."""


def follow(
    focus: Tensor, readings: Readings, period: float, holonomic: bool = False, prospects: Tensor | None = None
) -> Tensor:
    """The focus `[robot, 2]` in the robot's frame, a step later. Zeros are a new robot's, which looks to the centre.

    In a swarm each opponent counts as nearer by its `prospects`, `[robot, row, 1]` in metres, and a robot that sees
    none sweeps the arena, beginning straight ahead.
    """
    if holonomic:
        remembered = focus - readings["odometry"] * period
    else:
        speed, turn = (readings["odometry"] * period).split(1, -1)
        moved = focus - pad(speed, (0, 1))
        remembered = (moved[:, None] @ axes(torch.cat([turn.cos(), turn.sin()], -1)))[:, 0]
    towards, to_walls = readings["walls"].split([2, 1], -1)
    if prospects is not None:
        remembered = _swept(
            torch.where(length(focus) > 1e-3, remembered, constant([SWEEP, 0], focus)), readings, period
        )
    else:
        remembered = torch.where(length(focus) > 0, remembered, (towards * to_walls).sum(-2) / 2)

    offsets, _, present = readings["ball" if "ball" in readings else "opponents"].split([2, 2, 1], -1)
    distance = length(offsets) if prospects is None else length(offsets) - prospects
    least, index = torch.where(present > 0, distance, 1e9).min(1, keepdim=True)
    return torch.where(least < 1e9, offsets.gather(1, index.expand(-1, 1, 2)), remembered[:, None])[:, 0]


def _swept(focus: Tensor, readings: Readings, period: float) -> Tensor:
    """With nobody in sight the focus drifts on ahead, away from teammates and walls, so that a pack disperses.

    Left where it was, it would hold the whole pack in a ring round an evader that is no longer there.
    """
    (mates, _, present), (towards, to_walls) = (
        readings["teammates"].split([2, 2, 1], -1),
        readings["walls"].split(2, -1),
    )
    crowd = (bearing(mates) * (SWEEP - length(mates)).relu() * present).sum(-2) / 2
    walls = (towards * (SWEEP - to_walls).relu()).sum(-2)
    return focus + (SWEEP * bearing(focus) - focus - crowd - walls) * (DRIFT * period)


def handedness(focus: Tensor, readings: Readings) -> Tensor:
    """`[robot, 2]`: (1, -1) where the axes are mirrored, else (1, 1)."""
    if "goals" not in readings:
        return torch.ones_like(focus[:1])
    theirs, ours = readings["goals"][..., :2].unbind(1)
    left = ((focus - ours)[:, None] @ axes(bearing(theirs - ours)))[..., 1]
    return torch.where(left < -WING, constant([1, -1], focus), 1.0)


def bearing(focus: Tensor) -> Tensor:
    """The unit vector to the focus."""
    return focus / length(focus).clamp(min=1e-3)


def axes(direction: Tensor) -> Tensor:
    """`rows @ axes(direction)` gives vectors `[robot, row, 2]` in axes whose x is the unit vector `direction`."""
    return (direction @ constant([[1, 0, 0, 1], [0, -1, 1, 0]], direction)).unflatten(-1, (2, 2))


def length(vectors: Tensor) -> Tensor:
    return torch.linalg.vector_norm(vectors, dim=-1, keepdim=True)
