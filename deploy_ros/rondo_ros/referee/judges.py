"""Each game's rules, applied to tracked poses. The rules themselves are `rondo_core`'s, which the simulator shares."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable

import numpy as np

from rondo_core.errors import RondoError
from rondo_core.games.custom import CustomRules
from rondo_core.games.hide_and_seek import HideAndSeekRules
from rondo_core.games.navigation import NavigationRules
from rondo_core.games.pursuit import PursuitRules
from rondo_core.games.skills import GetUpRules, WalkRules
from rondo_core.games.soccer import RESTARTS, SoccerRules, StuckClock, last_touch, pitch_of
from rondo_core.log.format import Event, Winner
from rondo_core.rules import Team
from rondo_core.rules_graph import RulesGraph, Ruling
from rondo_ros.config.deployment import Deployment
from rondo_ros.inputs.bodies import Bodies

LEAP_METRES = 0.5
"""A ball that turns up this far from where it just was may be a reflection, so a goal needs a second sighting."""
NEAR_ENOUGH = 3
"""A ball that was out is on its spot within this many of its diameters."""
LYING_SECONDS = 1.0, 4.0
"""It is in play again once it has lain on the pitch for so long: on that spot, or anywhere else."""


class Judge:
    """This one rules on nothing, so the referee only keeps time. The log shows how the match went."""

    winner_on_time: Winner | None = None
    request = ""
    """What a person on the floor should do for play to go on, if anything."""
    stopped = False
    """Whether robots must stand for that."""
    memory: tuple[float, ...] = ()
    """What the game has drawn, which the robots must be told."""
    forwards = 1
    """The sign of x at the end that blue attacks."""

    def __init__(self, deployment: Deployment, bodies: Bodies) -> None:
        self._bodies = bodies

    def objection(self) -> str:
        """Why play cannot begin with the bodies where they are, if it cannot. All are seen."""
        return ""

    def begin(self) -> None:
        """As play begins."""

    def rule(self, seen: np.ndarray, captured: set[str]) -> tuple[list[Event], Winner | None]:
        """What has happened since the last control step, and who has won by it. `seen` masks the fresh poses."""
        return [], None


class CustomJudge(Judge):
    """For a lab's own game, by the rules in the policy file. A robot that is lost counts where it was last seen."""

    winner_on_time: Winner | None = "draw"

    def __init__(self, deployment: Deployment, bodies: Bodies) -> None:
        super().__init__(deployment, bodies)
        lead, roster = deployment.lineup.lead, deployment.roster
        self._rules = RulesGraph(lead.spec.rules_graph, deployment.arena, lead.path)
        self._teams = len(roster.blue), len(roster.red)
        self._winners: dict[int, Winner] = {1: "blue", -1: "red" if roster.red else "nobody"}
        self._ruling()  # So that a roster which the rules cannot take is refused before any match.

    def begin(self) -> None:
        self._rules.begin()
        self._ruling()

    def rule(self, seen: np.ndarray, captured: set[str]) -> tuple[list[Event], Winner | None]:
        ruling = self._ruling()
        self.winner_on_time = self._winners.get(ruling.result_on_time, "draw")
        return [], self._winners.get(ruling.result)

    def _ruling(self) -> Ruling:
        blue, red, objects = np.split(self._bodies.tracks.position[0], np.cumsum(self._teams))
        ruling = self._rules.rule(blue, red, self._bodies.obstacles[0], objects)
        self.memory = tuple(self._rules.memory.tolist()) if self._rules.draws else ()
        return ruling


class CaptureJudge(Judge, ABC):
    """For a game that blue wins by capturing all of red in time."""

    winner_on_time: Winner | None = "red"
    too_soon: str
    """What is wrong if some are held before play, up to their names."""

    def __init__(self, deployment: Deployment, bodies: Bodies) -> None:
        super().__init__(deployment, bodies)
        self._deployment, self._kind = deployment, deployment.kind
        self._blues, self._reds = map(len, deployment.roster.teams)

    def objection(self) -> str:
        held = self._holders(self._bodies.tracks.position[0])
        return f"{self.too_soon} {', '.join(held)}" if held else ""

    def rule(self, seen: np.ndarray, captured: set[str]) -> tuple[list[Event], Winner | None]:
        # A pursuer that has landed is out of the game, but an evader is still there to be captured.
        seen = seen & ~(self._kind.out_of_play(self._bodies.heights) & (np.arange(len(seen)) < self._blues))
        holders = self._holders(np.where(seen, self._bodies.tracks.position[0], math.nan))
        events = [Event(kind="capture", robots=(holders[name], name)) for name in sorted(holders.keys() - captured)]
        return events, "blue" if len(captured) + len(events) == self._reds else None

    def _holders(self, position: np.ndarray) -> dict[str, str]:
        """For each evader that is held, a pursuer that holds it."""
        names, blues = self._bodies.moving, self._blues
        pairs = np.argwhere(self._holds(position[:blues], position[blues : blues + self._reds]))
        return {names[blues + evader]: names[pursuer] for pursuer, evader in pairs[::-1]}

    @abstractmethod
    def _holds(self, blue: np.ndarray, red: np.ndarray) -> np.ndarray:
        """From places x + iy, which are NaN where unknown, to `[blue, red]`."""


class PursuitJudge(CaptureJudge):
    too_soon = "a pursuer is already within the capture radius of"

    def _holds(self, blue: np.ndarray, red: np.ndarray) -> np.ndarray:
        rules = self._deployment.game
        assert isinstance(rules, PursuitRules)
        return rules.captures(blue, red)


