"""Soccer: its rules, its pitch, and the decisions that a referee makes there."""

import copy
import math
from typing import Literal

from array_api_compat import array_namespace
from pydantic import Field

from rondo_core.arena import Arena, Movable, PlayingArea
from rondo_core.readings import GOALS
from rondo_core.rules import BALL, GameRules
from rondo_core.tracking import Array


class SoccerRules(GameRules):
    """Blue attacks the goal at +x. An episode runs from a kick-off to the first goal. `Pitch` applies these."""

    name: Literal["soccer"] = "soccer"
    seconds: float = Field(45.0, gt=0, le=36_000)
    """An episode with no goal by then is a draw."""
    goal_width: float = Field(0.7, gt=0, le=100)
    """Between the posts, in metres."""
    border: float = Field(0.35, gt=0, le=100)
    """From the pitch's lines to the arena's walls, in metres. It slopes, so that the ball rolls back."""
    ball_radius: float = Field(0.05, ge=0.01, le=1)
    """In metres."""
    stuck_seconds: float = Field(8.0, gt=0)
    """A ball that stays off the pitch, or within its own diameter of one place, for this long is put back."""

    sides_alike = True

    def area(self, arena: Arena) -> "Pitch":
        return Pitch(self, arena)


class Pitch(PlayingArea):
    """Each net reaches back to the end wall."""

    has_obstacles = False

    def __init__(self, rules: SoccerRules, arena: Arena) -> None:
        self.rules = rules
        self.goal_line, self.touchline = (side / 2 - rules.border for side in arena.size)
        """The lines are at ± this x, and ± this y."""
        self.post = rules.goal_width / 2
        self.circle = self.touchline * 3 / 8
        """The radius of the centre circle, which robots keep out of at a kick-off."""
        if arena.obstacles:
            raise ValueError("a soccer pitch has no obstacles; set arena.obstacles to 0")
        if min(self.goal_line, self.touchline) <= self.post:
            least = round(2 * rules.border + rules.goal_width, 3)
            raise ValueError(f"arena.size must be over {least} m each way, to hold game.goal_width and two game.border")
        if min(rules.goal_width, rules.border) < 3 * rules.ball_radius:
            raise ValueError("game.goal_width and game.border must each be at least 3 times game.ball_radius")
        super().__init__(arena, Movable(name=BALL, shape="ball", radius=rules.ball_radius))
        self.goal_ends = self.goal_line
        self.marks = {GOALS: [(end * self.goal_line, 0.0, rules.goal_width) for end in (1, -1)]}
        along, across = complex(self.goal_line), 1j * self.touchline
        self.lines = [(side * across - along, side * across + along) for side in (1, -1)]
        self.lines += [(end * along - across, end * along + across) for end in (1, 0, -1)]
        self.circles = [(0j, self.circle)]

    @property
    def spots(self) -> list[complex]:
        """The neutral spots, where play restarts."""
        return [(x * self.goal_line + 1j * y * self.touchline) / 2 for x in (0, -1, 1) for y in (0, -1, 1)]

    def in_arenas(self, size: Array) -> "Pitch":
        """For the decisions of many matches at once, whose arenas have these sizes, `[match, 2]`."""
        pitches = copy.copy(self)
        pitches.goal_line, pitches.touchline = size.T / 2 - self.rules.border
        return pitches

    def fixtures(self, place: complex) -> list[complex]:
        along = math.copysign(max(abs(place.real), self.goal_line), place.real)
        return super().fixtures(place) + [complex(along, side * self.post) - place for side in (-1, 1)]

    def goal(self, ball: Array) -> Array:
        """1 where the whole ball is over the line in red's goal, so that blue has scored; -1 in blue's; else 0."""
        line, between_posts = self.goal_line + self.rules.ball_radius, abs(ball.imag) < self.post
        return 1 * (between_posts & (ball.real > line)) - 1 * (between_posts & (ball.real < -line))

    def holds(self, ball: Array) -> Array:
        """Whether any of the ball is inside the lines."""
        radius = self.rules.ball_radius
        return (abs(ball.real) <= self.goal_line + radius) & (abs(ball.imag) <= self.touchline + radius)

    def restart_spot(self, ball: Array, robots: Array, robot_radius: float) -> Array:
        """The free neutral spot nearest to `ball` `[...]`, given `robots` `[..., robot]`; or else the least crowded."""
        xp = array_namespace(ball)
        # They are filled in where the ball is, because a copy to a GPU would wait for it.
        spots = xp.stack([xp.zeros_like(ball) + spot for spot in self.spots], axis=-1)
        room = xp.min(abs(robots[..., None] - spots[..., None, :]), axis=-2)
        crowding = xp.clip(2 * (robot_radius + self.rules.ball_radius) - room, min=0.0)
        best = xp.argmin(abs(ball[..., None] - spots) + 1e4 * crowding, axis=-1, keepdims=True)
        return xp.take_along_axis(spots, best, axis=-1)[..., 0][()]


def pitch_of(area: PlayingArea) -> Pitch:
    """For soccer's own code, which knows what it is given."""
    assert isinstance(area, Pitch)
    return area


class StuckClock:
    """Times how long each ball has stayed in one place, or off the pitch: two robots can carry it along a wall."""

    def __init__(self, pitch: Pitch, ball: Array) -> None:
        self._pitch, self._place, self._seconds = pitch, ball, 0 * ball.real

    def tick(self, ball: Array, seconds: float, restarted: Array = False) -> Array:
        """Where play has just become stuck. The clock starts again there, and where the mask `restarted` is set."""
        xp, rules = array_namespace(ball), self._pitch.rules
        moved = (abs(ball - self._place) > 2 * rules.ball_radius) & self._pitch.holds(ball) | restarted
        self._place = xp.where(moved, ball, self._place)
        waited = xp.where(moved, 0.0, self._seconds + seconds)
        stuck = waited >= rules.stuck_seconds - 1e-3
        self._seconds = xp.where(stuck, 0.0, waited)
        return stuck
