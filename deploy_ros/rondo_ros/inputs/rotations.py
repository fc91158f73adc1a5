"""Unit quaternions w, x, y, z and rigid transforms, as plain floats: a robot handles them one at a time."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

Quaternion = tuple[float, float, float, float]
Vector = tuple[float, float, float]
UNTURNED: Quaternion = (1.0, 0.0, 0.0, 0.0)


def product(first: Any, second: Any) -> Quaternion:
    """Also of arrays `[4, ...]`, as is `conjugate`."""
    (a, b, c, d), (w, x, y, z) = first, second
    return (
        a * w - b * x - c * y - d * z,
        a * x + b * w + c * z - d * y,
        a * y - b * z + c * w + d * x,
        a * z + b * y - c * x + d * w,
    )


def conjugate(turn: Any) -> Quaternion:
    return turn[0], -turn[1], -turn[2], -turn[3]


def rotate(turn: Sequence[float], vector: Sequence[float]) -> Vector:
    return product(product(turn, (0.0, *vector)), conjugate(turn))[1:]


def about(vector: Sequence[float]) -> Quaternion:
    """The turn about a vector, by its length in radians."""
    angle = math.hypot(*vector)
    scale = math.sin(angle / 2) / angle if angle else 0.0
    return math.cos(angle / 2), scale * vector[0], scale * vector[1], scale * vector[2]


def angle_between(first: Sequence[float], second: Sequence[float]) -> float:
    return 2 * math.acos(min(1.0, abs(sum(a * b for a, b in zip(first, second, strict=True)))))


def forwards(turn: Sequence[float]) -> complex:
    """The turned x axis, seen from above."""
    return complex(*rotate(turn, (1.0, 0.0, 0.0))[:2])


def lean(vector: Sequence[float]) -> float:
    """A vector's angle from straight up."""
    return math.atan2(math.hypot(vector[0], vector[1]), vector[2])


def tilt(turn: Sequence[float]) -> float:
    """The turned z axis's angle from straight up."""
    return lean(rotate(turn, (0.0, 0.0, 1.0)))


class Transform(NamedTuple):
    """The pose of one frame in another."""

    position: Vector = (0.0, 0.0, 0.0)
    orientation: Quaternion = UNTURNED

    @staticmethod
    def planar(x: float, y: float, yaw: float) -> "Transform":
        return Transform((x, y, 0.0), about((0.0, 0.0, yaw)))

    def __matmul__(self, inner: "Transform") -> "Transform":
        """The pose in this one's parent frame of what has the pose `inner` in this one."""
        (x, y, z), (dx, dy, dz) = self.position, rotate(self.orientation, inner.position)
        return Transform((x + dx, y + dy, z + dz), product(self.orientation, inner.orientation))

    def inverse(self) -> "Transform":
        back = conjugate(self.orientation)
        return Transform(rotate(back, [-each for each in self.position]), back)
