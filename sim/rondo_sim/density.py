"""An arena that grows with the teams."""

import math
from typing import Any

from pydantic import Field

from rondo_core.settings import Settings, merged


class Density(Settings):
    """Both are for each robot of either team. The arena is square."""

    area: float = Field(2.25, ge=0.01, le=5000)
    """In m²."""
    obstacles: float = Field(0.5, ge=0, le=100)


def with_arena(recipe: dict[str, Any], written: Any, density: Density, robots: int) -> dict[str, Any]:
    """`written` is the recipe's own section `arena`, before any defaults."""
    if isinstance(written, dict) and {"size", "obstacles"} & set(written):
        raise ValueError("density gives arena.size and arena.obstacles; leave those out, or set density to null")
    side = max(1.0, round(math.sqrt(density.area * robots), 2))
    return merged(recipe, {"arena": {"size": (side, side), "obstacles": int(density.obstacles * robots)}})
