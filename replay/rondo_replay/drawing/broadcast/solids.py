"""Boxes and rods as convex solids, each the space within `FACES` planes."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations, product

import numpy as np

from rondo_replay.drawing.colours import Colour

FACES = 18
"""A box has 6 and 12 bevels, which catch the light. A rod has 16 and 2 ends."""
BEVEL = 0.003
_CORNERS = np.array(list(product((-1.0, 1.0), repeat=3)))
_SIDES = np.vstack([np.eye(3), -np.eye(3)])
_BOX = np.vstack([_SIDES, [(a + b) / np.sqrt(2) for a, b in combinations(_SIDES, 2) if a @ b == 0]])
_AROUND = np.arange(FACES - 2) * 2 * np.pi / (FACES - 2)
_ROD = np.vstack([np.column_stack([np.cos(_AROUND), np.sin(_AROUND), 0 * _AROUND]), _SIDES[2::3]])


@dataclass(frozen=True)
class Solids:
    """Each field is `[solid, ...]`. A rod lies along its own z."""

    centres: np.ndarray
    rotations: np.ndarray
    halves: np.ndarray
    """Half its size along each of its axes."""
    rods: np.ndarray
    colours: np.ndarray
    """RGB from 0 to 255."""

    @classmethod
    def bars(cls, ends: np.ndarray, radius: float, colour: Colour) -> "Solids":
        """Rods between the points `[solid, 2, 3]`."""
        along = ends[:, 1] - ends[:, 0]
        length = np.linalg.norm(along, axis=1, keepdims=True)
        axes = np.linalg.svd(along[:, None])[2][:, ::-1]  # Two directions across it, and then its own.
        halves = np.hstack([np.full((len(ends), 2), radius), length / 2 + 0.6 * radius])
        return cls(ends.mean(1), axes.mT, halves, np.ones(len(ends), bool), np.tile(colour, (len(ends), 1)))

    def placed(self, centres: np.ndarray, rotations: np.ndarray) -> "Solids":
        return replace(self, centres=centres.copy(), rotations=rotations.reshape(-1, 3, 3).copy())

    @cached_property
    def corners(self) -> np.ndarray:
        """Of the box around each, `[solid, 8, 3]`."""
        return self.centres[:, None] + (_CORNERS * self.halves[:, None]) @ self.rotations.mT

    @cached_property
    def planes(self) -> tuple[np.ndarray, np.ndarray]:
        """Outward normals `[solid, face, 3]`, and each face's distance from the solid's centre."""
        bevel = np.minimum(BEVEL, self.halves.min(1, keepdims=True) / 2) * (np.arange(FACES) >= 6) / np.sqrt(2)
        box = self.halves @ abs(_BOX).T - bevel
        rod = self.halves[:, [0] * (FACES - 2) + [2, 2]]
        normals = np.where(self.rods[:, None, None], _ROD, _BOX) @ self.rotations.mT
        return normals, np.where(self.rods[:, None], rod, box)
