"""Uneven ground: square tiles in a grid, with a row for each kind and a column for each level.

Each tile is level with the floor at its middle and at its rim, so the way out of it leads up and then down again.
"""

from typing import Literal

import numpy as np
from pydantic import Field, model_validator

from rondo_core.settings import Settings

Kind = Literal["flat", "slopes", "rough", "steps"]
PLATFORM = 1 / 6
"""The share of a tile's width that is level at its middle."""
BUMP = 0.2
"""The width of a bump on rough ground, in metres."""
MOST_CELLS = 50_000_000


class Terrain(Settings):
    """The figures are those of the hardest level, and lengths are in metres."""

    kinds: tuple[Kind, ...] = Field(("slopes", "rough", "steps"), min_length=1, max_length=16)
    levels: int = Field(6, ge=1, le=32)
    tile: float = Field(6.0, ge=1, le=100)
    """The width of each."""
    slope: float = Field(0.35, gt=0, le=1)
    """In radians."""
    roughness: float = Field(0.08, gt=0, le=1)
    """From the lowest hollow to the highest bump."""
    step: float = Field(0.08, gt=0, le=1)
    tread: float = Field(0.3, ge=0.05, le=10)
    cell: float = Field(0.04, ge=0.005, le=1)
    """Of the height field. A step rises within one."""

    @property
    def size(self) -> tuple[float, float]:
        """Along x, where the levels rise, and along y. Its middle is the origin."""
        return self.levels * self.tile, len(self.kinds) * self.tile

    def heights(self) -> np.ndarray:
        """`[y, x]`, at even distances from one rim to the other."""
        cells = round(self.tile / self.cell)
        axis = np.linspace(-self.tile / 2, self.tile / 2, cells + 1)
        middle, rng = PLATFORM * self.tile / 2, np.random.default_rng(0)
        out = np.maximum(abs(axis), abs(axis[:, None]))
        inside = np.minimum(out - middle, self.tile / 2 - out).clip(min=0)
        """How far a place is from the nearest level ground."""
        field = np.zeros((len(self.kinds) * cells + 1, self.levels * cells + 1))
        for row, kind in enumerate(self.kinds):
            for level in range(self.levels):
                tile = field[row * cells : (row + 1) * cells + 1, level * cells : (level + 1) * cells + 1]
                tile[:] = self._hardest(kind, axis, inside, rng) * (level + 1) / self.levels
        return field

    def _hardest(self, kind: Kind, axis: np.ndarray, inside: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        if kind == "slopes":
            return np.tan(self.slope) * inside
        if kind == "steps":
            return self.step * np.floor(inside / self.tread + 0.5)
        if kind == "rough":
            knots = np.linspace(axis[0], axis[-1], round(self.tile / BUMP) + 1)
            blend = (1 - abs(axis[:, None] - knots) / (knots[1] - knots[0])).clip(min=0)
            bumps = blend @ rng.random((len(knots), len(knots))) @ blend.T
            return self.roughness * bumps * (inside / BUMP).clip(max=1)
        return 0 * inside

    @model_validator(mode="after")
    def _fits(self) -> "Terrain":
        if np.prod(self.size) / self.cell**2 > MOST_CELLS:
            raise ValueError(f"cell: that makes over {MOST_CELLS:,} cells; raise it, or lower levels or tile")
        if self.cell > self.tread / 2 or self.tread > self.tile / 4:
            raise ValueError("tread: must be at least two cells, and at most a quarter of the tile")
        return self
