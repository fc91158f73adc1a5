"""Level-based foraging: food is gathered once the levels of the robots round it add up to its own.

After JaxRobotarium's foraging.

rondo train examples/foraging.py:Foraging
rondo eval examples/foraging.py:Foraging --policy examples/foraging.py:foragers
"""

from typing import Any, ClassVar

import numpy as np
import torch
from torch import Tensor

from rondo_launch import Game, Scene, TrueScene


class Foraging(Game):
    """Its memory has each food's x, y and level, which is 0 once it is gathered; and then the sum of those drawn."""

    by_shirt: ClassVar[bool] = True
    defaults: ClassVar[dict[str, Any]] = {
        "teams": [3, 0],
        "arena": {"obstacles": 0},
        "training": {
            "backend": "planar",
            "scheme": "student-only",
            "samples": 9_000_000,
            "worlds": 512,
            # A beginner that waits in vain steps away, and comes straight back. Only a short horizon pays it to try.
            "discount": 0.6,
            "kl": 0.012,
            "persistence": 0.0,
            "entropy": 0.04,
            "exploration": 0.6,
            "final_exploration": 0.2,
            "mixed_precision": True,
            "network": {"encoder": "steering", "embedding": 48, "memory": 8, "latent": 8, "hidden": [48, 32]},
            "barrier": {"margin": 0},  # They gather shoulder to shoulder.
            "phases": [
                {
                    "after": 4_000_000,
                    "rewards": {"food": 20, "approach": 0.5},
                    "discount": 0.97,
                    "steps": 32,
                    "entropy": 0.015,
                    "persistence": 0.5,
                }
            ],
        },
    }

    seconds: float = 20.0
    levels: tuple[int, ...] = (1, 1, 2)
    """By shirt. A food's is drawn from 1 up to their sum."""
    foods: int = 4
    reach: float = 0.35
    """In metres."""

    @property
    def memory_size(self) -> int:
        return 3 * self.foods + 1

    def remember(self, scene: Scene) -> Tensor:
        food, total = self.food(scene), scene.memory[:, -1:]
        luck = torch.rand_like(food)
        levels = (luck[..., 2:] * sum(self.levels)).floor() + 1
        drawn = torch.cat([0.8 * scene.size[:, None] * (luck[..., :2] - 0.5), levels], -1)
        strength = ((self.distances(scene) < self.reach) * total.new_tensor(self.levels)[:, None]).sum(1)[..., None]
        food = torch.cat([food[..., :2], food[..., 2:] * (strength < food[..., 2:])], -1)
        return torch.where(
            total > 0, torch.cat([food.flatten(1), total], 1), torch.cat([drawn.flatten(1), levels.sum(1)], 1)
        )

    def score(self, scene: Scene) -> Tensor:
        """The share of the levels that has been gathered."""
        return 1 - self.food(scene)[..., 2].sum(1) / scene.memory[:, -1].clamp(min=1)

    def result(self, scene: Scene, out_of_time: bool) -> Tensor:
        return torch.where(self.score(scene) >= 1, 1, -1 if out_of_time else 0)

    def targets(self, scene: Scene, team: str) -> Tensor:
        """To each robot, a food is worth the share of its level that the robot would bring.

        It is also shown the share that those nearer would bring, and from how far enough robots would have to come.
        """
        places, level = self.food(scene)[:, None].split([2, 1], -1)
        own, (strength, furthest) = level.new_tensor(self.levels)[:, None, None], self.muster(scene)
        shares = torch.cat([own + 0 * level, strength[..., None] - own], -1) / level.clamp(min=1)
        shown = [places, level.sign() * shares.clamp(max=1), 2 * furthest[..., None] - 2]
        return torch.cat([each + 0 * own for each in shown], -1)

    def reward(self, before: TrueScene, after: TrueScene) -> dict[str, Tensor]:
        """Beside the food, each robot is paid for coming nearer to the one that it could soonest help to gather."""
        was, now, (_, furthest) = self.distances(before), self.distances(after), self.muster(before)
        cost = torch.where(self.food(before)[:, None, :, 2] > 0, furthest + 10 * (was > furthest), 100)
        gain = was.clamp(min=self.reach / 2) - now.clamp(min=self.reach / 2)
        approach = gain.gather(2, cost.argmin(2, keepdim=True))[..., 0]
        return {"food": (self.score(after) - self.score(before)) / 10, "approach": approach}

    def muster(self, scene: Scene) -> tuple[Tensor, Tensor]:
        """For each robot and food, the levels of all who are as near; and how far off the last that it takes is."""
        distances = self.distances(scene)
        strength = ((distances[:, None] <= distances[:, :, None]) * distances.new_tensor(self.levels)[:, None]).sum(2)
        enough = strength >= self.food(scene)[:, None, :, 2]
        return strength, torch.where(enough, distances, 10).amin(1, keepdim=True)

    def food(self, scene: Scene) -> Tensor:
        return scene.memory[:, :-1].unflatten(1, (self.foods, 3))

    def distances(self, scene: Scene) -> Tensor:
        """`[world, robot, food]`"""
        return (scene.blue[:, :, None] - self.food(scene)[:, None, :, :2]).norm(dim=-1)


def foragers(readings: dict[str, np.ndarray]) -> np.ndarray:
    """The scripted team. Each goes to the food that is nearest to all, unless it can gather a nearer one alone."""
    walls, food = readings["walls"], readings["game_memory"][:, :-1].reshape(len(readings["walls"]), -1, 3)
    place, x_axis = (walls[:, 2:, 2] - walls[:, :2, 2]) @ [0.5, 0.5j], walls[:, 0, :2] @ [1, 1j]
    offsets, mates = (
        (food[..., :2] @ [1, 1j] - place[:, None]) * x_axis[:, None],
        readings["teammates"][..., :2] @ [1, 1j],
    )
    own, level = np.abs(offsets), np.take(Foraging().levels, readings["shirt"].astype(int))
    common = np.where(food[..., 2] > 0, own + np.abs(offsets[:, None] - mates[..., None]).sum(1), np.inf).argmin(1)
    wanted = (np.arange(food.shape[1]) == common[:, None]) | ((food[..., 2] > 0) & (food[..., 2] <= level))
    aim = offsets[np.arange(len(own)), np.where(wanted, own, np.inf).argmin(1)]

    push = (np.exp(1j * np.angle(mates)) * np.clip(1 - np.abs(mates) / 0.35, 0, 1)).sum(1)
    bearing = np.angle(np.exp(1j * np.angle(aim)) - (2 + 2j) * push)
    ahead = np.cos(bearing)
    return np.stack([0.22 * ahead**3 * (np.abs(aim) > 0.2), 2.5 * np.sin(bearing) * np.sign(ahead)], axis=1)
