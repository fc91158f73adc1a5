"""Motion capture and wheel odometry: late, noisy, and sometimes missing."""

import math
from collections.abc import Sequence

import torch
from torch import Tensor

from rondo_core.tracking import Tracks
from rondo_sim.delay_line import DelayLine
from rondo_sim.scenario import Sensors
from rondo_sim.simulation import State


class SensorRig:
    """Measures every body once a control step. Stamps count back from now, so that float32 stays exact."""

    def __init__(
        self,
        settings: Sensors,
        known: Sequence[tuple[float, float] | None],
        period: float,
        state: State,
        generator: torch.Generator,
    ) -> None:
        """`known` has a range of delays for each robot that has its own."""
        self._settings, self._period, self._generator = settings, period, generator
        self._device = state.position.device
        ranges = [ends or settings.delay for ends in known] + [settings.delay] * (state.position.shape[1] - len(known))
        self._least, self._spread = torch.tensor([(low, high - low) for low, high in ranges], device=self._device).T
        self._line = DelayLine(_pack(state), period, max(high for _, high in ranges))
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
        self._delay = torch.where(fresh, self._least + chance[0] * self._spread, self._delay)
        noise = torch.randn(now.shape, generator=self._generator, device=self._device) * self._noise
        measured = self._line.pass_through(now, self._delay, fresh) + noise
        position, heading, _ = torch.view_as_complex(measured.unflatten(-1, (3, 2))).unbind(-1)
        received = (chance[1] >= self._settings.dropout) | fresh

        old = self.tracks
        aged = Tracks(old.position, old.heading, old.velocity, torch.where(fresh, -math.inf, old.stamp - self._period))
        self.tracks = aged.update(position, heading.sgn(), torch.where(received, -self._delay, -math.inf))
        self.wheel_speeds = torch.where(received[..., None], measured[..., 4:], self.wheel_speeds)


def _pack(state: State) -> Tensor:
    return torch.cat([torch.view_as_real(state.position), torch.view_as_real(state.heading), state.wheel_speeds], -1)
