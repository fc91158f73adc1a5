"""The state of a match, which the referee keeps and every other node follows."""

import math
from typing import Literal

import numpy as np

from rondo_core.log.format import Event
from rondo_core.settings import Settings
from rondo_ros.bodies import Bodies
from rondo_ros.deployment import Deployment

COUNTDOWN_SECONDS = 1.0


class MatchState(Settings):
    """The JSON on /match/state. It tells the whole match, so that a lost message loses nothing."""

    format_version: Literal[1] = 1
    number: int = 0
    phase: Literal["idle", "countdown", "playing", "over"] = "idle"
    events: tuple[tuple[float, Event], ...] = ()
    """Each with its time, in seconds on the referee's clock."""
    score: tuple[int, int] = (0, 0)
    """Matches won by blue and by red."""

    @property
    def captured(self) -> set[str]:
        return {event.robots[-1] for _, event in self.events if event.kind == "capture" and event.robots}


class Referee:
    """Starts, stops and scores matches from poses alone."""

    def __init__(self, deployment: Deployment) -> None:
        self.bodies = Bodies(deployment)
        self.state = MatchState()
        self.concern = ""
        """What holds up the start, or what keeps the match from being judged in full."""
        self._game, self._timeout, self._blues = (
            deployment.game,
            deployment.timeout,
            len(deployment.roster.blue),
        )
        self._begins = math.inf

    @property
    def under_way(self) -> bool:
        return self.state.phase in ("countdown", "playing")

    def start(self, now: float) -> None:
        self.state = MatchState(number=self.state.number + 1, phase="countdown", score=self.state.score)
        self.count_down(now)

    def count_down(self, now: float) -> None:
        self._begins = now + COUNTDOWN_SECONDS

    def stop(self, now: float, winner: Literal["blue", "red"] | None = None) -> None:
        if self.state.phase == "playing":
            self._note(now, Event(kind="end", winner=winner))
        if self.under_way:
            blue, red = self.state.score
            score = (blue + (winner == "blue"), red + (winner == "red"))
            self.state = self.state.model_copy(update={"phase": "over", "score": score})

    def judge(self, now: float) -> None:
        """Once a control period, as in the simulator."""
        self.bodies.update()
        names, blues = self.bodies.robots, self._blues
        seen = self.bodies.ages(now) <= self._timeout
        position = np.where(seen, self.bodies.tracks.position[0], math.nan)
        pairs = np.argwhere(self._game.captures(position[:blues], position[blues:]))
        holders = {names[blues + evader]: names[pursuer] for pursuer, evader in pairs[::-1]}
        captured = self.state.captured
        lost = [name for name, fresh in zip(names, seen, strict=True) if not fresh and name not in captured]
        self.concern = f"no pose of {', '.join(lost)}" if lost else ""

        if self.state.phase == "countdown":
            if holders and not lost:
                self.concern = f"a pursuer is already within the capture radius of {', '.join(holders)}"
            if now >= self._begins and not self.concern:
                self._begins, self.state = now, self.state.model_copy(update={"phase": "playing"})
                self._note(now, Event(kind="start"))
        elif self.state.phase == "playing":
            for evader in sorted(holders.keys() - captured):
                self._note(now, Event(kind="capture", robots=(holders[evader], evader)))
            if len(self.state.captured) == len(names) - blues:
                self.stop(now, "blue")
            elif now - self._begins >= self._game.seconds:
                self.stop(now, "red")

    def _note(self, now: float, event: Event) -> None:
        self.state = self.state.model_copy(update={"events": (*self.state.events, (now, event))})
