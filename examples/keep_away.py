"""A game with a ball and an opponent: three robots keep the ball from one.

rondo train examples/keep_away.py:KeepAway
rondo eval examples/keep_away.py:KeepAway --policy examples/keep_away.py:keepers
"""

from dataclasses import replace
from typing import Any, ClassVar

import numpy as np
import torch
from torch import Tensor

from rondo_launch import Game, Scene, TrueScene


class KeepAway(Game):
    """Red's scripted taker drives at its target, the ball, faster than blue can. It wins by reaching it."""

    defaults: ClassVar[dict[str, Any]] = {
        "teams": [3, 1],
        "opponent_speed": 1.5,
        "arena": {"obstacles": 0, "objects": [{"name": "ball", "shape": "ball"}]},
        "training": {"samples": 6_000_000, "discount": 0.98, "final_exploration": 0.15},
    }

    seconds: float = 20.0
    reach: float = 0.2
    """The taker has the ball when their centres are this near, in metres."""

    def starts(self, scene: Scene) -> Scene:
        """The keepers stand round the ball, and the taker further off."""
        turn = 2 * torch.pi * torch.rand(scene.size.shape[0], 2, device=scene.size.device)
        keepers = turn[:, :1] + torch.linspace(0, 2 * torch.pi, scene.blue.shape[1] + 1, device=turn.device)[1:]
        ring = torch.stack([keepers.cos(), keepers.sin()], -1)
        taker = torch.stack([turn[:, 1:].cos(), turn[:, 1:].sin()], -1)
        return replace(scene, blue=0.45 * ring, red=1.25 * taker, objects={"ball": 0 * scene.objects["ball"]})

    def score(self, scene: Scene) -> Tensor:
        """How far the ball is from being taken, in metres."""
        return (scene.red - scene.objects["ball"][:, None]).norm(dim=-1).amin(1) - self.reach

    def result(self, scene: Scene, out_of_time: bool) -> Tensor:
        return torch.where(self.score(scene) < 0, -1, 1 if out_of_time else 0)

    def targets(self, scene: Scene, team: str) -> Tensor:
        ball = scene.objects["ball"][:, None]
        return torch.cat([ball, torch.ones_like(ball[..., :1])], -1)

    def reward(self, before: TrueScene, after: TrueScene) -> dict[str, Tensor]:
        gain = self.score(after) - self.score(before)
        return {"room": gain, "kept": torch.full_like(gain, 0.02)}


def keepers(readings: dict[str, np.ndarray]) -> np.ndarray:
    """The scripted team. The robot nearest the ball drives it away from the taker, and the others get in its way."""
    ball, taker = (readings[name][:, 0, :2] @ [1, 1j] for name in ("objects", "opponents"))
    mates = readings["teammates"][..., :2] @ [1, 1j]
    away = np.exp(1j * np.angle(ball - taker))
    lined_up = np.abs(np.angle(ball / away)) < 0.7
    dribbling = np.where(lined_up, ball + 0.1 * away, ball - 0.25 * away)
    nearest = np.abs(ball) <= np.abs(mates - ball[:, None]).min(axis=1)

    bearing = np.angle(np.where(nearest, dribbling, taker + 0.2 * away))
    ahead = np.cos(bearing)
    return np.stack([0.22 * ahead**3, 2.5 * np.sin(bearing) * np.sign(ahead)], axis=1)
