"""Who is near whom, in time and memory that grow with the number of robots and not with its square."""

import math

import numpy as np
import torch
from array_api_compat import array_namespace
from scipy.spatial import KDTree
from torch import Tensor

from rondo_core.surroundings import Senses, Shortlist
from rondo_sim.arrays import native, tensor

FEW_PAIRS = 2500
"""Up to this many pairs in a world, looking at them all is the faster."""
APART = 1e5
"""All worlds share one search tree, in which they lie this far apart, in metres."""
CANDIDATES = 32
"""In a crowd, sight lines are drawn to this many of the nearest opponents, past this many of the nearest obstacles."""


def nearest(
    origins: Tensor, places: Tensor, present: Tensor | None = None, count: int = 1, reach: float = math.inf
) -> tuple[Tensor, Tensor]:
    """For each of `origins` `[world, origin]`, the nearest of `places` `[world, place]` that are `present`.

    Returns their indices and distances, each `[world, origin, count]` and nearest first. Where fewer are within
    `reach`, the rest are -1 and infinity. There are never more columns than places.
    """
    count = min(count, places.shape[1])
    present = torch.ones_like(places, dtype=torch.bool) if present is None else present
    if origins.shape[1] * places.shape[1] <= FEW_PAIRS:
        return _search_pairs(origins, places, present, count, reach)
    if places.is_cpu:
        return _search_tree(origins, places, present, count, reach)
    from rondo_sim.cell_search import search_cells  # It loads Warp, which the host can do without.

    return search_cells(origins, places, present, count, reach)


def _search_pairs(origins: Tensor, places: Tensor, present: Tensor, count: int, reach: float) -> tuple[Tensor, Tensor]:
    distance = abs(native(places).T[:, None] - native(origins).T)  # [place, origin, world]
    xp = array_namespace(distance)
    distance = xp.where(native(present).T[:, None] & (distance <= reach), distance, math.inf)
    if count == 1:
        index, distance = distance.argmin(0)[None], xp.min(distance, axis=0)[None]
    else:
        distance, index = map(native, tensor(distance).topk(count, 0, largest=False))
    return tensor(xp.where(distance < math.inf, index, -1).swapaxes(0, 2)), tensor(distance.swapaxes(0, 2))


def _search_tree(origins: Tensor, places: Tensor, present: Tensor, count: int, reach: float) -> tuple[Tensor, Tensor]:
    worlds, size = places.shape

    def spread(points: Tensor) -> np.ndarray:
        apart = points.numpy().astype(complex, order="C") + APART * np.arange(worlds)[:, None]
        return np.nan_to_num(apart.view(float).reshape(-1, 2), posinf=0, neginf=0)  # A world may have diverged.

    members = np.flatnonzero(present.numpy())
    tree = KDTree(spread(places)[members], balanced_tree=False, compact_nodes=False)
    found = tree.query(spread(origins), np.arange(1, count + 1), distance_upper_bound=min(reach, APART / 2))
    distance, index = (values.reshape(worlds, -1, count) for values in found)
    return torch.from_numpy(np.append(members % size, -1)[index]), torch.from_numpy(distance).float()


def gather(values: Tensor, index: Tensor) -> Tensor:
    """From `[world, place]` to `[world, origin, count]`. What an index of -1 gets means nothing."""
    return values.gather(1, index.clamp(min=0).flatten(1)).view(index.shape)


def shortlist(
    position: Tensor, present: Tensor, obstacles: Tensor, radius: float, teams: tuple[slice, slice], senses: Senses
) -> Shortlist | None:
    """All that the first of `teams` could sense among the bodies and obstacles; None where they are few anyway."""
    own, other = teams
    viewers = position[:, own]
    if viewers.shape[1] * (position.shape[1] + obstacles.shape[1]) <= 2 * FEW_PAIRS:
        return None
    in_sight = max(CANDIDATES, senses.neighbours) if senses.occlusion and obstacles.shape[1] else senses.neighbours

    def among(places: Tensor, mask: Tensor | None, count: int, reach: float, first: int = 0) -> Tensor:
        index, _ = nearest(viewers, places, mask, count, reach)
        if index.is_cpu:  # Where it costs no wait to ask, the columns that nobody fills are dropped.
            index = index[..., : max(int((index >= 0).flatten(0, 1).any(0).sum()), senses.neighbours)]
        return torch.where(index >= 0, index + first, -1)

    return Shortlist(
        team=among(viewers, present[:, own], senses.neighbours + 1, senses.range, own.start),
        opponents=among(position[:, other], present[:, other], in_sight, senses.range, other.start),
        obstacles=among(obstacles, None, in_sight, senses.range + radius),
    )
