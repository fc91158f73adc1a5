"""The robots, rooms and trained policies that ship with Rondo."""

from pathlib import Path

ROBOTS = Path(__file__).parent / "robots"
ROOMS = Path(__file__).parent / "rooms"
POLICIES = Path(__file__).parent / "policies"


def shipped_rooms() -> dict[str, Path]:
    return dict(sorted((path.stem, path) for path in ROOMS.glob("*.room")))


def shipped_policies() -> dict[str, Path]:
    return dict(sorted((path.stem, path) for path in POLICIES.glob("*.onnx")))
