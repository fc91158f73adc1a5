"""Who is near whom, in time and memory that grow with the number of robots and not with its square."""

import math

import numpy as np
import torch
from scipy.spatial import KDTree
from torch import Tensor

from rondo_core.surroundings import Senses, Shortlist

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
    (worlds, size), count = places.shape, min(count, places.shape[1])
    present = torch.ones_like(places, dtype=torch.bool) if present is None else present
    if origins.shape[1] * size <= FEW_PAIRS:
        distance = (origins[..., None] - places[:, None]).abs()
        distance = torch.where(present[:, None] & (distance <= reach), distance, math.inf)
        distance, index = distance.min(-1, keepdim=True) if count == 1 else distance.topk(count, largest=False)
        return torch.where(distance.isfinite(), index, -1), distance

    def spread(points: Tensor) -> np.ndarray:
        apart = points.cpu().numpy().astype(complex, order="C") + APART * np.arange(worlds)[:, None]
        return np.nan_to_num(apart.view(float).reshape(-1, 2), posinf=0, neginf=0)  # A world may have diverged.

    members = np.flatnonzero(present.cpu().numpy())
    tree = KDTree(spread(places)[members], balanced_tree=False, compact_nodes=False)
    found = tree.query(spread(origins), np.arange(1, count + 1), distance_upper_bound=min(reach, APART / 2))
    distance, index = (values.reshape(worlds, -1, count) for values in found)
    index = np.append(members % size, -1)[index]
    return torch.from_numpy(index).to(places.device), torch.from_numpy(distance).to(places.device, torch.float32)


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
        needed = max(int((index >= 0).flatten(0, 1).any(0).sum()), senses.neighbours)
        return torch.where(index >= 0, index + first, -1)[..., :needed]

    return Shortlist(
        team=among(viewers, present[:, own], senses.neighbours + 1, senses.range, own.start),
        opponents=among(position[:, other], present[:, other], in_sight, senses.range, other.start),
        obstacles=among(obstacles, None, in_sight, senses.range + radius),
    )
