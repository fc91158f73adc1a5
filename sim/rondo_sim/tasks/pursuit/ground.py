"""The share of the arena that an evader would reach before any pursuer: a smoothed Voronoi partition."""

from functools import lru_cache

import torch
import warp as wp
from torch import Tensor

from rondo_sim.common.kernels import Kernel

SAMPLES = 8
"""Points along each side of the arena, at which the teams are compared."""
Column = wp.types.vector(SAMPLES, float)


def evaders_ground(
    position: Tensor, alive: Tensor, pursuers: int, size: Tensor, speed: float, capture_radius: float
) -> Tensor:
    """`[world, 1]`, from `[world, robot]` with so many `pursuers` first. `speed` is the evaders' over theirs."""
    share = torch.empty(len(position), 1, device=position.device)
    _kernel(*alive.shape, position.device)(position, alive, pursuers, size, speed, capture_radius, share)
    return share


@lru_cache(maxsize=8)
def _kernel(worlds: int, robots: int, device: torch.device) -> Kernel:
    return Kernel(_ground, worlds, device, nanoseconds=300 + 30 * robots)


@wp.kernel
def _ground(
    first: int,
    position: wp.array2d(dtype=wp.vec2),
    alive: wp.array2d(dtype=wp.bool),
    pursuers: int,
    size: wp.array2d(dtype=float),
    speed: float,
    capture_radius: float,
    share: wp.array2d(dtype=float),
) -> None:
    world, marks = first + wp.tid(), Column()
    length, width = size[world, 0], size[world, 1]
    for index in range(SAMPLES):
        marks[index] = (float(index) + 0.5) / float(SAMPLES) - 0.5
    longest, total = wp.max(length, width), float(0.0)
    steepness, far = 2.0 * float(SAMPLES) / longest, Column(100.0 * longest * longest)
    for column in range(SAMPLES):
        blue = Column(far)
        red = Column(far)
        for robot in range(alive.shape[1]):
            if alive[world, robot]:
                x, y = (
                    position[world, robot][0] - marks[column] * length,
                    Column(position[world, robot][1]) - marks * width,
                )
                squares = Column(x * x) + wp.cw_mul(y, y)
                if robot < pursuers:
                    blue = wp.min(blue, squares)
                else:
                    red = wp.min(red, squares)
        for row in range(SAMPLES):
            lead = wp.sqrt(blue[row]) - wp.sqrt(red[row]) / speed - capture_radius
            total += 1.0 / (1.0 + wp.exp(wp.min(-steepness * lead, 80.0)))
    share[world, 0] = total / float(SAMPLES * SAMPLES)
