"""The course of a match, whichever the game."""

import math

from rondo_core.log.format import Event, Winner
from rondo_ros.config.deployment import Deployment
from rondo_ros.inputs.bodies import Bodies
from rondo_ros.referee.judges import appoint
from rondo_ros.referee.state import MatchState

COUNTDOWN_SECONDS = 1.0


class Referee:
    """Starts, stops and scores matches from poses alone."""

    def __init__(self, deployment: Deployment) -> None:
        self.bodies = Bodies(deployment)
        self.state = MatchState(venue=deployment.match_config.venue)
        self.concern = ""
        """What holds up the start, what keeps the match from being judged in full, or what a person should do."""
        self._seconds, self._timeout = deployment.game.seconds, deployment.timeout
        self._judge = appoint(deployment, self.bodies)
        self._begins = math.inf
        self._kind, self._driven = deployment.kind, [robot.name for robot in deployment.lineup.driven]

    def start(self, now: float) -> None:
        self._change(number=self.state.number + 1, phase="countdown", events=(), memory=())
        self.count_down(now)

    def count_down(self, now: float) -> None:
        self._begins = now + COUNTDOWN_SECONDS

    @property
    def changed_ends(self) -> bool:
        return self._judge.forwards < 0

    def change_ends(self, now: float) -> None:
        """That ends a match which is being played."""
        self._judge.forwards *= -1
        if self.state.phase == "playing":
            self.stop(now)

    def stop(self, now: float, winner: Winner | None = None) -> None:
        if self.state.phase == "playing":
            self._note(now, Event(kind="end", winner=winner))
        if self.state.under_way:
            blue, red = self.state.score
            score = (blue + (winner == "blue"), red + (winner == "red"))
            self._change(phase="over", stopped=False, score=score, draws=self.state.draws + (winner == "draw"))

    def judge(self, now: float) -> None:
        """Once a control period, as in the simulator."""
        self.bodies.update()
        seen, captured = self.bodies.ages(now) <= self._timeout, self.state.captured
        lost = [name for name, fresh in zip(self.bodies.moving, seen, strict=True) if not (fresh or name in captured)]
        self.concern = f"no pose of {', '.join(lost)}" if lost else ""

        if self.state.phase == "countdown":
            heights = {name: self.bodies.heights[self.bodies.moving.index(name)] for name in self._driven}
            self.concern = self.concern or self._kind.awaited(heights) or self._judge.objection()
            if now >= self._begins and not self.concern:
                self._begins = now
                self._judge.begin()
                self._change(phase="playing", memory=self._judge.memory)
                self._note(now, Event(kind="start", changed_ends=self.changed_ends))
        elif self.state.phase == "playing":
            events, winner = self._judge.rule(seen, captured)
            self._change(memory=self._judge.memory, stopped=self._judge.stopped)
            for event in events:
                self._note(now, event)
            if winner or now - self._begins >= self._seconds:
                self.stop(now, winner or self._judge.winner_on_time)
            else:
                self.concern = "; ".join(filter(None, [self._judge.request, self.concern]))

    def _note(self, now: float, event: Event) -> None:
        self._change(events=(*self.state.events, (now, event)))

    def _change(self, **fields: object) -> None:
        self.state = self.state.model_copy(update=fields)
