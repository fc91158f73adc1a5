"""Soccer: its rules, its pitch, and the decisions that a referee makes there."""

import copy
import math
from typing import Literal

from array_api_compat import array_namespace
from pydantic import Field

from rondo_core.arena import Arena, Movable, PlayingArea
from rondo_core.readings import GOALS
from rondo_core.rules import BALL, Cause, GameRules
from rondo_core.tracking import Array

RESTARTS: tuple[Cause, ...] = ("stuck", "throw-in", "goal kick", "corner kick")
GOAL_KICK = 0.8
"""It is taken this share of the way from the centre to the goal line, level with a post."""
TOUCH = 1.25
"""A robot plays the ball within this many times the sum of their radii."""


class SoccerRules(GameRules):
    """Blue attacks the goal at +x. An episode runs from a kick-off to the first goal. `Pitch` applies these."""

    name: Literal["soccer"] = "soccer"
    seconds: float = Field(45.0, gt=0, le=36_000)
    """An episode with no goal by then is a draw."""
    goal_width: float = Field(0.7, gt=0, le=100)
    """Between the posts, in metres."""
    border: float = Field(0.35, gt=0, le=100)
    """From the pitch's lines to the arena's edge, in metres."""
    walls: bool = Field(True, exclude_if=bool)
    """With walls the border slopes, so that the ball rolls back. Without, it is level, and the ball goes out."""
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
        self.rules, self.walled = rules, rules.walls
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

    def set_play(self, ball: Array, last_touch: Array) -> tuple[Array, Array]:
        """For a ball that has gone out: its index in `RESTARTS`, and where it is to be put.

        `last_touch` is 1 if blue last played it, -1 if red did, and 0 if nobody has.
        """
        xp = array_namespace(ball)
        end, wing = xp.where(ball.real < 0, -1, 1), xp.where(ball.imag < 0, -1, 1)
        beyond, corner = abs(ball.real) - self.goal_line > abs(ball.imag) - self.touchline, last_touch == -end
        along = xp.where(beyond, xp.where(corner, 1, GOAL_KICK) * end * self.goal_line, ball.real)
        across = wing * xp.where(beyond & ~corner, self.post, self.touchline + 0 * ball.imag)
        return 1 + 1 * beyond + 1 * (beyond & corner), self._within(along) + 1j * across

    def restart_spot(self, ball: Array, robots: Array, robot_radius: float, at_the_ball: Array = False) -> Array:
        """The free spot nearest to `ball` `[...]`, given `robots` `[..., robot]`; or else the least crowded.

        It is a neutral one. Where the mask `at_the_ball` is set, it may also be that place, or one beside it.
        """
        xp, clearance = array_namespace(ball), 2 * (robot_radius + self.rules.ball_radius)
        beside = (self._within(ball.real + shift * clearance) + 1j * ball.imag for shift in (0, -1.1, 1.1))
        # They are filled in where the ball is, because a copy to a GPU would wait for it.
        spots = xp.stack(
            [*(xp.zeros_like(ball) + spot for spot in self.spots), *(each * at_the_ball for each in beside)], axis=-1
        )
        room = xp.min(abs(robots[..., None] - spots[..., None, :]), axis=-2)
        crowding = xp.clip(clearance - room, min=0.0)
        best = xp.argmin(abs(ball[..., None] - spots) + 1e4 * crowding, axis=-1, keepdims=True)
        return xp.take_along_axis(spots, best, axis=-1)[..., 0][()]

    def _within(self, along: Array) -> Array:
        return along / array_namespace(along).clip(abs(along) / self.goal_line, min=1.0)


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


def last_touch(before: Array, pitch: Pitch, ball: Array, robots: Array, sides: Array, robot_radius: float) -> Array:
    """Who has last played each ball: the one of `sides` `[robot]` that belongs to the nearest robot within reach."""
    xp, distances = array_namespace(ball), abs(robots - ball[..., None])
    reached = xp.min(distances, axis=-1) < TOUCH * (robot_radius + pitch.rules.ball_radius)
    return xp.where(reached, sides[xp.argmin(distances, axis=-1)], before)
