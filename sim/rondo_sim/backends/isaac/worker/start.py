"""Building a scene, where Isaac Lab may be absent."""

import sys
from typing import TYPE_CHECKING, Any

from . import Refusal
from .quiet import quiet

if TYPE_CHECKING:
    from .lab import Lab


def start(**scene: Any) -> "Lab":
    """Takes the arguments of `Lab`."""
    try:
        with quiet():
            import warp as wp

            wp.config.enable_backward = False  # Nothing is differentiated, and this halves what is compiled.
            from .lab import Lab

            return Lab(**scene)
    except ModuleNotFoundError as error:
        raise Refusal(
            f"finds no {error.name} in {sys.prefix}; it needs isaaclab 3.0 and mujoco-usd-converter 0.6 there"
        ) from None
