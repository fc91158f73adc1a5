"""A lab's own observations and sensors, as further features."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import torch
from torch import Tensor

from rondo_core.readings import Readings
from rondo_policies.adapters.adapter import AdapterWrapper, Features
from rondo_policies.adapters.features import BODY, OWN
from rondo_sim.common.custom_code import checked


@dataclass(frozen=True)
class WithObservations(AdapterWrapper):
    """They come before the features of the robot's own body. A sensor's readings are passed on as they are."""

    sensors: tuple[str, ...]
    observations: tuple[Callable[[Readings], Tensor], ...]

    def features(self, readings: Readings, state: Tensor) -> Features:
        features = self.inner.features(readings, state)
        own = BODY if BODY in features else OWN
        further = [readings[name] for name in self.sensors]
        further += [checked(observe, [(state.shape[0], None)], readings) for observe in self.observations]
        return features | {own: torch.cat([*further, features[own]], -1)}

    def privileged(self, truth: Readings, state: Tensor, features: Mapping[str, Tensor]) -> Tensor:
        """On legs it begins with the student's own features, which hold them already."""
        privileged = self.inner.privileged(truth, state, features)
        if BODY in features:
            return privileged
        further = [truth[name] for name in self.sensors]
        further += [checked(observe, [(state.shape[0], None)], truth) for observe in self.observations]
        return torch.cat([*further, privileged], -1)
