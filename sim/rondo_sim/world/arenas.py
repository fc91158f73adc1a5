"""Arenas that differ in size from world to world, so that a team does not learn one arena by heart."""

from collections.abc import Callable
from dataclasses import replace
from typing import Annotated

import numpy as np
import torch
from pydantic import AfterValidator, Field
from torch import Tensor

from rondo_core.arena import Arena
from rondo_core.settings import Settings, least_first
from rondo_sim.config.world import WorldConfig
from rondo_sim.world.state import Layout

Scale = Annotated[float, Field(ge=0.25, le=10)]
SKEW = 0.2
"""A side's scale may be this share of the range off that of its arena as a whole."""


class ArenaRange(Settings):
    scale: Annotated[tuple[Scale, Scale], AfterValidator(least_first)] = (1.0, 1.0)
    """The least and the most, as multiples of `arena.size`. Length and width vary a little on their own."""
    share: float = Field(0.5, ge=0, le=1)
    """Of the worlds. The others have the recipe's own arena."""

    @property
    def varies(self) -> bool:
        return self.share > 0 and self.scale != (1, 1)

    def smallest(self, config: WorldConfig) -> WorldConfig:
        """Whatever has room in this has room in all."""
        least = min(self.scale[0], 1.0)
        return _resized(config, (least, least)) if self.varies else config


class Arenas:
    """Each world keeps its size from episode to episode."""

    def __init__(self, config: WorldConfig, settings: ArenaRange, worlds: int, seed: int, device: torch.device) -> None:
        self._config, self.varied, self.smallest = config, settings.varies, settings.smallest(config)
        rng, (low, high) = np.random.default_rng([seed, 1]), np.log(settings.scale)
        place = (rng.random((worlds, 1)) + rng.uniform(-SKEW, SKEW, (worlds, 2))).clip(0, 1)
        self._scales = np.exp((low + place * (high - low)) * (rng.random((worlds, 1)) < settings.share))
        self.size = torch.tensor(self._scales * config.arena.size, dtype=torch.float32, device=device)
        """`[world, 2]`: the length and the width."""
        self._stretch = self.size / self.size.new_tensor(self.smallest.arena.size)

    def each(self, measure: Callable[[WorldConfig], np.ndarray]) -> np.ndarray:
        """`[world, ...]`, of something that is linear in the arena's length and width, such as where its walls are."""
        own = measure(self._config)
        if not self.varied:
            return np.broadcast_to(own, (len(self._scales), *own.shape))
        rates = [measure(_resized(self._config, scales)) - own for scales in ((2, 1), (1, 2))]
        return own + np.tensordot(self._scales - 1, np.stack(rates), 1)

    def stretched(self, layout: Layout) -> Layout:
        """From one that was drawn for the `smallest` arena. Nothing comes nearer to anything else, or to a wall."""
        if not self.varied:
            return layout

        def stretch(places: Tensor) -> Tensor:
            return torch.complex(places.real * self._stretch[:, :1], places.imag * self._stretch[:, 1:])

        return replace(layout, position=stretch(layout.position), obstacles=stretch(layout.obstacles))


def _resized(config: WorldConfig, scales: tuple[float, float]) -> WorldConfig:
    size = tuple(side * scale for side, scale in zip(config.arena.size, scales, strict=True))
    arena: Arena = config.arena.model_copy(update={"size": size})
    return config.model_copy(update={"arena": arena})
