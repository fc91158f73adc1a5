"""The adapter of a team whose bodies differ: each robot's shirt picks its own body's."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import torch
from torch import Tensor

from rondo_core.readings import SHIRT, Readings
from rondo_policies.adapters.adapter import AdapterWrapper
from rondo_policies.adapters.planar import PlanarAdapter


@dataclass(frozen=True)
class MixedAdapter(AdapterWrapper):
    """What does not depend on the body is left to `inner`, which is the first's."""

    adapters: tuple[PlanarAdapter, ...]
    """By shirt. The last is also that of all further ones."""

    def features(self, readings: Readings, focus: Tensor) -> dict[str, Tensor]:
        parts = {adapter: adapter.features(readings, focus) for adapter in dict.fromkeys(self.adapters)}

        def own(name: str) -> Tensor:
            return self._own(readings, lambda adapter: parts[adapter][name])

        return {name: own(name) for name in parts[self.adapters[0]]}

    def privileged(self, truth: Readings, focus: Tensor, features: Mapping[str, Tensor]) -> Tensor:
        return self._own(truth, lambda adapter: adapter.privileged(truth, focus, features))

    def command(self, action: Tensor, readings: Readings, focus: Tensor) -> tuple[Tensor, Tensor]:
        return self._own(readings, lambda adapter: adapter.command(action, readings, focus)[0]), focus

    def action(self, twist: Tensor, readings: Readings, focus: Tensor) -> Tensor:
        return self._own(readings, lambda adapter: adapter.action(twist, readings, focus))

    def _own(self, readings: Readings, work: Callable[[PlanarAdapter], Tensor]) -> Tensor:
        results = {adapter: work(adapter) for adapter in dict.fromkeys(self.adapters)}
        values = results[self.adapters[0]]
        shirt = readings[SHIRT.name].view(-1, *[1] * (values.ndim - 1))
        for number, adapter in enumerate(self.adapters[1:], 1):
            values = torch.where(shirt > number - 0.5, results[adapter], values)
        return values
