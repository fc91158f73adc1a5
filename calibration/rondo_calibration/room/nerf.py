"""A trained NeRF of a room, in the arena's frame."""

import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from rondo_calibration.boards import Board
from rondo_calibration.room.capture import Similarity, View
from rondo_calibration.room.environment import run_job

CLEAR_HEIGHT = 2.0


@dataclass(frozen=True)
class Sight:
    """What a NeRF shows along rays."""

    colour: np.ndarray
    depth: np.ndarray
    """In metres, to where half of the light is stopped."""
    front: np.ndarray
    """To where a fifth is."""
    cpu_seconds: float = 0.0
    """That rendering took, after loading."""


@dataclass(frozen=True)
class Nerf:
    config: dict[str, Any]
    """Of nerfstudio's nerfacto."""
    checkpoint: Path
    from_arena: Similarity
    views: list[View]
    arena: tuple[float, float]
    """The length and width of the clear space."""
    board: Board | None
    provenance: dict[str, Any]

    @property
    def clear(self) -> np.ndarray:
        """As in a room: half the length, half the width, and the height."""
        return np.array([self.arena[0] / 2, self.arena[1] / 2, CLEAR_HEIGHT])

    @property
    def trained_views(self) -> list[View]:
        return [view for view in self.views if not view.held_out]

    def look(
        self, origins: np.ndarray, directions: np.ndarray, device: str | None = None, plain: bool = False
    ) -> Sight:
        """Along rays `[..., 3]` with unit directions. Each call starts nerfstudio, which takes seconds.

        With `plain`, every line that renders is nerfstudio's own.
        """
        rays = np.stack(np.broadcast_arrays(self.from_arena(origins), directions @ self.from_arena.rotation.T), -2)
        with tempfile.TemporaryDirectory() as scratch:
            files = {"rays": Path(scratch) / "rays.npy", "out": Path(scratch) / "seen.npy"}
            np.save(files["rays"], rays.reshape(-1, 2, 3).astype(np.float32))
            job = {"config": self.config, "checkpoint": self.checkpoint, "plain": plain, **files}
            report = run_job("Rendering the NeRF", "render", device, **job)
            seen = np.load(files["out"]).reshape(*rays.shape[:-2], -1)
        depth, front = (seen[..., column] / self.from_arena.scale for column in (3, 4))
        return Sight(seen[..., :3], depth, front, report["cpu_seconds"])
