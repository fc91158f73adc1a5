"""What replay needs of a shipped humanoid's spec. It reads the file itself, because the simulator would load torch."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from statistics import fmean
from typing import Any

from rondo_assets import ROBOTS
from rondo_core.settings import read_yaml


@dataclass(frozen=True)
class Humanoid:
    mjcf: Path
    height: float
    """Of the trunk's origin in the stance, in metres."""
    cadence: float
    """Pairs of steps a second, at a middling speed."""
    stance: dict[str, float]
    """Each joint's angle, in radians."""


@cache
def shipped_spec(model: str) -> dict[str, Any]:
    """The YAML of a shipped robot; empty for any other."""
    path = {path.stem: path for path in ROBOTS.glob("*.yaml")}.get(model)
    return read_yaml(path) if path else {}


@cache
def shipped_humanoid(model: str) -> Humanoid | None:
    """None for a robot that has wheels, or that is not shipped."""
    if "cadence" not in (legs := (spec := shipped_spec(model)).get("drive", {})):
        return None
    left = {joint["name"]: joint.get("stance", 0.0) for joint in legs["joints"]}
    right = {joint["twin"]: joint["sign"] * left[joint["name"]] for joint in legs["joints"] if "twin" in joint}
    return Humanoid(ROBOTS / spec["model"], legs["height"], fmean(legs["cadence"]), left | right)
