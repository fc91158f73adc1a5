"""The robots and trained policies that ship with Rondo."""

from pathlib import Path

ROBOTS = Path(__file__).parent / "robots"
POLICIES = Path(__file__).parent / "policies"


def shipped_policies() -> dict[str, Path]:
    return dict(sorted((path.stem, path) for path in POLICIES.glob("*.onnx")))
