"""From a match's events to its episodes."""

from dataclasses import dataclass, field

from rondo_core.log.format import Event
from rondo_core.log.scenery import SceneryRecord
from rondo_core.rules import Cause


@dataclass(frozen=True)
class Capture:
    time: float
    pursuer: str | None
    evader: str | None


@dataclass(frozen=True)
class Failure:
    time: float
    robot: str


@dataclass(frozen=True)
class Restart:
    time: float
    spot: complex | None
    """Where the ball was to be put, x + iy in the arena's frame."""
    cause: Cause = "stuck"


@dataclass(frozen=True)
class Destination:
    time: float
    robot: str
    place: complex | None
    """The robot's goal from then on, x + iy in the arena's frame, if it has one."""


@dataclass(eq=False)
class Episode:
    start: float
    end: float
    winner: str | None = None
    """`blue`, `red`, `draw`, `nobody`, or None if it was stopped or the log ends first."""
    captures: list[Capture] = field(default_factory=list)
    failures: list[Failure] = field(default_factory=list)
    restarts: list[Restart] = field(default_factory=list)
    destinations: list[Destination] = field(default_factory=list)
    scenery: SceneryRecord | None = None
    changed_ends: bool = False

    def attack(self, team: int) -> int:
        """The sign of x at the end that a team plays towards."""
        return (1 - 2 * team) * (1 - 2 * self.changed_ends)

    @property
    def seconds(self) -> float:
        return self.end - self.start

    def captured_at(self) -> dict[str, float]:
        """When each captured evader left the game."""
        return {capture.evader: capture.time for capture in reversed(self.captures) if capture.evader}

    def failed_at(self) -> dict[str, float]:
        return {failure.robot: failure.time for failure in reversed(self.failures)}

    def left_at(self) -> dict[str, float]:
        """When each robot that was captured or failed stopped playing."""
        captured = self.captured_at()
        return captured | {robot: min(time, captured.get(robot, time)) for robot, time in self.failed_at().items()}


def split_episodes(events: list[tuple[float, Event]], seconds: float) -> list[Episode]:
    """Episodes in a match that runs from 0 to `seconds`. Without events, all of it is one."""
    episodes: list[Episode] = []
    running = False
    for time, event in events:
        if event.kind == "start":
            if running:
                episodes[-1].end = time
            episodes.append(Episode(time, seconds, scenery=event.scenery, changed_ends=event.changed_ends))
            running = True
            continue
        if not episodes:  # The recording began after the episode did.
            episodes.append(Episode(0.0, seconds))
        elif not running:
            continue
        episode, running = episodes[-1], True
        if event.kind == "capture":
            pursuer, evader, *_ = (*event.robots, None, None)
            episode.captures.append(Capture(time, pursuer, evader))
        elif event.kind == "failure":
            episode.failures += [Failure(time, robot) for robot in event.robots]
        elif event.kind == "restart":
            episode.restarts.append(Restart(time, complex(*event.spot) if event.spot else None, event.cause))
        elif event.kind == "destination":
            place = complex(*event.spot) if event.spot else None
            episode.destinations += [Destination(time, robot, place) for robot in event.robots]
        elif event.kind == "end" or event.team:  # A goal decides it, even if the log is cut before the end.
            episode.end, episode.winner, running = time, event.winner or event.team, False
    return episodes or [Episode(0.0, seconds)]
