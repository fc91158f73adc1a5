"""Who is near whom, in time and memory that grow with the number of robots and not with its square."""

import math
from functools import lru_cache

import torch
import warp as wp
from array_api_compat import array_namespace
from torch import Tensor

from rondo_core.tracking import Array
from rondo_sim.common.arrays import native, tensor
from rondo_sim.common.cell_search import Cells, search
from rondo_sim.common.kernels import Kernel


def nearest(
    origins: Array, places: Array, present: Array | None = None, count: int = 1, reach: float = math.inf
) -> tuple[Array, Array]:
    """For each of `origins` `[world, origin]`, the nearest of `places` `[world, place]` that are `present`.

    Returns their indices and distances, each `[world, origin, count]` and nearest first. Where fewer are within
    `reach`, the rest are -1 and infinity. There are never more columns than places. It takes tensors or numpy
    arrays, and gives the same.
    """
    if not isinstance(places, Tensor):
        index, distance = nearest(
            tensor(origins), tensor(places), None if present is None else tensor(present), count, reach
        )
        return native(index), native(distance)
    shape = *origins.shape, min(count, places.shape[1])
    index = torch.empty(shape, dtype=torch.long, device=places.device)
    distance = torch.empty(shape, device=places.device)
    if index.numel():
        cells, found, find = _room(*shape, places.shape[1], places.device)
        cells.fill(places, present)
        find(origins, reach, *cells.arrays, found, index, distance)
    return index, distance


@lru_cache(maxsize=32)
def _room(worlds: int, origins: int, count: int, places: int, device: torch.device) -> tuple[Cells, Tensor, Kernel]:
    found = torch.empty(worlds * origins, count, 2, device=device)
    return Cells(worlds, places, device), found, Kernel(_find, worlds * origins, device, 15 * min(places, 30))


@wp.kernel
def _find(
    first: int,
    origins: wp.array2d(dtype=wp.vec2),
    reach: float,
    frames: wp.array(dtype=wp.vec4),
    firsts: wp.array2d(dtype=int),
    entries: wp.array2d(dtype=wp.vec3),
    found: wp.array2d(dtype=wp.vec2),
    index: wp.array3d(dtype=wp.int64),
    distance: wp.array3d(dtype=float),
) -> None:
    thread = first + wp.tid()
    world, own = thread // origins.shape[1], thread % origins.shape[1]
    frame, cells, places = frames[world], firsts[world], entries[world]
    count = search(origins[world, own], -1, reach, frame, cells, places, 0.0, frame, cells, places, found[thread])
    for rank in range(index.shape[2]):
        index[world, own, rank] = wp.int64(wp.where(rank < count, found[thread, rank][1], -1.0))
        distance[world, own, rank] = wp.where(rank < count, wp.sqrt(found[thread, rank][0]), wp.inf)


def gather(values: Array, index: Array) -> Array:
    """From `[world, place]` to `[world, origin, count]`. What an index of -1 gets means nothing."""
    return values[array_namespace(index).arange(len(index), device=index.device)[:, None, None], index]
