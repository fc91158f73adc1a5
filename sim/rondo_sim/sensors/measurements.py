"""Motion capture and wheel odometry: late, noisy, and sometimes missing."""

import math
from collections.abc import Sequence

import torch
from array_api_compat import array_namespace
from torch import Tensor

from rondo_core.tracking import Array, Tracks
from rondo_sim.common.arrays import native, unit
from rondo_sim.common.delay_line import DelayLine
from rondo_sim.config.imperfections import Sensors
from rondo_sim.world.state import State


class Measurements:
    """Measures every body once a control step. Stamps count back from now, so that float32 stays exact.

    `tracks` and `wheel_speeds` are `native` arrays.
    """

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
        spans = torch.tensor([(low, high - low) for low, high in ranges], device=self._device)
        self._least, self._spread = native(spans).T[..., None]
        self._xp = xp = array_namespace(self._least)
        self._line = DelayLine(self._pack(state), period, max(high for _, high in ranges))
        noises = settings.position_noise, settings.heading_noise, settings.wheel_noise
        self._noise = native(torch.tensor(noises, device=self._device).repeat_interleave(2))[:, None, None]
        position, heading, velocity = (native(each).T for each in (state.position, state.heading, state.velocity))
        self._delay = xp.zeros_like(position.real)
        self._tracks = Tracks(position, heading, velocity, self._delay)
        self._wheel_speeds = native(state.wheel_speeds).swapaxes(0, 2)

    @property
    def tracks(self) -> Tracks:
        """`[world, body]`"""
        return Tracks(*(values.T for values in vars(self._tracks).values()))

    @property
    def wheel_speeds(self) -> Array:
        """`[world, body, 2]`"""
        return self._wheel_speeds.swapaxes(0, 2)

    def measure(self, state: State, placed: Tensor) -> None:
        """The mask `placed` `[world, body or 1]` is of bodies just put in place."""
        xp, now, fresh, shape = self._xp, self._pack(state), native(placed).T, state.position.shape
        lag, luck = native(torch.rand((2, *shape), generator=self._generator, device=self._device)).swapaxes(1, 2)
        noise = native(torch.randn((*shape, 6), generator=self._generator, device=self._device)).swapaxes(0, 2)
        self._delay = xp.where(fresh, self._least + lag * self._spread, self._delay)
        measured = self._line.pass_through(now, self._delay, fresh) + noise * self._noise
        position, heading = measured[0:4:2] + 1j * measured[1:4:2]
        received = (luck >= self._settings.dropout) | fresh

        old = self._tracks
        aged = Tracks(old.position, old.heading, old.velocity, xp.where(fresh, -math.inf, old.stamp - self._period))
        self._tracks = aged.update(position, unit(heading), xp.where(received, -self._delay, -math.inf))
        self._wheel_speeds = xp.where(received, measured[4:], self._wheel_speeds)

    def _pack(self, state: State) -> Array:
        """`[6, body, world]`"""
        position, heading = native(state.position).T, native(state.heading).T
        left, right = native(state.wheel_speeds).swapaxes(0, 2)
        return self._xp.stack([position.real, position.imag, heading.real, heading.imag, left, right])
