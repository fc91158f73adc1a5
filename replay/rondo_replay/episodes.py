"""From a match's events to its episodes."""

from dataclasses import dataclass, field

from rondo_core.log.format import Event


@dataclass(frozen=True)
class Capture:
    time: float
    pursuer: str | None
    evader: str | None


@dataclass
class Episode:
    start: float
    end: float
    winner: str | None = None
    """`blue`, `red`, or None if it was stopped or the log ends first."""
    captures: list[Capture] = field(default_factory=list)

    @property
    def seconds(self) -> float:
        return self.end - self.start

    def captured_at(self) -> dict[str | None, float]:
        """When each captured evader left the game."""
        return {capture.evader: capture.time for capture in reversed(self.captures)}


def split_episodes(events: list[tuple[float, Event]], seconds: float) -> list[Episode]:
    """Episodes in a match that runs from 0 to `seconds`. Without events, all of it is one."""
    episodes: list[Episode] = []
    running = False
    for time, event in events:
        if event.kind == "start":
            if running:
                episodes[-1].end = time
            episodes.append(Episode(time, seconds))
            running = True
            continue
        if not episodes:  # The recording began after the episode did.
            episodes.append(Episode(0.0, seconds))
        elif not running:
            continue
        running = event.kind != "end"
        if running:
            pursuer, evader, *_ = (*event.robots, None, None)
            episodes[-1].captures.append(Capture(time, pursuer, evader))
        else:
            episodes[-1].end, episodes[-1].winner = time, event.winner
    return episodes or [Episode(0.0, seconds)]
