"""The ball, with the panels that show it roll."""

from itertools import product

import mujoco
import numpy as np

from rondo_replay.drawing.colours import Colour

LEATHER, PATCH = np.array([250, 250, 246]), np.array([34, 38, 50])
_GOLDEN = (1 + 5**0.5) / 2


def _directions(*seeds: tuple[float, float, float]) -> np.ndarray:
    """Unit vectors: the seeds with every sign, and their axes in every cyclic order."""
    signed = np.array(list(product((-1, 1), repeat=3)))[:, None] * seeds
    points = np.unique(np.vstack([np.roll(signed.reshape(-1, 3), turn, 1) for turn in range(3)]), axis=0)
    return points / np.linalg.norm(points, axis=1, keepdims=True)


_PENTAGONS, _HEXAGONS = _directions((0, 1, _GOLDEN)), _directions((1, 1, 1), (0, _GOLDEN, 1 / _GOLDEN))
PENTAGON_HEIGHT = 1.0265
"""In a truncated icosahedron, a pentagon's distance from the centre over a hexagon's."""


def panels(points: np.ndarray) -> np.ndarray:
    """RGB at points `[point, 3]` of its surface, in its own frame."""
    patch = (_PENTAGONS @ points.T).max(0) > PENTAGON_HEIGHT * (_HEXAGONS @ points.T).max(0)
    return np.where(patch[:, None], PATCH, LEATHER)


def spots(leather: Colour, patch: Colour, share: float, points: np.ndarray) -> np.ndarray:
    """The same for twelve round patches that cover that share of it, as the cameras' renderer draws them."""
    within = (_PENTAGONS @ points.T).max(0) > (1 - share / 6) * np.linalg.norm(points, axis=1)
    return np.where(within[:, None], patch, leather)


def rolled(places: np.ndarray, radius: float) -> np.ndarray:
    """The quaternions `[frame, 4]` of a ball that rolls through `places`, x + iy, without slipping."""
    turns = np.tile([1.0, 0, 0, 0], (len(places), 1))
    for frame, step in enumerate(np.nan_to_num(np.diff(places)).tolist(), 1):
        turn = np.array([1.0, 0, 0, 0])
        mujoco.mju_quatIntegrate(turn, np.array([-step.imag, step.real, 0]), 1 / radius)
        mujoco.mju_mulQuat(turns[frame], turn, turns[frame - 1])
    return turns