class HideAndSeekJudge(CaptureJudge):
    """A box that is lost counts where it was last seen."""

    too_soon = "the seekers already see"

    def _holds(self, blue: np.ndarray, red: np.ndarray) -> np.ndarray:
        rules, area, tracks = self._deployment.game, self._deployment.area, self._bodies.tracks
        assert isinstance(rules, HideAndSeekRules) and area.sight
        [seen] = area.sight.sees(blue[None], red[None, None], area.screens(tracks.position, tracks.heading))
        return seen & rules.found(seen)


class SoccerJudge(Judge):
    """It rules on each new sighting of the ball, and so on nothing while the ball is lost."""

    winner_on_time: Winner | None = "draw"

    def __init__(self, deployment: Deployment, bodies: Bodies) -> None:
        super().__init__(deployment, bodies)
        self._pitch, self._timeout = pitch_of(deployment.area), deployment.timeout
        self._robot_radius = max(robot.radius for robot in deployment.match_info().robots)
        self._sides = np.array([1 - 2 * robot.team for robot in deployment.match_info().robots])
        self.begin()

    def objection(self) -> str:
        ball, _ = self._sighting()
        if abs(ball) <= self._pitch.circle:
            return ""
        where = {1: "in red's goal", -1: "in blue's goal", 0: "outside the centre circle"}
        return f"the ball is {where[self.forwards * int(self._pitch.goal(ball))]}; put it on the centre spot"

    def begin(self) -> None:
        self._ball, self._stamp = self._sighting()
        self._clock = StuckClock(self._pitch, self._ball)
        self._stuck_at = self._spot = self._ball
        self.request, self._touch, self.stopped = "", np.zeros((), int), False
        self._lying = self._ball, self._stamp
        """While it is out: where it was last put down, and when."""

    def rule(self, seen: np.ndarray, captured: set[str]) -> tuple[list[Event], Winner | None]:
        ball, stamp = self._sighting()
        if stamp <= self._stamp:
            return [], None
        moved, gap = abs(ball - self._ball), stamp - self._stamp
        before, self._ball, self._stamp = self._ball, ball, stamp
        pitch, robots, diameter = self._pitch, self._bodies.tracks.position[0, :-1], 2 * self._pitch.rules.ball_radius
        if self.stopped:  # Nothing that it does counts until it is back, wherever it rolls or is carried.
            self._await_the_ball(gap)
            return [], None
        if goal := self.forwards * int(pitch.goal(ball)):
            team: Team = "blue" if goal > 0 else "red"
            return ([Event(kind="goal", team=team)], team) if moved <= LEAP_METRES else ([], None)

        events = []
        self._touch = last_touch(self._touch, pitch, ball, robots, self.forwards * self._sides, self._robot_radius)
        # One bad frame must not stop play.
        self.stopped = out = bool(not (pitch.walled or pitch.holds(ball) or pitch.holds(before)))
        # Nobody knows what the ball did while it was lost, so that time does not count.
        if out or self._clock.tick(ball, gap if gap <= self._timeout else 0.0):
            index, wanted = pitch.set_play(before, self._touch) if out else (0, ball)
            self._spot = pitch.restart_spot(np.asarray(wanted), robots, self._robot_radius, out)
            self._stuck_at, self._lying = ball, (ball, stamp)
            x, y = round(float(self._spot.real), 4), round(float(self._spot.imag), 4)
            why = f"the ball is out, for a {RESTARTS[index]}" if out else "play is stuck"
            self.request = f"{why}; put the ball at x = {x:.2f}, y = {y:.2f}"
            events.append(Event(kind="restart", spot=(x, y), cause=RESTARTS[index]))
        if not out and (abs(ball - self._stuck_at) > diameter or abs(ball - self._spot) <= diameter):
            self.request = ""
        return events, None

    def _await_the_ball(self, gap: float) -> None:
        ball, diameter = self._ball, 2 * self._pitch.rules.ball_radius
        if abs(ball - self._lying[0]) > diameter or not self._pitch.holds(ball) or gap > self._timeout:
            self._lying = ball, self._stamp
        elif self._stamp - self._lying[1] >= LYING_SECONDS[bool(abs(ball - self._spot) > NEAR_ENOUGH * diameter)]:
            self.begin()

    def _sighting(self) -> tuple[np.ndarray, float]:
        tracks = self._bodies.tracks
        return tracks.position[0, -1, ...], float(tracks.stamp[0, -1])


def _custom_judge(deployment: Deployment, bodies: Bodies) -> Judge:
    """A lab's skill has no rules to apply, and neither has a task that exports none."""
    has_rules = deployment.lineup.lead.spec.rules_graph and not deployment.solo
    return (CustomJudge if has_rules else Judge)(deployment, bodies)


JUDGES: dict[type, Callable[[Deployment, Bodies], Judge]] = {
    PursuitRules: PursuitJudge,
    SoccerRules: SoccerJudge,
    NavigationRules: Judge,
    HideAndSeekRules: HideAndSeekJudge,
    WalkRules: Judge,
    GetUpRules: Judge,
    CustomRules: _custom_judge,
}


def appoint(deployment: Deployment, bodies: Bodies) -> Judge:
    if type(game := deployment.game) not in JUDGES:
        raise RondoError(f"the referee has no judge for the game '{game.name}'")
    return JUDGES[type(game)](deployment, bodies)
