"""A trained NeRF of a room."""

import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from rondo_calibration.room.environment import run_job
from rondo_calibration.room.field import Field, Sight


@dataclass(frozen=True)
class Nerf(Field):
    config: dict[str, Any]
    """Of nerfstudio's nerfacto."""
    checkpoint: Path

    method, title = "nerfacto", "NeRF"

    def look(
        self, origins: np.ndarray, directions: np.ndarray, device: str | None = None, plain: bool = False
    ) -> Sight:
        """Each call starts nerfstudio, which takes seconds.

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
