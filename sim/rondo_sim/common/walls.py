"""Distances to walls, which are rectangles along the axes: x, y, half the length and half the width."""

from functools import lru_cache

import torch
import warp as wp
from torch import Tensor

from rondo_sim.common.kernels import Kernel


def to_walls(places: Tensor, walls: Tensor, size: Tensor) -> Tensor:
    """From `places` `[world, place]` to the nearest of `walls` `[world, wall, 4]`, or to the arena's edge."""
    distances = torch.empty(places.shape, device=places.device)
    _kernel(places.numel(), walls.shape[1], places.device)(places, walls, size, distances)
    return distances


@lru_cache(maxsize=8)
def _kernel(places: int, walls: int, device: torch.device) -> Kernel:
    return Kernel(_to_walls, places, device, nanoseconds=5 + 2 * walls)


@wp.func
def towards_wall(place: wp.vec2, wall: wp.vec4) -> wp.vec2:
    """To its nearest point. A wall of no size is far away."""
    offset, half = wp.vec2(wall[0], wall[1]) - place, wp.vec2(wall[2], wall[3])
    return wp.where(wall[2] > 0.0, offset - wp.min(wp.max(offset, -half), half), wp.vec2(1e6))


@wp.kernel
def _to_walls(
    first: int,
    places: wp.array2d(dtype=wp.vec2),
    walls: wp.array2d(dtype=wp.vec4),
    size: wp.array(dtype=wp.vec2),
    distances: wp.array2d(dtype=float),
) -> None:
    world, own = (first + wp.tid()) // places.shape[1], (first + wp.tid()) % places.shape[1]
    place = places[world, own]
    edge = wp.max(wp.min(size[world] / 2.0 - wp.abs(place)), 0.0)
    square = float(edge * edge)
    for wall in range(walls.shape[1]):
        square = wp.min(square, wp.length_sq(towards_wall(place, walls[world, wall])))
    distances[world, own] = wp.sqrt(square)
