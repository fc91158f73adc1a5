"""`geometry_msgs/PoseArray` in CDR, straight from and to numpy. A swarm has too many poses to make objects of."""

import struct

import numpy as np

from rondo_core.log.format import ARENA_FRAME

LITTLE_ENDIAN = b"\x00\x01\x00\x00"
GRAIN = 2.0**-14
"""Poses are rounded to multiples of this, 0.06 mm. The bits that it clears are noise, which does not compress."""


def encode(time: int, poses: np.ndarray) -> bytes:
    """From `[body, 7]`: x, y, z in the arena's frame, then the quaternion w, x, y, z."""
    frame = ARENA_FRAME.encode() + b"\0"
    head = _padded(struct.pack("<iII", *divmod(time, 10**9), len(frame)) + frame, 4) + struct.pack("<I", len(poses))
    values = np.round(poses[:, [0, 1, 2, 4, 5, 6, 3]].astype(float) / GRAIN) * GRAIN
    return LITTLE_ENDIAN + (_padded(head, 8) if len(poses) else head) + values.astype("<f8").tobytes()


def decode(data: bytes, bodies: int) -> np.ndarray:
    """What `encode` was given. The message must hold a pose for each of so many bodies."""
    order = "<" if data[1] else ">"
    (frame,) = struct.unpack_from(f"{order}I", data, 12)
    counted = 16 + frame + -frame % 4
    (count,) = struct.unpack_from(f"{order}I", data, counted)
    if count != bodies:
        raise ValueError(f"expected {bodies} poses, but the message has {count}")
    start = counted + 4 + (counted % 8 if count else 0)
    return np.frombuffer(data, f"{order}f8", 7 * count, start).reshape(count, 7)[:, [0, 1, 2, 6, 3, 4, 5]]


def _padded(data: bytes, multiple: int) -> bytes:
    return data + bytes(-len(data) % multiple)
