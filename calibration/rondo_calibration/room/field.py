"""A radiance field of a room, in the arena's frame: whatever can be asked for the colour along a ray."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from rondo_calibration.boards import Board
from rondo_calibration.room.capture import Similarity, View

CLEAR_HEIGHT = 2.0


@dataclass(frozen=True)
class Sight:
    """What a field shows along rays."""

    colour: np.ndarray
    depth: np.ndarray
    """In metres, to where half of the light is stopped."""
    front: np.ndarray
    """To where a fifth is."""
    cpu_seconds: float = 0.0
    """That rendering took, after loading."""


@dataclass(frozen=True)
class Field(ABC):
    from_arena: Similarity
    views: list[View]
    """The photos that it was made from, if they are known."""
    arena: tuple[float, float]
    """The length and width of the clear space."""
    board: Board | None
    provenance: dict[str, Any]

    method: ClassVar[str]
    title: ClassVar[str]
    """What a message calls it."""

    @property
    def clear(self) -> np.ndarray:
        """As in a room: half the length, half the width, and the height."""
        return np.array([self.arena[0] / 2, self.arena[1] / 2, CLEAR_HEIGHT])

    @property
    def trained_views(self) -> list[View]:
        return [view for view in self.views if not view.held_out]

    @abstractmethod
    def look(self, origins: np.ndarray, directions: np.ndarray, device: str | None = None) -> Sight:
        """Along rays `[..., 3]` with unit directions."""
