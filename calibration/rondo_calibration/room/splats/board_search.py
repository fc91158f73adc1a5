"""The floor's board, found in splats that come without photos, and so in any frame and at any scale."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.ndimage import maximum_filter, uniform_filter

from rondo_calibration.boards import Board
from rondo_calibration.room.capture import unit
from rondo_calibration.room.splats.cloud import Splats
from rondo_calibration.room.splats.tracer import Tracer

PLANES, TRIALS, SAMPLE = 8, 600, 20_000
THICKNESS = 0.006
"""Of a plane, to either side, as a share of the cloud's size."""
CORE = 3
"""The room lies within this many times the median splat's distance from the middle."""
CELLS, PEAKS, MOST_PLACES = 48, 3, 8
WINDOWS, PIXELS = (0.15, 0.4), 640
"""A place is drawn so wide, as shares of the cloud's size, in so many pixels."""


class Place(NamedTuple):
    contrast: float
    centre: np.ndarray
    axes: np.ndarray
    """Two rows that lie in its plane, and then the normal."""


def find_board(splats: Splats, tracer: Tracer, board: Board) -> tuple[np.ndarray, np.ndarray] | None:
    """Its corners in the splats' frame, and in the arena's.

    Where a large plane has both black and white, it is drawn from straight above and from below. A sky, or a view
    from a window, can dwarf the room, so the search then narrows to where most splats are.
    """
    if found := _find_among(splats, tracer, board):
        return found
    distances = np.linalg.norm(splats.centres - np.median(splats.centres, 0), axis=1)
    near = distances < CORE * np.median(distances)
    return None if near.all() else _find_among(Splats(*(each[near] for each in vars(splats).values())), tracer, board)


def _find_among(splats: Splats, tracer: Tracer, board: Board) -> tuple[np.ndarray, np.ndarray] | None:
    size = float(np.linalg.norm(np.subtract(*np.quantile(splats.centres, [0.97, 0.03], axis=0))))
    places = sorted(_places(splats, size), key=lambda place: -place.contrast)[:MOST_PLACES]
    for _, centre, (right, down, normal) in places:
        for window in WINDOWS:
            steps = np.linspace(-0.5, 0.5, PIXELS) * window * size
            for side in (1, -1):
                start = centre - side * 2 * THICKNESS * size * normal
                origins = start + side * steps[:, None] * right + steps[:, None, None] * down
                colours, depths, _ = tracer(origins, side * normal, 4 * THICKNESS * size)
                if found := board.detect((255 * colours).clip(0, 255).astype(np.uint8)):
                    across, along = (found[1] * (steps[1] - steps[0]) + steps[0]).T
                    corners = start + side * across[:, None] * right + along[:, None] * down
                    columns, rows = found[1].round().astype(int).T
                    return corners + side * np.median(depths[rows, columns]) * normal, found[0]
    return None


def _places(splats: Splats, size: float) -> Iterator[Place]:
    brightness = splats.colours.mean(1)
    for origin, axes in _planes(splats.centres[splats.opacities > 0.3], THICKNESS * size):
        local = (splats.centres - origin) @ axes.T
        near = abs(local[:, 2]) < THICKNESS * size
        dark, light = np.quantile(brightness[near], [0.02, 0.98]) @ np.array([[0.75, 0.25], [0.25, 0.75]])
        counts = [
            uniform_filter(np.histogramdd(local[near & kind, :2], CELLS, [(-size / 2, size / 2)] * 2)[0], 3)
            for kind in (brightness < dark, brightness > light)
        ]
        contrast = np.minimum(*counts)
        peaks = contrast * (contrast == maximum_filter(contrast, 5))
        for cell in np.argsort(-peaks, axis=None)[:PEAKS]:
            where = (np.array(np.unravel_index(cell, peaks.shape)) + 0.5) / CELLS - 0.5
            yield Place(float(peaks.flat[cell]), origin + size * where @ axes[:2], axes)


def _planes(points: np.ndarray, thickness: float) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """The largest ones, by RANSAC: a point on each, and its axes."""
    rng = np.random.default_rng(0)
    points = rng.permutation(points)[:SAMPLE].astype(float)
    for _ in range(PLANES):
        if len(points) < SAMPLE // 200:
            return
        first, second, third = points[rng.integers(len(points), size=(3, TRIALS))]
        normals = unit(np.cross(second - first, third - first) + 1e-20)
        within = abs(points @ normals.T - np.vecdot(first, normals)) < thickness
        members = within[:, within.sum(0).argmax()]
        centre = points[members].mean(0)
        _, axes = np.linalg.eigh((points[members] - centre).T @ (points[members] - centre))
        yield centre, np.array([axes[:, 2], np.cross(axes[:, 0], axes[:, 2]), axes[:, 0]])
        points = points[~members]
