"""From tracked bodies to what each robot senses of them. Training (torch) and robots (numpy) run this same code."""

import math
from dataclasses import dataclass

from array_api_compat import array_namespace, device
from pydantic import Field

from rondo_core.arena import Arena
from rondo_core.pitch import Pitch
from rondo_core.readings import MESSAGES, Readings
from rondo_core.rules import BLUE, RED
from rondo_core.settings import Settings
from rondo_core.tracking import Array, Tracks

NOWHERE = 1e6
"""Further than anything in an arena, in metres."""


class Senses(Settings):
    """What a robot is told of the bodies around it. A policy file carries these to the robot."""

    range: float = Field(5.0, gt=0)
    """Robots and obstacles further away than this, in metres, are not sensed."""
    neighbours: int = Field(6, ge=1, le=64)
    """The most teammates, opponents and obstacles sensed, each: the nearest ones."""
    occlusion: bool = True
    """Whether obstacles hide opponents. Teammates share their poses, and are never hidden."""
    timeout: float = Field(0.5, gt=0, le=10)
    """A body with no new pose for this long, in seconds, is no longer sensed."""


@dataclass(frozen=True)
class Viewpoint:
    """Who looks, and who is on which side: integer arrays that index the bodies."""

    viewers: Array
    team: Array
    """The viewers' whole team, themselves included."""
    opponents: Array
    side: int = BLUE


@dataclass(frozen=True)
class Shortlist:
    """For each viewer, the few that it may sense, `[world, viewer, candidate]`, so that none looks at everything.

    They index the bodies, or the obstacles; -1 is nobody.
    """

    team: Array
    opponents: Array
    obstacles: Array


@dataclass(frozen=True)
class Inbox:
    """The latest message from each body."""

    words: Array
    """`[world, body, word]`"""
    heard: Array
    """`[world, body]`: one has come within `Senses.timeout`."""


def surroundings(
    bodies: Tracks,
    present: Array,
    obstacles: Array,
    viewpoint: Viewpoint,
    arena: Arena,
    senses: Senses,
    pitch: Pitch | None = None,
    shortlist: Shortlist | None = None,
    inbox: Inbox | None = None,
) -> Readings:
    """The readings `shirt`, `walls`, `teammates` and `opponents`, each `[world, viewer, ...]`; with `obstacles` or,
    on a pitch, `ball` and `goals`; and with `messages` if there is an inbox.

    `bodies` and the mask `present` are `[world, body]`, and on a pitch the last body is the ball. `obstacles` is
    `[world, obstacle]`, x + iy in the arena's frame. Sets come nearest first. Red senses the arena turned half round,
    so that both sides see the same game.
    """
    xp = array_namespace(bodies.position)
    viewers, team, opponents = viewpoint.viewers, viewpoint.team, viewpoint.opponents
    # From here on arrays are `[other, viewer, world]`, since loops are fast only along a long last axis.
    origin, turn = bodies.position.T[viewers], xp.conj(bodies.heading.T[viewers])
    worlds = xp.arange(origin.shape[1], device=device(origin))
    mates, rivals, discs = team[:, None, None], opponents[:, None, None], None
    if shortlist:
        mates, rivals, discs = (
            each.swapaxes(0, 2) for each in (shortlist.team, shortlist.opponents, shortlist.obstacles)
        )

    def pick(values: Array, others: Array) -> Array:
        """From `[world, body]`."""
        return values[worlds, others] if shortlist else values.T[others[..., 0]]

    def relative(others: Array) -> tuple[Array, Array, Array]:
        """Their offsets and velocities, and whether they are there."""
        offset, velocity = (pick(bodies.position, others) - origin) * turn, pick(bodies.velocity, others) * turn
        return offset, velocity, pick(present, others) & (others >= 0)

    def nearest(offset: Array, velocity: Array, sensed: Array, most: int) -> Array:
        return _nearest(offset, [velocity.real, velocity.imag], sensed, min(most, senses.neighbours), senses.range)

    to_mates, mate_velocity, with_us = relative(mates)
    with_us = with_us & (mates != viewers[:, None])
    to_rivals, rival_velocity, visible = relative(rivals)
    shirts = xp.astype(xp.searchsorted(xp.sort(team), viewers), origin.real.dtype)
    forwards = -1 if viewpoint.side == RED else 1
    readings = {
        "shirt": xp.tile(shirts[:, None], (len(worlds), 1, 1)),
        "walls": _walls(forwards * origin, forwards * turn, arena),
        "teammates": nearest(to_mates, mate_velocity, with_us, len(team) - 1),
    }
    if inbox:
        facing, words = pick(bodies.heading, mates) * turn, xp.unstack(inbox.words, axis=-1)
        said = [facing.real, facing.imag, *(pick(word, mates) for word in words)]
        heard, most = with_us & pick(inbox.heard, mates), min(len(team) - 1, senses.neighbours)
        readings[MESSAGES] = _nearest(to_mates, said, heard, most, senses.range)
    if pitch:
        ball, rolling = (bodies.position[:, -1] - origin) * turn, bodies.velocity[:, -1] * turn
        readings["ball"] = _nearest(ball[None], [rolling.real, rolling.imag], present[:, -1], 1, math.inf)
        goals = xp.stack([(end * pitch.goal_line - origin) * turn for end in (forwards, -forwards)])
        readings["goals"] = _table([goals.real, goals.imag, pitch.rules.goal_width])
    else:
        pillars = obstacles.T[:, None] if discs is None else xp.where(discs >= 0, obstacles[worlds, discs], NOWHERE)
        pillars = (pillars - origin) * turn
        reach = min(senses.range, NOWHERE / 2)
        readings["obstacles"] = _nearest(pillars, [arena.obstacle_radius], True, senses.neighbours, reach)
        if senses.occlusion:
            visible = visible & ~hidden(to_rivals, pillars, arena.obstacle_radius)
    return readings | {"opponents": nearest(to_rivals, rival_velocity, visible, len(opponents))}


