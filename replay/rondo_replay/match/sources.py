"""Each log of a match: how its clock stood to the match's, and what it had lost."""

from dataclasses import dataclass
from pathlib import Path

from rondo_core.log.storage import Loss
from rondo_replay.match.clocks import Clock
from rondo_replay.match.figures import Figures, rounded

NOTABLE_SECONDS = 0.05
"""Clocks that are further apart get a warning."""
MOST_TOLD = 3


@dataclass(frozen=True)
class Source:
    """Times are on the match's clock."""

    path: Path
    clock: Clock
    robot_offsets: dict[str, float]
    losses: list[Loss]
    jumps: list[tuple[float, float]]

    def figures(self) -> Figures:
        return {
            "path": str(self.path),
            "complete": not self.losses,
            "lost": [
                {"cause": loss.cause, "start": _seconds(loss.start), "end": _seconds(loss.end)} for loss in self.losses
            ],
            "clock_offset": rounded(self.clock.offset),
            "clock_basis": self.clock.basis,
            "clock_jumps": [{"time": rounded(time), "seconds": rounded(size)} for time, size in self.jumps],
            "robot_clocks": [{"robot": name, "offset": rounded(each)} for name, each in self.robot_offsets.items()],
        }

    def warnings(self) -> list[str]:
        losses = [f"{self.path} {loss.cause}{_stretch(loss)}" for loss in self.losses]
        jumps = [
            f"{self.path}: its clock jumps {'forward' if size > 0 else 'back'} by {abs(size):,.1f} s at {time:,.1f} s; "
            "the jump is taken out"
            for time, size in self.jumps
        ]
        offsets = [
            f"{self.path}: the clock of {name!r} is {ahead(offset)}; it is corrected"
            for name, offset in self.robot_offsets.items()
            if abs(offset) >= NOTABLE_SECONDS
        ]
        if abs(self.clock.offset) >= NOTABLE_SECONDS:
            basis = f"by the {self.clock.basis} that the logs share"
            offsets.insert(0, f"{self.path}: its clock is {ahead(self.clock.offset)}, {basis}; it is corrected")
        return [line for lines in (losses, jumps, offsets) for line in shortened(lines)]


def ahead(offset: float) -> str:
    return f"{abs(offset):,.3f} s {'ahead' if offset >= 0 else 'behind'}"


def shortened(lines: list[str]) -> list[str]:
    if len(lines) <= MOST_TOLD + 1:
        return lines
    return [*lines[:MOST_TOLD], f"and {len(lines) - MOST_TOLD:,} more like the last, which --json lists"]


def _seconds(time: float | None) -> float | None:
    return None if time is None else rounded(time)


def _stretch(loss: Loss) -> str:
    if loss.start is None:
        return "" if loss.end is None else f": what came before {loss.end:,.1f} s is lost"
    if loss.end is None:
        return f": what came after {loss.start:,.1f} s is lost"
    return f": from {loss.start:,.1f} s to {loss.end:,.1f} s is lost"
