"""Motion capture and wheel odometry: late, noisy, and sometimes missing."""

import math
from collections.abc import Sequence

import torch
import warp as wp
from torch import Tensor

from rondo_core.tracking import FORGET_SECONDS, SMOOTHING_SECONDS, Tracks
from rondo_sim.common.kernels import Kernel
from rondo_sim.config.imperfections import Sensors
from rondo_sim.world.state import State

Sample = wp.types.vector(6, float)
"""A body's place, its heading and its wheels' speeds."""


class Measurements:
    """Measures every body once a period, in place. Stamps count back from now, so that float32 stays exact."""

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
        shape, device = state.position.shape, state.position.device
        ranges = [ends or settings.delay for ends in known] + [settings.delay] * (shape[1] - len(known))
        self._ranges, self._delays = torch.tensor(ranges, device=device), torch.zeros(shape, device=device)
        now = torch.cat([torch.view_as_real(state.position), torch.view_as_real(state.heading), state.wheel_speeds], -1)
        self._history = now[:, :, None].repeat(1, 1, math.ceil(max(high for _, high in ranges) / period) + 1, 1)
        vectors = state.position, state.heading, state.velocity, state.wheel_speeds
        *tracked, self.wheel_speeds = (each.clone(memory_format=torch.contiguous_format) for each in vectors)
        """`[world, body, 2]`"""
        self.tracks = Tracks(*tracked, stamp=torch.zeros(shape, device=device))
        """`[world, body]`"""
        self._measure = Kernel(_measure, shape.numel(), device, nanoseconds=25)

    def measure(self, state: State, placed: Tensor) -> None:
        """The mask `placed` `[world, body or 1]` is of bodies just put in place."""
        settings, shape, device = self._settings, state.position.shape, state.position.device
        self._measure(
            self._period,
            settings.position_noise,
            settings.heading_noise,
            settings.wheel_noise,
            settings.dropout,
            self._ranges,
            torch.rand((2, *shape), generator=self._generator, device=device),
            torch.randn((*shape, 6), generator=self._generator, device=device),
            placed.expand(shape),
            state.position,
            state.heading,
            state.wheel_speeds,
            self._history,
            self._delays,
            *vars(self.tracks).values(),
            self.wheel_speeds,
        )


@wp.kernel
def _measure(
    first: int,
    period: float,
    position_noise: float,
    heading_noise: float,
    wheel_noise: float,
    dropout: float,
    ranges: wp.array2d(dtype=float),
    luck: wp.array3d(dtype=float),
    noise: wp.array2d(dtype=Sample),
    placed: wp.array2d(dtype=wp.bool),
    true_places: wp.array2d(dtype=wp.vec2),
    true_headings: wp.array2d(dtype=wp.vec2),
    true_wheels: wp.array3d(dtype=float),
    history: wp.array3d(dtype=Sample),
    delays: wp.array2d(dtype=float),
    places: wp.array2d(dtype=wp.vec2),
    headings: wp.array2d(dtype=wp.vec2),
    velocities: wp.array2d(dtype=wp.vec2),
    stamps: wp.array2d(dtype=float),
    wheels: wp.array2d(dtype=wp.vec2),
) -> None:
    """`history` is newest first. A track follows its poses as in `Tracks.update`, which robots run."""
    thread = first + wp.tid()
    world, body = thread // places.shape[1], thread % places.shape[1]
    fresh = placed[world, body]
    place = true_places[world, body]
    heading = true_headings[world, body]
    now = Sample(place[0], place[1], heading[0], heading[1], true_wheels[world, body, 0], true_wheels[world, body, 1])
    if fresh:
        delays[world, body] = wp.lerp(ranges[body, 0], ranges[body, 1], luck[0, world, body])
    delay = delays[world, body]
    spreads = Sample(position_noise, position_noise, heading_noise, heading_noise, wheel_noise, wheel_noise)
    measured = wp.cw_mul(noise[world, body], spreads)
    for age in range(history.shape[2] - 1, -1, -1):
        then = wp.where(fresh or age == 0, now, history[world, body, wp.max(age - 1, 0)])
        history[world, body, age] = then
        measured += wp.max(1.0 - wp.abs(delay / period - float(age)), 0.0) * then

    stamp = wp.where(fresh, -wp.inf, stamps[world, body] - period)
    stamps[world, body] = stamp
    if fresh or luck[1, world, body] >= dropout:
        wheels[world, body] = wp.vec2(measured[4], measured[5])
        place = wp.vec2(measured[0], measured[1])
        heading = wp.normalize(wp.vec2(measured[2], measured[3]))
        gap = -delay - stamp
        if gap > 0.0 and wp.isfinite(place) and wp.isfinite(heading):
            travel = place - places[world, body] + SMOOTHING_SECONDS * velocities[world, body]
            velocities[world, body] = wp.where(gap < FORGET_SECONDS, travel / (gap + SMOOTHING_SECONDS), wp.vec2(0.0))
            places[world, body] = place
            headings[world, body] = heading
            stamps[world, body] = -delay
