"""A row sets one of Rondo's figures beside another, and holds their ratio to a target."""

from dataclasses import dataclass
from typing import Any

from benchmarks.speed.measurement import Measurement


@dataclass(frozen=True)
class Side:
    measurement: Measurement
    cell: str = "{rate:,.0f}"
    """Its text in the table, formatted with the measurement's arguments and figures."""
    key: str = "rate"
    """The figure that enters the ratio."""


@dataclass(frozen=True)
class Row:
    name: str
    """As `--rows` takes it."""
    title: str
    """What is measured, with its unit."""
    rondo: Side
    peer: Side
    at_least: float | None = None
    at_most: float | None = None

    def measure(self) -> dict[str, Any]:
        sides = self.rondo, self.peer
        for side in sides:
            side.measurement.require()
        rondo, peer = (side.measurement.figures() for side in sides)
        ratio = rondo[self.rondo.key] / peer[self.peer.key]
        met = None
        if self.at_least is not None:
            met = ratio >= self.at_least
        elif self.at_most is not None:
            met = ratio <= self.at_most
        return {"rondo": rondo, "peer": peer, "ratio": ratio, "target": self.target, "met": met}

    @property
    def target(self) -> str:
        if self.at_least is not None:
            return f"≥ {self.at_least:g}"
        return "" if self.at_most is None else f"≤ {self.at_most:g}"
