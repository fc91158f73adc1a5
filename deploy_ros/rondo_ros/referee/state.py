"""The state of a match, which the referee keeps and every other node follows."""

from typing import Literal

from pydantic import Field

from rondo_core.log.format import Event
from rondo_core.settings import Settings
from rondo_ros.config.match_config import MatchConfig


class MatchState(Settings):
    """The JSON on /match/state. It tells the whole match, so that a lost message loses nothing."""

    format_version: Literal[1] = 1
    number: int = 0
    phase: Literal["idle", "countdown", "playing", "over"] = "idle"
    stopped: bool = Field(False, exclude_if=lambda stopped: not stopped)
    """Within play, robots stand while a person fetches the ball."""
    events: tuple[tuple[float, Event], ...] = ()
    """Each with its time, in seconds on the referee's clock."""
    score: tuple[int, int] = (0, 0)
    """Matches won by blue and by red. In soccer the first goal wins, so these are also the goals."""
    draws: int = 0
    memory: tuple[float, ...] = Field((), exclude_if=lambda memory: not memory)
    """That of a lab's game which draws random numbers, or tells teammates apart."""
    venue: MatchConfig | None = None
    """The game and the arena that the referee judges by."""

    @property
    def under_way(self) -> bool:
        return self.phase in ("countdown", "playing")

    @property
    def in_play(self) -> bool:
        return self.phase == "playing" and not self.stopped

    @property
    def captured(self) -> set[str]:
        return {event.robots[-1] for _, event in self.events if event.kind == "capture" and event.robots}

    def plays(self, robot: str) -> bool:
        return self.in_play and robot not in self.captured

    @property
    def restarts(self) -> list[complex]:
        """Where the ball was to be put, each time that play was stuck."""
        return [complex(*event.spot) for _, event in self.events if event.spot]