def hidden(targets: Array, obstacles: Array, radius: float) -> Array:
    """Whether a disc at any of `obstacles` `[disc, ...]` cuts the line from the origin to `targets` `[target, ...]`."""
    xp, distance = array_namespace(targets), abs(targets)
    # In axes along each line of sight, a disc's centre is (how far along, how far aside).
    centres = obstacles[:, None] * (xp.conj(targets) * (1 / (distance + 1e-9)))
    return xp.any((centres.real > 0) & (centres.real < distance) & (abs(centres.imag) < radius), axis=0)


def _walls(origin: Array, turn: Array, arena: Arena) -> Array:
    xp, (length, width), x, y = array_namespace(origin), arena.size, origin.real, origin.imag
    towards = xp.stack([turn, 1j * turn, -turn, -1j * turn])
    distance = xp.stack([length / 2 - x, width / 2 - y, length / 2 + x, width / 2 + y])
    return _table([towards.real, towards.imag, distance])


def _nearest(offset: Array, details: list[Array], sensed: Array, most: int, reach: float) -> Array:
    """A set of at most that many rows: x, y, the details, and `present`. What is not sensed is all zeros."""
    xp, distance, home = array_namespace(offset), abs(offset), device(offset)
    sensed, (others, viewers, worlds) = sensed & (distance <= reach), offset.shape
    columns = [offset.real, offset.imag, *details]
    if others <= 1:
        return _table([*(xp.where(sensed, column, 0.0) for column in columns), sensed])[:, :, :most]
    # The rows are copied whole into their order, with one more that stands for nobody.
    rows = xp.empty((others + 1, viewers, worlds, len(columns) + 1), dtype=distance.dtype, device=home)
    for index, column in enumerate([*columns, 1]):
        rows[:others, ..., index] = column
    rows[others] = 0
    order = xp.argsort(xp.where(sensed, distance, xp.inf), axis=0)[:most]
    order = xp.where(xp.arange(len(order), device=home)[:, None, None] < sensed.sum(0), order, others)
    places = order * (viewers * worlds) + xp.arange(viewers * worlds, device=home).reshape(viewers, worlds)
    table = xp.take(rows.reshape(-1, rows.shape[-1]), places.swapaxes(0, 2).flatten(), axis=0)
    return table.reshape(worlds, viewers, len(order), rows.shape[-1])


def _table(columns: list[Array]) -> Array:
    """From `[row, viewer, world]` or less for each column, to `[world, viewer, row, column]`."""
    xp, first = array_namespace(columns[0]), columns[0]
    table = xp.empty((*first.shape[::-1], len(columns)), dtype=first.dtype, device=device(first))
    for index, column in enumerate(columns):
        table.swapaxes(0, 2)[..., index] = column
    return table
