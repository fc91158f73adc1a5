"""Targets for a game that has none, found by asking its score what it would be if a robot stood elsewhere."""

from collections.abc import Callable
from dataclasses import replace

import torch
from torch import Tensor

from rondo_sim.world.state import Scene

PLACES = 8
"""Along each side of the arena."""
EVERY = 5
"""One robot is tried at all of them in one of so many steps."""
NUDGE, FLAT_SHARE = 0.003, 0.8
"""A score is flat if moving every robot this far, in metres, leaves it as it is in that share of the worlds."""


class Probes:
    """A score with a slope already leads the way, and is not probed."""

    def __init__(self, next_score: Callable[[Scene], Tensor], scene: Scene, signs: Tensor) -> None:
        """`next_score` is the score after a step into a scene, and `signs` are 1 for blue robots and -1 for red."""
        self._next_score, self._signs, self._ticks = next_score, signs, 0
        marks = (torch.arange(PLACES, device=signs.device) + 0.5) / PLACES - 0.5
        self.places = torch.cartesian_prod(marks, marks) * scene.size[0]
        """`[place, 2]`"""
        self.better = signs.new_zeros(len(scene.size), len(signs), len(self.places), dtype=torch.bool)
        """`[world, robot, place]`: whether its team would gain if it stood there, when that was last tried."""
        self._best = signs.new_full(self.better.shape[:2], -torch.inf)
        nudges = NUDGE * torch.arange(2 * len(signs), device=signs.device).square().sin().view(-1, 2)
        blue, red = (torch.cat([scene.blue, scene.red], 1) + nudges).tensor_split([scene.blue.shape[1]], 1)
        nudged = replace(scene, blue=blue, red=red)
        self._flat = bool((next_score(nudged) == next_score(scene)).float().mean() > FLAT_SHARE)

    def update(self, scene: Scene, score: Tensor, fresh: Tensor) -> None:
        """Once a control step. The worlds of the mask `fresh` have begun an episode."""
        self._ticks += 1
        if not self._flat:
            return
        if self._ticks % EVERY == 0:
            self._try_next_robot(scene)
        # A team that has given up some score is led nowhere, or it would be paid to leave a place and come back.
        standing = score[:, None] * self._signs
        self._best = torch.where(fresh[:, None], standing, torch.maximum(self._best, standing))
        self.better &= ((standing >= self._best) & ~fresh[:, None])[..., None]

    def _try_next_robot(self, scene: Scene) -> None:
        robot, worlds = self._ticks // EVERY % len(self._signs), len(scene.size)

        def each(values: Tensor) -> Tensor:
            return values.repeat_interleave(len(self.places), 0)

        robots, objects = each(torch.cat([scene.blue, scene.red], 1)), scene.objects.items()
        robots[:, robot] = self.places.repeat(worlds, 1)
        obstacles, size, memory = map(each, (scene.obstacles, scene.size, scene.memory))
        blue, red = robots.tensor_split([scene.blue.shape[1]], 1)
        tried = self._next_score(
            Scene(blue, red, obstacles, size, memory, {name: each(place) for name, place in objects})
        )
        gains = tried.view(worlds, -1) - self._next_score(scene)[:, None]
        self.better[:, robot] = gains * self._signs[robot] > 0
