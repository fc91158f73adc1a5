"""Neighbour search: places are sorted into square cells, and each origin looks at ever wider rings of them.

Each world's cells are sized for the places that are present in it. A hash grid's are fixed, so the search for the last
few evaders in a large arena would cross nearly all of them.
"""

import torch
import warp as wp
from torch import Tensor

from rondo_sim.common.kernels import Kernel

PLACES_IN_A_CELL = 3


@wp.func
def _cell(frame: wp.vec4, place: wp.vec2) -> wp.vec2i:
    """A frame is the grid's corner, a cell's width, and the cells to a side. A place outside gets the nearest."""
    x, y = (place[0] - frame[0]) / frame[2], (place[1] - frame[1]) / frame[2]
    return wp.vec2i(int(wp.clamp(x, 0.0, frame[3] - 1.0)), int(wp.clamp(y, 0.0, frame[3] - 1.0)))


@wp.func
def _number(frame: wp.vec4, place: wp.vec2) -> int:
    cell = _cell(frame, place)
    return cell[1] * int(frame[3]) + cell[0]


@wp.kernel
def _sort(
    first: int,
    places: wp.array2d(dtype=wp.vec2),
    present: wp.array2d(dtype=wp.bool),
    frames: wp.array(dtype=wp.vec4),
    firsts: wp.array2d(dtype=int),
    entries: wp.array2d(dtype=wp.vec3),
) -> None:
    """A counting sort. An entry is a place and its index, and `firsts` says where each cell's begin."""
    world, count = first + wp.tid(), int(0)
    low, high = wp.vec2(wp.inf), wp.vec2(-wp.inf)
    for index in range(places.shape[1]):
        place = places[world, index]
        if present[world, index] and wp.isfinite(place):
            entries[world, count] = wp.vec3(place[0], place[1], float(index))
            low = wp.min(low, place)
            high = wp.max(high, place)
            count += 1
    if count < 4 * PLACES_IN_A_CELL:
        frames[world] = wp.vec4(0.0, 0.0, wp.inf, 1.0)
        firsts[world, 0] = 0
        firsts[world, 1] = count
        return
    side = int(wp.sqrt(float(count // PLACES_IN_A_CELL)))
    frame = wp.vec4(low[0], low[1], wp.max(wp.max(high - low), 1e-3) / float(side), float(side))
    frames[world] = frame
    for cell in range(side * side + 1):
        firsts[world, cell] = 0
    for index in range(count):
        entry = entries[world, index]
        firsts[world, _number(frame, wp.vec2(entry[0], entry[1]))] += 1
    for cell in range(side * side):
        firsts[world, cell + 1] += firsts[world, cell]
    for index in range(places.shape[1] - 1, -1, -1):
        place = places[world, index]
        if present[world, index] and wp.isfinite(place):
            cell = _number(frame, place)
            firsts[world, cell] -= 1
            entries[world, firsts[world, cell]] = wp.vec3(place[0], place[1], float(index))


class Cells:
    """Up to `size` places in each world. `arrays` are what `search` takes of them, one world at a time."""

    def __init__(self, worlds: int, size: int, device: torch.device) -> None:
        firsts = torch.zeros(worlds, size // PLACES_IN_A_CELL + 2, dtype=torch.int32, device=device)
        self.arrays = torch.ones(worlds, 4, device=device), firsts, torch.zeros(worlds, size, 3, device=device)
        self._everything = torch.ones(worlds, size, dtype=torch.bool, device=device)
        self._sort = Kernel(_sort, worlds, device, nanoseconds=10 * size)

    def fill(self, places: Tensor, present: Tensor | None = None) -> None:
        self._sort(places, self._everything if present is None else present, *self.arrays)


@wp.func
def hidden(
    origin: wp.vec2,
    target: wp.vec2,
    radius: float,
    frame: wp.vec4,
    firsts: wp.array(dtype=int),
    entries: wp.array(dtype=wp.vec3),
) -> wp.bool:
    """Whether a disc at any of these cells' places cuts the line between two points."""
    way, side, low, high = target - origin, int(frame[3]), wp.vec2i(0), wp.vec2i(0)
    if side > 1:
        low = _cell(frame, wp.min(origin, target) - wp.vec2(radius))
        high = _cell(frame, wp.max(origin, target) + wp.vec2(radius))
    square = wp.length_sq(way)
    for row in range(low[1], high[1] + 1):
        for slot in range(firsts[row * side + low[0]], firsts[row * side + high[0] + 1]):
            x, y = entries[slot][0] - origin[0], entries[slot][1] - origin[1]
            along, aside = x * way[0] + y * way[1], x * way[1] - y * way[0]
            if aside * aside < radius * radius * square and along > 0.0 and along < square:
                return True
    return False


@wp.func
def search(
    origin: wp.vec2,
    itself: int,
    reach: float,
    frame: wp.vec4,
    firsts: wp.array(dtype=int),
    entries: wp.array(dtype=wp.vec3),
    radius: float,
    disc_frame: wp.vec4,
    disc_firsts: wp.array(dtype=int),
    discs: wp.array(dtype=wp.vec3),
    found: wp.array(dtype=wp.vec2),
) -> int:
    """Fill `found` with the nearest places within `reach`, nearest first, and return how many they are.

    Each is its distance squared and its index. It passes over the index `itself`, and what `discs` of a `radius`
    above 0 hide.
    """
    count = int(0)
    furthest = float(reach * reach)
    side, home, outside = int(frame[3]), wp.vec2i(0), float(0.0)
    if not wp.isfinite(origin):
        return 0
    if side > 1:
        home = _cell(frame, origin)
        own = origin - wp.vec2(frame[0], frame[1])
        outside = wp.length_sq(own - wp.min(wp.max(own, wp.vec2(0.0)), wp.vec2(frame[2] * frame[3])))
    for ring in range(side):
        if ring > 1 and outside + frame[2] * frame[2] * float((ring - 1) * (ring - 1)) > furthest:
            break
        for y in range(wp.max(home[1] - ring, 0), wp.min(home[1] + ring + 1, side)):
            # A ring's top and bottom rows are one run of cells, and the others have one at each end.
            whole = wp.abs(y - home[1]) == ring
            for end in range(wp.where(whole, 1, 2)):
                x = home[0] + (2 * end - 1) * ring
                left, right = wp.clamp(x, 0, side), wp.clamp(wp.where(whole, home[0] + ring, x) + 1, 0, side)
                for slot in range(firsts[y * side + left], firsts[y * side + right]):
                    entry = entries[slot]
                    place = wp.vec2(entry[0], entry[1])
                    square = wp.length_sq(place - origin)
                    if square > furthest or (square == furthest and count == len(found)) or int(entry[2]) == itself:
                        continue
                    if radius > 0.0 and hidden(origin, place, radius, disc_frame, disc_firsts, discs):
                        continue
                    count = wp.min(count + 1, len(found))
                    rank = count - 1
                    while rank > 0 and found[wp.max(rank - 1, 0)][0] > square:
                        found[rank] = found[rank - 1]
                        rank -= 1
                    found[rank] = wp.vec2(square, entry[2])
                    if count == len(found):
                        furthest = found[count - 1][0]
    return count
