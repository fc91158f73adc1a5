"""The robots, rooms and trained policies that ship with Rondo.

This package is private: `rondo_launch` holds the public API.
"""

from pathlib import Path

__all__: list[str] = []

ROBOTS = Path(__file__).parent / "robots"
ROOMS = Path(__file__).parent / "rooms"
POLICIES = Path(__file__).parent / "policies"


def shipped_rooms() -> dict[str, Path]:
    return dict(sorted((path.stem, path) for path in ROOMS.glob("*.room")))


def shipped_policies() -> dict[str, Path]:
    return dict(sorted((path.stem, path) for path in POLICIES.glob("*.onnx")))
