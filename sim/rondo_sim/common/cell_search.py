"""Nearest neighbours on a GPU: places are sorted into square cells, and each origin looks at ever wider rings of them.

Each world's cells are sized for the places that are present in it. A hash grid's are fixed, so the search for the last
few evaders in a large arena would cross nearly all of them.
"""
# mypy: disable-error-code="valid-type, operator, call-overload, arg-type, index, assignment, return-value, misc"

import math

import torch
import warp as wp
from torch import Tensor

from rondo_sim.common.kernels import launch

wp.set_module_options({"enable_backward": False})

PLACES_IN_A_CELL = 2


@wp.func
def _insert(index: wp.array(dtype=wp.int64), distance: wp.array(dtype=float), place: wp.int64, apart: float) -> None:
    """Into a sorted list, whose last entry is further."""
    rank = distance.shape[0] - 1
    while rank > 0 and distance[wp.max(rank - 1, 0)] > apart:
        index[rank] = index[rank - 1]
        distance[rank] = distance[rank - 1]
        rank -= 1
    index[rank] = place
    distance[rank] = apart


@wp.kernel
def _search(
    origins: wp.array2d(dtype=wp.vec2),
    places: wp.array2d(dtype=wp.vec2),
    order: wp.array2d(dtype=wp.int64),
    firsts: wp.array2d(dtype=int),
    sides: wp.array(dtype=int),
    widths: wp.array(dtype=float),
    reach: float,
    index: wp.array3d(dtype=wp.int64),
    distance: wp.array3d(dtype=float),
) -> None:
    """Points are measured from the grid's corner. `firsts` says where each cell's places begin in `order`."""
    world, robot = wp.tid()
    origin, side, width, last = origins[world, robot], sides[world], widths[world], distance.shape[2] - 1
    inside = wp.min(wp.max(origin, wp.vec2(0.0)), wp.vec2(width * float(side)))
    column, row = wp.clamp(int(inside[0] / width), 0, side - 1), wp.clamp(int(inside[1] / width), 0, side - 1)
    for ring in range(side):
        least = wp.length(wp.vec2(wp.length(origin - inside), width * float(wp.max(ring - 1, 0))))
        if least > wp.min(reach, distance[world, robot, last]):
            break
        for y in range(wp.max(row - ring, 0), wp.min(row + ring + 1, side)):
            for x in range(column - ring, column + ring + 1, wp.where(wp.abs(y - row) == ring, 1, 2 * ring)):
                if x >= 0 and x < side:
                    for slot in range(firsts[world, y * side + x], firsts[world, y * side + x + 1]):
                        place = order[world, slot]
                        apart = wp.length(places[world, place] - origin)
                        if apart <= reach and apart < distance[world, robot, last]:
                            _insert(index[world, robot], distance[world, robot], place, apart)


def search_cells(origins: Tensor, places: Tensor, present: Tensor, count: int, reach: float) -> tuple[Tensor, Tensor]:
    """As `neighbours.nearest`."""
    present, device, points = present & places.isfinite(), places.device, torch.view_as_real(places)
    corner = torch.where(present[..., None], points, math.inf).amin(1, keepdim=True).nan_to_num(posinf=0)
    origins = (torch.view_as_real(origins) - corner).contiguous()
    points = torch.where(present[..., None], points - corner, 0).contiguous()
    sides = (present.sum(1) / PLACES_IN_A_CELL).sqrt().int().clamp(min=1)
    widths = points.amax((1, 2)).clamp(min=1e-3) / sides
    x, y = torch.minimum((points / widths[:, None, None]).int(), sides[:, None, None] - 1).unbind(-1)
    most = max(1, places.shape[1] // PLACES_IN_A_CELL)
    cells, order = torch.where(present, y * sides[:, None] + x, most).contiguous().sort()
    every_cell = torch.arange(most + 1, dtype=torch.int32, device=device).repeat(len(cells), 1)
    firsts = torch.searchsorted(cells, every_cell, out_int32=True)
    shape = *origins.shape[:2], count
    index, distance = torch.full(shape, -1, device=device), torch.full(shape, math.inf, device=device)
    launch(_search, shape[:2], device, origins, points, order, firsts, sides, widths, reach, index, distance)
    return index, distance
