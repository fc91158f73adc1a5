"""Unlike bodies: two Burgers and two Waffles, which carry three times as much, empty a near and a far pile.

After JaxRobotarium's material transport.

rondo train examples/material_transport.py:MaterialTransport
"""

from typing import Any, ClassVar

import torch
from torch import Tensor

from rondo_launch import Game, Scene, TrueScene


class MaterialTransport(Game):
    """Its memory is what is left of the two piles, what has been delivered, and then each robot's load."""

    by_shirt: ClassVar[bool] = True
    defaults: ClassVar[dict[str, Any]] = {
        "teams": [4, 0],
        "bodies": {"blue": ["turtlebot3", "turtlebot3", "turtlebot3-waffle"]},
        "arena": {"size": [4, 3], "obstacles": 0},
        "training": {
            "samples": 8_000_000,
            "backend": "planar",
            "scheme": "student-only",
            "worlds": 512,
            "kl": 0.012,
            "persistence": 0.0,
            "final_exploration": 0.1,
            "discount": 0.97,
            "action_decay": 0.003,
            "barrier": {"enabled": False},  # It would slow all traffic. The scripted team has none either.
        },
    }

    seconds: float = 60.0
    capacities: tuple[float, ...] = (0.25, 0.25, 0.75, 0.75)
    radii: tuple[float, ...] = (0.105, 0.105, 0.22, 0.22)
    """Both by shirt."""
    places: tuple[tuple[float, float], ...] = ((0, 0), (1.3, 0), (-1.3, 0))
    """Of the near pile, the far pile and the depot."""
    stocks: tuple[float, float] = (2.5, 2.0)
    """Each pile's mean. It is drawn with a standard deviation of a tenth of that."""
    reach: float = 0.4
    """The radius of each place, in metres."""

    @property
    def memory_size(self) -> int:
        return 3 + len(self.capacities)

    def remember(self, scene: Scene) -> Tensor:
        stocks, delivered, loads = scene.memory.split([2, 1, len(self.capacities)], 1)
        drawn = stocks.new_tensor(self.stocks) * (1 + torch.randn_like(stocks) / 10)
        stocks = torch.where(scene.memory.sum(1, keepdim=True) > 0, stocks, drawn)
        at_piles, at_depot = (self.distances(scene) < self.reach).split([2, 1], -1)
        # Robots that are empty take what they can carry, in the order of their shirts.
        wanted = at_piles * (loads == 0)[..., None] * loads.new_tensor(self.capacities)[:, None]
        taken = torch.minimum(wanted, (stocks[:, None] - wanted.cumsum(1) + wanted).clamp(min=0))
        dropped = loads * at_depot[..., 0]
        parts = (stocks - taken.sum(1)).clamp(min=0), delivered + dropped.sum(1, keepdim=True)
        return torch.cat([*parts, loads - dropped + taken.sum(2)], 1)

    def score(self, scene: Scene) -> Tensor:
        """The share that has been delivered."""
        return scene.memory[:, 2] / scene.memory.sum(1).clamp(min=1e-6)

    def result(self, scene: Scene, out_of_time: bool) -> Tensor:
        return torch.where(self.score(scene) > 0.9999, 1, -1 if out_of_time else 0)

    def targets(self, scene: Scene, team: str) -> Tensor:
        """A pile is worth the share of a full load that it would give. The depot is for those who carry something."""
        loads, capacities = scene.memory[:, 3:, None], scene.size.new_tensor(self.capacities)[:, None]
        piles = (scene.memory[:, None, :2] / capacities).clamp(max=1) * (loads == 0)
        worth = torch.cat([piles, loads.sign()], -1)[..., None]
        return torch.cat([worth.new_tensor(self.places) + 0 * worth, worth], -1)

    def reward(self, before: TrueScene, after: TrueScene) -> dict[str, Tensor]:
        wanted = self.targets(before, "blue")[..., 2] > 0
        was, now = (torch.where(wanted, self.distances(scene), 100).amin(-1) for scene in (before, after))
        handled = (after.memory[:, 3:] - before.memory[:, 3:]).abs()
        radii = was.new_tensor(self.radii)
        gaps = (after.blue[:, :, None] - after.blue[:, None]).norm(dim=-1) - radii - radii[:, None]
        return {
            "progress": was - now,
            "team": (was - now).mean(1) + handled.sum(1) / 4,
            "crowding": (gaps.sort(-1).values[..., 1] - 0.03).clamp(max=0),
        }

    def distances(self, scene: Scene) -> Tensor:
        """`[world, robot, place]`"""
        return (scene.blue[:, :, None] - scene.size.new_tensor(self.places)).norm(dim=-1)
