"""Planar vectors as `[..., 2]`."""

from torch import Tensor

from rondo_core.robot.drive import length
from rondo_policies.common.constants import constant


def bearing(focus: Tensor) -> Tensor:
    """The unit vector along it."""
    return focus / length(focus).clamp(min=1e-3)


def axes(direction: Tensor) -> Tensor:
    """`rows @ axes(direction)` gives vectors `[robot, row, 2]` in axes whose x is the unit vector `direction`."""
    return (direction @ constant([[1, 0, 0, 1], [0, -1, 1, 0]], direction)).unflatten(-1, (2, 2))


def own_velocity(odometry: Tensor, holonomic: bool) -> Tensor:
    """In the robot's frame. Unless it is `holonomic`, the odometry's second column is a turn rate."""
    return odometry * constant([1, holonomic], odometry)
