"""An arena that grows with the teams."""

from typing import Any

from rondo_core.arena import Density
from rondo_core.settings import merged


def with_arena(recipe: dict[str, Any], written: Any, density: Density, robots: int) -> dict[str, Any]:
    """`written` is the recipe's own section `arena`, before any defaults."""
    if isinstance(written, dict) and {"size", "obstacles"} & set(written):
        raise ValueError("density gives arena.size and arena.obstacles; leave those out, or set density to null")
    return merged(recipe, {"arena": density.arena(robots)})
