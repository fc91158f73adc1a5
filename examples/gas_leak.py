"""A sensor of your own, and a reward term that reads it: two robots sniff out a leak that nobody tells them of.

rondo train examples/gas_leak.py:GasLeak
rondo eval examples/gas_leak.py:GasLeak --policy examples/gas_leak.py:Climbers
"""

from typing import Any, ClassVar

import numpy as np
import torch
from torch import Tensor

from rondo_launch import Game, Scene, Sensor, Step, TrueScene

SPAN = 0.1
"""From a robot's centre to each of its probes, in metres."""


class Nose(Sensor):
    """Four probes. Each gives the logarithm of a concentration that falls by e in a metre from the leak."""

    name = "gas"
    columns = ("front", "left", "back", "right")
    noise = 0.1
    delay = (0.0, 0.1)

    def measure(self, scene: TrueScene) -> Tensor:
        ahead = SPAN * scene.heading
        left = torch.stack([-ahead[..., 1], ahead[..., 0]], -1)
        probes = scene.position[:, :, None] + torch.stack([ahead, left, -ahead, -left], 2)
        return 1 - (probes - scene.memory[:, None, None, :2]).norm(dim=-1)


def slope(readings: dict[str, Tensor]) -> Tensor:
    """An observation: how much stronger the smell is ahead, and to the left, in the arena's axes."""
    gas = readings["gas"]
    return (readings["walls"][:, :2, :2] * (gas[:, None, :2] - gas[:, None, 2:])).sum(-1) / (2 * SPAN)


def upwind(step: Step) -> Tensor:
    """A reward term: how far each robot has just driven up the slope of its readings."""
    gas, speed = step.readings["gas"], step.readings["odometry"][..., 0]
    return (gas[..., 0] - gas[..., 2]) / (2 * SPAN) * speed * step.seconds


class GasLeak(Game):
    """Its memory is the leak's x and y, and a 1 once that is drawn. Every robot must come to it."""

    secret: ClassVar[bool] = True
    defaults: ClassVar[dict[str, Any]] = {
        "teams": [2, 0],
        "sensors": {"custom": [Nose]},
        "reward_terms": {"upwind": {"code": upwind}},
        "training": {
            "samples": 3_000_000,
            "discount": 0.97,
            "final_exploration": 0.15,
            "observations": [slope],
        },
    }

    seconds: float = 15.0
    reach: float = 0.4
    """In metres."""

    @property
    def memory_size(self) -> int:
        return 3

    def remember(self, scene: Scene) -> Tensor:
        leak, drawn = 0.7 * scene.size * (torch.rand_like(scene.size) - 0.5), scene.memory[:, 2:]
        return torch.where(drawn > 0, scene.memory, torch.cat([leak, 1 + drawn], -1))

    def score(self, scene: Scene) -> Tensor:
        return self.reach - (scene.blue - scene.memory[:, None, :2]).norm(dim=-1).amax(1)

    def result(self, scene: Scene, out_of_time: bool) -> Tensor:
        return torch.where(self.score(scene) > 0, 1, -1 if out_of_time else 0)


class Climbers:
    """The scripted team. Each drives up a running mean of the slope, and swerves round what is in its way."""

    mean = 0j

    def __call__(self, readings: dict[str, np.ndarray]) -> np.ndarray:
        gas, x_axis = readings["gas"], readings["walls"][:, 0, :2] @ [1, 1j]
        self.mean = 0.8 * self.mean * ~readings["fresh"].ravel() + (gas[:, :2] - gas[:, 2:]) @ [1, 1j] / x_axis
        aim = np.exp(1j * np.angle(self.mean * x_axis))
        for name, room in (("obstacles", 0.45), ("teammates", 0.35)):
            offset, there = readings[name][..., :2] @ [1, 1j], readings[name][..., -1]
            push = there * np.exp(1j * np.angle(offset)) * np.clip(1 - np.abs(offset) / room, 0, 1)
            aim -= (2 + 2j) * push.sum(axis=1)

        bearing = np.angle(aim)
        return np.stack([0.22 * np.cos(bearing), 2 * np.sin(bearing) * np.sign(np.cos(bearing))], axis=1)
