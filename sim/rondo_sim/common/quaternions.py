"""Unit quaternions as MuJoCo writes them, `[..., 4]`: w, x, y, z."""

import torch
from torch import Tensor


def product(first: Tensor, second: Tensor) -> Tensor:
    (a, u), (b, v) = first.split([1, 3], -1), second.split([1, 3], -1)
    return torch.cat([a * b - (u * v).sum(-1, keepdim=True), a * v + b * u + torch.linalg.cross(u, v)], -1)


def unrotate(orientation: Tensor, vectors: Tensor) -> Tensor:
    """From the arena's frame into that of a body with this orientation."""
    w, u = orientation.split([1, 3], -1)
    twice = 2 * torch.linalg.cross(vectors, u)
    return vectors + w * twice + torch.linalg.cross(twice, u)


def rotate(orientation: Tensor, vectors: Tensor) -> Tensor:
    return unrotate(torch.cat([-orientation[..., :1], orientation[..., 1:]], -1), vectors)


def about(axis: tuple[float, float, float], angle: Tensor) -> Tensor:
    """`angle` is `[..., 1]`."""
    sine = (angle / 2).sin()
    return torch.cat([(angle / 2).cos(), *(share * sine for share in axis)], -1)


def turned(before: Tensor, after: Tensor) -> Tensor:
    """The small rotation between two orientations, as a vector in the body's frame."""
    (a, u), (b, v) = before.split([1, 3], -1), after.split([1, 3], -1)
    return (a * v - b * u - torch.linalg.cross(u, v)) * (2 * (before * after).sum(-1, keepdim=True).sign())
