"""Each game's rules, applied to tracked poses. The rules themselves are `rondo_core`'s, which the simulator shares."""

import math
from abc import ABC, abstractmethod

import numpy as np

from rondo_core.flight import Flight
from rondo_core.log.format import Event, Winner
from rondo_core.pitch import Pitch, StuckClock
from rondo_core.rules import CustomRules, PursuitRules, Team
from rondo_core.rules_graph import RulesGraph, Ruling
from rondo_ros.config.deployment import Deployment
from rondo_ros.inputs.bodies import Bodies

LEAP_METRES = 0.5
"""A ball that turns up this far from where it just was may be a reflection, so a goal needs a second sighting."""


class Judge(ABC):
    """`seen` is the mask of moving bodies whose pose is fresh."""

    winner_on_time: Winner | None
    request = ""
    """What a person on the floor should do for play to go on, if anything."""
    memory: tuple[float, ...] = ()
    """What the game has drawn, which the robots must be told."""

    def objection(self) -> str:
        """Why play cannot begin with the bodies where they are, if it cannot. All are seen."""
        return ""

    def begin(self) -> None:
        """As play begins."""

    @abstractmethod
    def rule(self, seen: np.ndarray, captured: set[str]) -> tuple[list[Event], Winner | None]:
        """What has happened since the last control step, and who has won by it."""


def appoint(deployment: Deployment, bodies: Bodies) -> Judge:
    if deployment.pitch:
        radius = max(robot.radius for robot in deployment.match_info().robots)
        return SoccerJudge(deployment.pitch, bodies, radius, deployment.timeout)
    if deployment.solo:
        return Timekeeper()
    if isinstance(deployment.game, CustomRules):
        if not (lead := deployment.lineup.lead).spec.rules_graph:
            return Timekeeper()
        rules = RulesGraph(lead.spec.rules_graph, deployment.arena, lead.path)
        return CustomJudge(rules, bodies, (len(deployment.roster.blue), len(deployment.roster.red)))
    assert isinstance(deployment.game, PursuitRules)
    return PursuitJudge(deployment.game, bodies, len(deployment.roster.blue), deployment.flight)


class Timekeeper(Judge):
    """For a skill that one robot practises alone, or a lab's task that exports no rules. The log shows how it went."""

    winner_on_time: Winner | None = None

    def rule(self, seen: np.ndarray, captured: set[str]) -> tuple[list[Event], Winner | None]:
        return [], None


class CustomJudge(Judge):
    """For a lab's own game, by the rules in the policy file. A robot that is lost counts where it was last seen."""

    winner_on_time: Winner | None = "draw"

    def __init__(self, rules: RulesGraph, bodies: Bodies, teams: tuple[int, int]) -> None:
        self._rules, self._bodies, self._teams = rules, bodies, teams
        self._winners: dict[int, Winner] = {1: "blue", -1: "red" if teams[1] else "nobody"}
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


class PursuitJudge(Judge):
    winner_on_time: Winner | None = "red"

    def __init__(self, rules: PursuitRules, bodies: Bodies, blues: int, flight: Flight | None) -> None:
        self._rules, self._bodies, self._blues, self._flight = rules, bodies, blues, flight

    def objection(self) -> str:
        held = self._holders(self._bodies.tracks.position[0])
        return f"a pursuer is already within the capture radius of {', '.join(held)}" if held else ""

    def rule(self, seen: np.ndarray, captured: set[str]) -> tuple[list[Event], Winner | None]:
        if self._flight:  # A pursuer that has landed is out of the game, but an evader is still there to be captured.
            seen = seen & ~(self._flight.below(self._bodies.heights) & (np.arange(len(seen)) < self._blues))
        holders = self._holders(np.where(seen, self._bodies.tracks.position[0], math.nan))
        events = [Event(kind="capture", robots=(holders[name], name)) for name in sorted(holders.keys() - captured)]
        return events, "blue" if len(captured) + len(events) == len(self._bodies.moving) - self._blues else None

    def _holders(self, position: np.ndarray) -> dict[str, str]:
        """For each evader that is held, a pursuer that holds it."""
        names, blues = self._bodies.moving, self._blues
        pairs = np.argwhere(self._rules.captures(position[:blues], position[blues:]))
        return {names[blues + evader]: names[pursuer] for pursuer, evader in pairs[::-1]}


class SoccerJudge(Judge):
    """It rules on each new sighting of the ball, and so on nothing while the ball is lost."""

    winner_on_time: Winner | None = "draw"

    def __init__(self, pitch: Pitch, bodies: Bodies, robot_radius: float, timeout: float) -> None:
        self._pitch, self._bodies, self._robot_radius, self._timeout = pitch, bodies, robot_radius, timeout
        self.begin()

    def objection(self) -> str:
        ball, _ = self._sighting()
        if abs(ball) <= self._pitch.circle:
            return ""
        where = {1: "in red's goal", -1: "in blue's goal", 0: "outside the centre circle"}[int(self._pitch.goal(ball))]
        return f"the ball is {where}; put it on the centre spot"

    def begin(self) -> None:
        self._ball, self._stamp = self._sighting()
        self._clock = StuckClock(self._pitch, self._ball)
        self._stuck_at = self._spot = self._ball
        self.request = ""

    def rule(self, seen: np.ndarray, captured: set[str]) -> tuple[list[Event], Winner | None]:
        ball, stamp = self._sighting()
        if stamp <= self._stamp:
            return [], None
        moved, gap = abs(ball - self._ball), stamp - self._stamp
        self._ball, self._stamp = ball, stamp
        if goal := int(self._pitch.goal(ball)):
            team: Team = "blue" if goal > 0 else "red"
            return ([Event(kind="goal", team=team)], team) if moved <= LEAP_METRES else ([], None)

        events = []
        # Nobody knows what the ball did while it was lost, so that time does not count.
        if self._clock.tick(ball, gap if gap <= self._timeout else 0.0):
            robots = self._bodies.tracks.position[0, :-1]
            self._stuck_at, self._spot = ball, self._pitch.restart_spot(ball, robots, self._robot_radius)
            x, y = round(float(self._spot.real), 4), round(float(self._spot.imag), 4)
            self.request = f"play is stuck; put the ball at x = {x:.2f}, y = {y:.2f}"
            events.append(Event(kind="restart", spot=(x, y)))
        diameter = 2 * self._pitch.rules.ball_radius
        if abs(ball - self._stuck_at) > diameter or abs(ball - self._spot) <= diameter:
            self.request = ""
        return events, None

    def _sighting(self) -> tuple[np.ndarray, float]:
        tracks = self._bodies.tracks
        return tracks.position[0, -1, ...], float(tracks.stamp[0, -1])
