"""From the light that reaches a camera to the frame that it gives: blur, colour, exposure, noise and rounding."""

from dataclasses import dataclass

import torch
import warp as wp
from torch import Tensor

from rondo_sim.common.kernels import launch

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
    light: wp.array3d(dtype=wp.vec3),
    blur: wp.array(dtype=wp.vec2),
    colour: wp.array(dtype=wp.mat33),
    tone: wp.array(dtype=float),
    noise: wp.array(dtype=float),
    seeds: wp.array(dtype=int),
    out: wp.array3d(dtype=wp.vec3ub),
) -> None:
    view, row, column = wp.tid()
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


def develop(light: Tensor, film: ImageAugmentation, generator: torch.Generator) -> Tensor:
    """From float to uint8, both `[view, row, column, 3]`."""
    seeds = torch.randint(2**31 - 1, light.shape[:1], generator=generator, dtype=torch.int32, device=light.device)
    out = torch.empty_like(light, dtype=torch.uint8)
    launch(_develop, out.shape[:3], light.device, light, film.blur, film.colour, film.tone, film.noise, seeds, out)
    return out
