"""Motion capture and wheel odometry: late, noisy, and sometimes missing."""

import math

import torch
from torch import Tensor

from rondo_core.tracking import Tracks
from rondo_sim.scenario import Sensors
from rondo_sim.simulation import State


class SensorRig:
    """Measures every body once a control step. Stamps count back from now, so that float32 stays exact."""

    def __init__(self, settings: Sensors, period: float, state: State, generator: torch.Generator) -> None:
        self._settings, self._period, self._generator = settings, period, generator
        self._device = state.position.device
        depth = math.ceil(settings.delay[1] / period) + 1
        self._ages = torch.arange(depth, device=self._device)[:, None, None]
        self._history = _pack(state).expand(depth, -1, -1, -1)
        self._noise = torch.tensor(
            [settings.position_noise, settings.heading_noise, settings.wheel_noise], device=self._device
        ).repeat_interleave(2)
        self._delay = torch.zeros_like(state.position.real)
        self.tracks = Tracks(state.position, state.heading, state.velocity, self._delay)
        self.wheel_speeds = state.wheel_speeds

    def measure(self, state: State, fresh: Tensor) -> None:
        """Update `tracks` and `wheel_speeds`. The mask `fresh` `[world, body or 1]` is of bodies just put in place."""
        now = _pack(state)
        chance = torch.rand((2, *now.shape[:2]), generator=self._generator, device=self._device)
        low, high = self._settings.delay
        self._delay = torch.where(fresh, low + chance[0] * (high - low), self._delay)
        self._history = torch.cat([now[None], torch.where(fresh[..., None], now, self._history[:-1])])

        weights = (1 - (self._delay / self._period - self._ages).abs()).clamp(min=0)
        noise = torch.randn(now.shape, generator=self._generator, device=self._device) * self._noise
        measured = (weights[..., None] * self._history).sum(0) + noise
        position, heading, _ = torch.view_as_complex(measured.unflatten(-1, (3, 2))).unbind(-1)
        received = (chance[1] >= self._settings.dropout) | fresh

        old = self.tracks
        aged = Tracks(old.position, old.heading, old.velocity, torch.where(fresh, -math.inf, old.stamp - self._period))
        self.tracks = aged.update(position, heading.sgn(), torch.where(received, -self._delay, -math.inf))
        self.wheel_speeds = torch.where(received[..., None], measured[..., 4:], self.wheel_speeds)


def _pack(state: State) -> Tensor:
    return torch.cat([torch.view_as_real(state.position), torch.view_as_real(state.heading), state.wheel_speeds], -1)
