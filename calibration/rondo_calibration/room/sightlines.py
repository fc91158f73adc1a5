"""The rays that a bake must get right, and what the field shows along them."""

from dataclasses import dataclass

import numpy as np

from rondo_calibration.room.capture import View, unit
from rondo_calibration.room.field import Field

PIXEL = 2 * np.tan(np.radians(62 / 2)) / 40
"""The angle that a pixel of a robot's camera spans. Training draws one ray for it, so a bake is blurred that much."""
EYE_HEIGHTS = (0.08, 0.55)
ABOVE_FLOOR = 0.12
"""The height from which the field is asked for the colour of the arena's floor."""


@dataclass(frozen=True)
class Targets:
    origins: np.ndarray
    directions: np.ndarray
    colours: np.ndarray
    depths: np.ndarray


def draw_targets(field: Field, count: int, device: str | None) -> Targets:
    """Half are a robot's rays, and half are rays at and between the field's photos. Without any, all are a robot's."""
    rng, half = np.random.default_rng(0), count // 2 if field.views else count
    rays = [robot_rays(field.clear, half, rng)]
    if field.views:
        rays.append(_photo_rays(field.trained_views, half, rng))
    origins, directions = (np.concatenate(part) for part in zip(*rays, strict=True))
    parts = _spread(directions)
    starts, skipped = np.repeat(origins[:, None], parts.shape[1], 1), np.zeros(parts.shape[:2])

    # What a field holds inside the clear space is fog, which a robot's rays skip. Those that end on its floor look
    # straight down instead, since at a grazing angle a centimetre of haze shifts the floor by a hand's width.
    skipped[:half] = leave(field.clear, starts[:half], parts[:half])
    starts += skipped[..., None] * parts
    landed = (starts[..., 2] < 1e-6) & (skipped > 0)
    starts[landed, 2], parts[landed] = ABOVE_FLOOR, (0, 0, -1)
    sight = field.look(starts, parts, device)
    depths = np.median(skipped + np.where(landed, 0, sight.depth), 1)
    return Targets(origins, directions, sight.colour.mean(1), depths)


def robot_rays(clear: np.ndarray, count: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """From all over the arena, mostly near level."""
    origins = rng.uniform([*-clear[:2], EYE_HEIGHTS[0]], [*clear[:2], EYE_HEIGHTS[1]], (count, 3))
    heading = rng.uniform(0, 2 * np.pi, count)
    rise = np.where(rng.random(count) < 0.85, rng.normal(0.03, 0.25, count), np.arcsin(rng.uniform(-1, 1, count)))
    return origins, np.c_[np.cos(heading) * np.cos(rise), np.sin(heading) * np.cos(rise), np.sin(rise)]


def leave(clear: np.ndarray, origins: np.ndarray, directions: np.ndarray) -> np.ndarray:
    """How far rays that start in the clear space go before they leave it, through its floor or otherwise."""
    ahead = np.where(directions < 0, origins - clear * (-1, -1, 0), clear - origins)
    return (ahead / np.maximum(np.abs(directions), 1e-9)).min(-1)


def _photo_rays(views: list[View], count: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    positions, ahead = np.array([view.position for view in views]), np.array([view.rotation[:, 2] for view in views])
    origins, directions = [], []
    for view, rays in zip(views, np.array_split(np.arange(count), len(views)), strict=True):
        unlike = np.linalg.norm(positions - view.position, axis=1) + np.linalg.norm(ahead - view.rotation[:, 2], axis=1)
        towards = positions[rng.choice(np.argsort(unlike)[:5], len(rays))] - view.position
        origins.append(view.position + rng.uniform(0, 0.6, (len(rays), 1)) * towards)
        pixels = rng.uniform(-0.02, 1.02, (len(rays), 2)) * (view.lens.width, view.lens.height)
        directions.append(view.direction(pixels))
    return np.concatenate(origins), np.concatenate(directions)


def _spread(directions: np.ndarray) -> np.ndarray:
    """Four rays `[n, 4, 3]` that cover each one's pixel, on a turned grid so that no two share a row or a column."""
    right = unit(np.cross(directions, (1e-6, 0, 1)))
    grid = PIXEL * np.array([[1, 3], [3, -1], [-1, -3], [-3, 1]]) / 8
    return unit(directions[:, None] + grid @ np.stack([right, np.cross(directions, right)], 1))
