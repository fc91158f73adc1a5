"""A game of your own: sweep the whole floor before time runs out.

rondo train examples/coverage.yaml
"""

import torch
from torch import Tensor

from rondo_launch import Game, Scene


class Coverage(Game):
    """The floor is a grid of cells. A cell is swept once a blue robot has come near its centre."""

    seconds: float = 25.0
    cells: int = 6
    """Along each side of the arena."""
    reach: float = 0.35
    """How near, in metres."""
    goal: float = 0.9
    """The share of the cells that wins."""

    @property
    def memory_size(self) -> int:
        return self.cells**2

    def remember(self, scene: Scene) -> Tensor:
        """1 for each cell that has been swept."""
        distance = (self.centres(scene)[:, :, None] - scene.blue[:, None]).norm(dim=-1)
        return torch.where(distance.amin(-1) < self.reach, 1.0, scene.memory)

    def score(self, scene: Scene) -> Tensor:
        return scene.memory.mean(-1)

    def result(self, scene: Scene, out_of_time: bool) -> Tensor:
        return torch.where(self.score(scene) >= self.goal, 1, -1 if out_of_time else 0)

    def targets(self, scene: Scene, team: str) -> Tensor:
        return torch.cat([self.centres(scene), 1 - scene.memory[..., None]], -1)

    def centres(self, scene: Scene) -> Tensor:
        """`[world, cell, 2]`"""
        marks = (torch.arange(self.cells, device=scene.size.device) + 0.5) / self.cells - 0.5
        return torch.stack(torch.meshgrid(marks, marks, indexing="ij"), -1).flatten(0, 1) * scene.size[:, None]
