"""Who is near whom, in time and memory that grow with the number of robots and not with its square."""

import math

import numpy as np
from array_api_compat import array_namespace
from scipy.spatial import KDTree
from torch import Tensor

from rondo_core.surroundings import Senses, Shortlist
from rondo_core.tracking import Array
from rondo_sim.common.arrays import native, tensor

FEW_PAIRS = 2500
"""Up to this many pairs in a world, looking at them all is the faster."""
APART = 1e5
"""All worlds share one search tree, in which they lie this far apart, in metres."""
CANDIDATES = 32
"""In a crowd, sight lines are drawn to this many of the nearest opponents, past this many of the nearest obstacles."""


def nearest(
    origins: Array, places: Array, present: Array | None = None, count: int = 1, reach: float = math.inf
) -> tuple[Array, Array]:
    """For each of `origins` `[world, origin]`, the nearest of `places` `[world, place]` that are `present`.

    Returns their indices and distances, each `[world, origin, count]` and nearest first. Where fewer are within
    `reach`, the rest are -1 and infinity. There are never more columns than places. It takes tensors or numpy
    arrays, and gives the same.
    """
    if isinstance(places, Tensor) and places.is_cpu:
        found = nearest(native(origins), native(places), None if present is None else native(present), count, reach)
        return tensor(found[0]), tensor(found[1])
    count, xp = min(count, places.shape[1]), array_namespace(places)
    present = xp.ones_like(places, dtype=xp.bool) if present is None else present
    if origins.shape[1] * places.shape[1] <= FEW_PAIRS:
        distance = abs(places.T[:, None] - origins.T)  # [place, origin, world]
        distance = xp.where(present.T[:, None] & (distance <= reach), distance, math.inf)
        if count == 1:
            index, distance = distance.argmin(0)[None], xp.min(distance, axis=0)[None]
        else:
            distance, index = map(native, tensor(distance).topk(count, 0, largest=False))
        return xp.where(distance < math.inf, index, -1).swapaxes(0, 2), distance.swapaxes(0, 2)
    if isinstance(places, np.ndarray):
        return _search_tree(origins, places, present, count, reach)
    from rondo_sim.common.cell_search import search_cells  # It loads Warp, which the host can do without.

    return search_cells(origins, places, present, count, reach)


def _search_tree(origins: Array, places: Array, present: Array, count: int, reach: float) -> tuple[Array, Array]:
    worlds, size = places.shape

    def spread(points: np.ndarray) -> np.ndarray:
        apart = points.astype(complex, order="C") + APART * np.arange(worlds)[:, None]
        return np.nan_to_num(apart.view(float).reshape(-1, 2), posinf=0, neginf=0)  # A world may have diverged.

    members = np.flatnonzero(present)
    tree = KDTree(spread(places)[members], balanced_tree=False, compact_nodes=False)
    found = tree.query(spread(origins), np.arange(1, count + 1), distance_upper_bound=min(reach, APART / 2))
    distance, index = (values.reshape(worlds, -1, count) for values in found)
    return np.append(members % size, -1)[index], distance.astype(np.float32)


def gather(values: Array, index: Array) -> Array:
    """From `[world, place]` to `[world, origin, count]`. What an index of -1 gets means nothing."""
    return values[array_namespace(index).arange(len(index), device=index.device)[:, None, None], index]


def shortlist(
    position: Array, present: Array, obstacles: Array, radius: float, teams: tuple[slice, slice], senses: Senses
) -> Shortlist | None:
    """All that the first of `teams` could sense, from `native` arrays; None where they are few anyway."""
    own, other = teams
    viewers = position[:, own]
    if viewers.shape[1] * (position.shape[1] + obstacles.shape[1]) <= 2 * FEW_PAIRS:
        return None
    in_sight = max(CANDIDATES, senses.neighbours) if senses.occlusion and obstacles.shape[1] else senses.neighbours

    def among(places: Array, mask: Array | None, count: int, reach: float, first: int = 0) -> Array:
        index, _ = nearest(viewers, places, mask, count, reach)
        if isinstance(index, np.ndarray):  # Where it costs no wait to ask, the columns that nobody fills are dropped.
            index = index[..., : max(int((index >= 0).any((0, 1)).sum()), senses.neighbours)]
        return index + first * (index >= 0)

    return Shortlist(
        team=among(viewers, present[:, own], senses.neighbours + 1, senses.range, own.start),
        opponents=among(position[:, other], present[:, other], in_sight, senses.range, other.start),
        obstacles=among(obstacles, None, in_sight, senses.range + radius),
    )
