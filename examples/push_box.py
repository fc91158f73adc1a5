"""A game with an object and a random goal: two robots push a box that is too heavy for one.

rondo train examples/push_box.py:PushBox
rondo eval examples/push_box.py:PushBox --policy examples/push_box.py:shove
"""

from dataclasses import replace
from typing import Any, ClassVar

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import normalize

from rondo_launch import Game, Scene, TrueScene


class PushBox(Game):
    """Its memory is the goal's x and y, and a 1 once that is drawn."""

    defaults: ClassVar[dict[str, Any]] = {
        "teams": [2, 0],
        "arena": {"size": [4, 4], "obstacles": 0, "objects": [{"name": "box", "size": [0.5, 0.5, 0.15], "mass": 1.8}]},
        "training": {
            "samples": 4_000_000,
            "discount": 0.98,
            "final_exploration": 0.1,
            "persistence": 0.7,
            "barrier": {"enabled": False},  # They push shoulder to shoulder, which it would not allow.
        },
    }

    seconds: float = 30.0
    distance: float = 1.0
    """From where the box begins to the goal, in metres."""
    reach: float = 0.25
    """How near the goal the box's centre must come."""

    @property
    def memory_size(self) -> int:
        return 3

    def starts(self, scene: Scene) -> Scene:
        """The box begins in the middle, and the robots anywhere round it."""
        away = normalize(scene.blue, dim=-1)
        return replace(scene, blue=scene.blue / 2 + 0.55 * away, objects={"box": 0 * scene.objects["box"]})

    def remember(self, scene: Scene) -> Tensor:
        goal = scene.objects["box"] + self.distance * normalize(torch.randn_like(scene.size), dim=-1)
        drawn = scene.memory[:, 2:]
        return torch.where(drawn > 0, scene.memory, torch.cat([goal, 1 + drawn], -1))

    def score(self, scene: Scene) -> Tensor:
        return 1 - (scene.objects["box"] - scene.memory[:, :2]).norm(dim=-1) / self.distance

    def result(self, scene: Scene, out_of_time: bool) -> Tensor:
        return torch.where(self.score(scene) > 1 - self.reach / self.distance, 1, -1 if out_of_time else 0)

    def targets(self, scene: Scene, team: str) -> Tensor:
        """The box is what to go to. The goal is only shown."""
        places = torch.stack([scene.objects["box"], scene.memory[:, :2]], 1)
        return torch.cat([places, places.new_tensor([[1.0], [-1.0]]).expand(places.shape[0], 2, 1)], -1)

    def reward(self, before: TrueScene, after: TrueScene) -> dict[str, Tensor]:
        return {
            "progress": 2 * (self.score(after) - self.score(before)),
            "behind": self.way_round(before) - self.way_round(after),
        }

    def way_round(self, scene: TrueScene) -> Tensor:
        """How far each robot has to go, round the box, to its far side from the goal."""
        box = scene.objects["box"][:, None]
        offset, back = scene.blue - box, normalize(box - scene.memory[:, None, :2], dim=-1)
        angle = (normalize(offset, dim=-1) * back).sum(-1).clamp(-1, 1).acos()
        return offset.norm(dim=-1).clamp(min=0.36) / 2 + 0.4 * (angle - 0.3).relu()


def shove(readings: dict[str, np.ndarray]) -> np.ndarray:
    """The scripted team. Each robot circles the box to a place beside its teammate's, and pushes towards the goal."""
    box, mate = (readings[name][:, 0, :2] @ [1, 1j] for name in ("objects", "teammates"))
    walls = readings["walls"]
    place, x_axis = (walls[:, 2:, 2] - walls[:, :2, 2]) @ [0.5, 0.5j], walls[:, 0, :2] @ [1, 1j]
    way = np.exp(1j * np.angle((readings["game_memory"][:, :2] @ [1, 1j] - place) * x_axis - box))

    # From here on, places are measured from the box, with the goal along x.
    me, other = -box / way, (mate - box) / way
    side = np.where(np.angle(-me) > np.angle(-other), -0.11j, 0.11j)
    turn, its_turn = np.angle((side - 0.5) / me), np.angle((-side - 0.5) / other)
    circling = 0.55 * np.exp(1j * (np.angle(me) + turn.clip(-0.6, 0.6)))
    ready = np.maximum(np.abs(turn), np.abs(its_turn)) < 0.7
    aim = np.where(ready, side + me.real + 0.06, circling)

    bearing = np.angle((aim - me) * way)
    ahead = np.cos(bearing)
    return np.stack(
        [0.22 * ahead**3 * np.minimum(np.abs(aim - me) / 0.1, 1), 2.5 * np.sin(bearing) * np.sign(ahead)], axis=1
    )
