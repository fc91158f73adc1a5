"""Teammates with jobs of their own: each colour of robot carries parcels between its own two bays.

After JaxRobotarium's warehouse. The two routes cross in the middle.

rondo train examples/warehouse.py:Warehouse
"""

from typing import Any, ClassVar

import torch
from torch import Tensor

from rondo_launch import Game, Scene, TrueScene


class Warehouse(Game):
    """Its memory counts each robot's stops. One that has made an odd number carries a parcel."""

    by_shirt: ClassVar[bool] = True
    defaults: ClassVar[dict[str, Any]] = {
        "teams": [4, 0],
        "arena": {"size": [3.2, 2], "obstacles": 0},
        "training": {
            "samples": 6_000_000,
            "backend": "planar",
            "scheme": "student-only",
            "worlds": 512,
            "kl": 0.012,
            "persistence": 0.0,
            "final_exploration": 0.1,
            "discount": 0.96,
            "action_decay": 0.003,
            "barrier": {"enabled": False},  # It would slow all traffic by a sixth. The scripted team has none either.
        },
    }

    seconds: float = 60.0
    colours: tuple[int, ...] = (1, 1, -1, -1)
    """By shirt: the sign of y at the bay where it loads. It delivers at the opposite corner."""
    bay: tuple[float, float] = (1.1, 0.5)
    reach: float = 0.3
    """A bay's radius, in metres."""
    quota: int = 10
    """The team wins with this many deliveries."""

    @property
    def memory_size(self) -> int:
        return len(self.colours)

    def remember(self, scene: Scene) -> Tensor:
        return scene.memory + ((scene.blue - self.bays(scene)).norm(dim=-1) < self.reach)

    def score(self, scene: Scene) -> Tensor:
        return (scene.memory / 2).floor().sum(1) / self.quota

    def result(self, scene: Scene, out_of_time: bool) -> Tensor:
        return torch.where(self.score(scene) >= 1, 1, -1) * out_of_time

    def targets(self, scene: Scene, team: str) -> Tensor:
        bays = self.bays(scene)[:, :, None]
        return torch.cat([bays, torch.ones_like(bays[..., :1])], -1)

    def reward(self, before: TrueScene, after: TrueScene) -> dict[str, Tensor]:
        """A robot is also paid for its teammates' progress, so that it pays to make way."""
        was, now = ((scene.blue - self.bays(before)).norm(dim=-1) for scene in (before, after))
        nearest = (after.blue[:, :, None] - after.blue[:, None]).norm(dim=-1).sort(-1).values[..., 1]
        return {"progress": was - now, "team": (was - now).mean(1), "crowding": (nearest - 0.25).clamp(max=0)}

    def bays(self, scene: Scene) -> Tensor:
        """Where each robot must go next, `[world, robot, 2]`."""
        loading = scene.size.new_tensor([(self.bay[0], colour * self.bay[1]) for colour in self.colours])
        return loading * (1 - 2 * (scene.memory[..., None] % 2))
