"""From the light that reaches a camera to the frame that it gives: blur, colour, exposure, noise and rounding."""

from dataclasses import dataclass

import torch
import warp as wp
from torch import Tensor

from rondo_sim.common.kernels import Kernel

wp.set_module_options({"enable_backward": False, "fast_math": True})


@dataclass(frozen=True)
class ImageAugmentation:
    """Each is `[view, ...]`."""

    blur: Tensor
    """`[view, 2]`: the variance along a row and along a column, in square pixels."""
    colour: Tensor
    """`[view, 3, 3]`, exposure included."""
    tone: Tensor
    """A level c becomes c + tone · c · (1 − c), which is near a change of gamma."""
    noise: Tensor
    """Its standard deviation, where 1 is white."""


@wp.kernel
def _develop(
    first: int,
    light: wp.array3d(dtype=wp.vec3),
    blur: wp.array(dtype=wp.vec2),
    colour: wp.array(dtype=wp.mat33),
    tone: wp.array(dtype=float),
    noise: wp.array(dtype=float),
    seeds: wp.array(dtype=int),
    out: wp.array3d(dtype=wp.vec3ub),
) -> None:
    thread = first + wp.tid()
    line, column = thread // light.shape[2], thread % light.shape[2]
    view, row = line // light.shape[1], line % light.shape[1]
    here, spread = light[view, row, column], wp.min(0.5 * blur[view], wp.vec2(0.3, 0.1))
    beside = light[view, row, wp.max(column - 1, 0)] + light[view, row, wp.min(column + 1, light.shape[2] - 1)]
    above = light[view, wp.max(row - 1, 0), column] + light[view, wp.min(row + 1, light.shape[1] - 1), column]
    seen = colour[view] * (here + spread[0] * (beside - 2.0 * here) + spread[1] * (above - 2.0 * here))
    bits, levels = wp.rand_init(seeds[view], row * light.shape[2] + column), wp.vec3ub()
    for channel in range(3):
        level = wp.clamp(seen[channel], 0.0, 1.0)
        grain = (float(bits >> wp.uint32(8 * channel) & wp.uint32(255)) - 127.5) * (1.0 / 73.9)
        level += tone[view] * level * (1.0 - level) + noise[view] * grain
        levels[channel] = wp.uint8(255.0 * wp.clamp(level, 0.0, 1.0) + 0.5)
    out[view, row, column] = levels


class Developer:
    def __init__(self, generator: torch.Generator) -> None:
        self._generator = generator
        self._kernels: dict[int, Kernel] = {}
        """By the number of pixels."""

    def __call__(self, light: Tensor, film: ImageAugmentation) -> Tensor:
        """From float to uint8, both `[view, row, column, 3]`."""
        device, pixels = light.device, light.shape[:3].numel()
        seeds = torch.randint(2**31 - 1, light.shape[:1], generator=self._generator, dtype=torch.int32, device=device)
        if pixels not in self._kernels:
            self._kernels[pixels] = Kernel(_develop, pixels, device, nanoseconds=50)
        out = torch.empty_like(light, dtype=torch.uint8)
        self._kernels[pixels](light, film.blur, film.colour, film.tone, film.noise, seeds, out)
        return out
