"""nerfstudio's hash encoding as a Warp kernel: the same function of the same weights, several times faster on a CPU."""
# mypy: disable-error-code="valid-type, operator, call-overload, arg-type, index, assignment, return-value"

from typing import Any

import torch
import warp as wp

wp.config.log_level = wp.LOG_WARNING
wp.init()
wp.set_module_options({"enable_backward": False, "fast_math": True, "optimization_level": 3})


@wp.kernel
def _blend(
    points: wp.array(dtype=wp.vec3),
    scales: wp.array(dtype=float),
    size: int,
    backward: bool,
    table: wp.array(dtype=wp.vec2),
    features: wp.array2d(dtype=wp.vec2),
) -> None:
    """Gathers `features` from `table`, or scatters their gradient onto it. Warp's CPU has one thread, so none race."""
    point = wp.tid()
    for level in range(scales.shape[0]):
        p = points[point] * scales[level]
        x, y, z = int(p[0]), int(p[1]), int(p[2])
        u, v, w = p[0] - float(x), p[1] - float(y), p[2] - float(z)
        total = wp.vec2()
        for corner in range(8):
            i, j, k = corner & 1, (corner >> 1) & 1, corner >> 2
            weight = wp.where(i == 1, u, 1.0 - u) * wp.where(j == 1, v, 1.0 - v) * wp.where(k == 1, w, 1.0 - w)
            mixed = wp.uint32(x + i) ^ (wp.uint32(y + j) * wp.uint32(2654435761))
            mixed = mixed ^ (wp.uint32(z + k) * wp.uint32(805459861))
            row = level * size + int(mixed & wp.uint32(size - 1))
            if backward:
                table[row] = table[row] + weight * features[point, level]
            else:
                total += weight * table[row]
        if not backward:
            features[point, level] = total


class _Encode(torch.autograd.Function):
    """Points get no gradient, which only normals and the tuning of poses would need."""

    @staticmethod
    def forward(context: Any, table: torch.Tensor, points: torch.Tensor, scales: torch.Tensor) -> torch.Tensor:
        context.grid, context.shape = (points, scales, len(table) // len(scales)), table.shape
        features = torch.empty(len(points), len(scales), 2)
        wp.launch(_blend, len(points), [*context.grid, False, table.detach(), features], device="cpu")
        return features

    @staticmethod
    def backward(context: Any, gradient: torch.Tensor) -> tuple[torch.Tensor, None, None]:
        table = torch.zeros(context.shape)
        wp.launch(_blend, len(gradient), [*context.grid, True, table, gradient.contiguous()], device="cpu")
        return table, None, None


def speed_up(encoding: Any) -> None:
    def forward(points: torch.Tensor) -> torch.Tensor:
        flat = points.detach().reshape(-1, 3).contiguous()
        return _Encode.apply(encoding.hash_table, flat, encoding.scalings.float()).view(*points.shape[:-1], -1)

    if encoding.features_per_level == 2:
        encoding.pytorch_fwd = forward
