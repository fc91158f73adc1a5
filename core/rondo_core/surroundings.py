"""From tracked bodies to what each robot senses of them. Training (torch) and robots (numpy) run this same code."""

import math
from dataclasses import dataclass
from functools import cached_property

from array_api_compat import array_namespace, device
from pydantic import Field

from rondo_core.arena import Arena, PlayingArea
from rondo_core.readings import MESSAGES, OBJECTS, Readings
from rondo_core.rules import BLUE, RED
from rondo_core.settings import Settings
from rondo_core.tracking import Array, Tracks

NOWHERE = 1e6
"""Further than anything in an arena, in metres."""
FEW = 8
"""Up to so many are put in order faster by comparing every pair than by a sort."""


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

    @cached_property
    def shirts(self) -> Array:
        """Each viewer's place in its team, `[viewer, 1]`."""
        xp = array_namespace(self.team)
        return xp.searchsorted(xp.sort(self.team), self.viewers)[:, None]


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
    area: PlayingArea,
    senses: Senses,
    shortlist: Shortlist | None = None,
    inbox: Inbox | None = None,
) -> Readings:
    """The readings `shirt`, `walls`, `teammates` and `opponents`, each `[world, viewer, ...]`; those of the area's
    obstacles, objects, equipment and marks; and `messages` if there is an inbox.

    `bodies` and the mask `present` are `[world, body]`, and the last bodies are the area's `movables`.
    `obstacles` is `[world, obstacle]`, x + iy in the arena's frame. Sets come nearest first. Red senses the arena
    turned half round, so that both sides see the same game.
    """
    viewers, team, opponents, arena = viewpoint.viewers, viewpoint.team, viewpoint.opponents, area.arena
    # From here on arrays are `[other, viewer, world]`, since loops are fast only along a long last axis.
    origin, turn = bodies.position.T[viewers], bodies.heading.T[viewers].conj()
    tables = _Tables(origin, senses)
    xp, worlds = tables.xp, tables.places[0]
    mates, rivals, discs = team[:, None, None], opponents[:, None, None], None
    if shortlist:
        mates, rivals, discs = (
            each.swapaxes(0, 2) for each in (shortlist.team, shortlist.opponents, shortlist.obstacles)
        )

    def pick(values: Array, others: Array) -> Array:
        """From `[world, body]`."""
        return values[worlds, others] if shortlist else values.T[others[..., 0]]

    def relative(others: Array) -> tuple[Array, list[Array], Array]:
        """Their offsets and velocities, and whether they are there."""
        offset, velocity = (pick(bodies.position, others) - origin) * turn, pick(bodies.velocity, others) * turn
        there = pick(present, others)
        return offset, [velocity.real, velocity.imag], there & (others >= 0) if shortlist else there

    forwards = -1 if viewpoint.side == RED else 1
    readings = {
        "shirt": tables.shirts(viewpoint),
        "walls": tables.rows(_walls(forwards * origin, forwards * turn, arena)),
    }
    to_mates, mate_velocity, with_us = relative(mates)
    with_us = with_us & (mates != viewers[:, None])
    readings["teammates"] = tables.nearest(to_mates, mate_velocity, with_us, len(team) - 1)
    if inbox:
        facing, words = pick(bodies.heading, mates) * turn, xp.unstack(inbox.words, axis=-1)
        said = [facing.real, facing.imag, *(pick(word, mates) for word in words)]
        readings[MESSAGES] = tables.nearest(to_mates, said, with_us & pick(inbox.heard, mates), len(team) - 1)
    if count := len(arena.objects):
        offset = (bodies.position.T[-count:, None] - origin) * turn
        moving, facing = (each.T[-count:, None] * turn for each in (bodies.velocity, bodies.heading))
        sensed = present.T[-count:, None] & xp.isfinite(offset)
        columns = [part for vector in (offset, moving, facing) for part in (vector.real, vector.imag)]
        columns.append(xp.ones_like(offset.real))
        readings[OBJECTS] = tables.rows(
            [[xp.where(sensed[row], each[row], 0.0) for each in columns] for row in range(count)]
        )
    for body, each in enumerate(area.equipment, -len(area.movables)):
        offset, moving = (bodies.position[:, body] - origin) * turn, bodies.velocity[:, body] * turn
        sensed = present[:, body] & xp.isfinite(offset)
        readings[each.name] = tables.single([offset.real, offset.imag, moving.real, moving.imag], sensed)
    for signal, marks in area.marks.items():
        places = [((forwards * complex(x, y) - origin) * turn, details) for x, y, *details in marks]
        readings[signal.name] = tables.rows(
            [[at.real, at.imag, *(xp.full_like(at.real, x) for x in more)] for at, more in places]
        )
    to_rivals, rival_velocity, visible = relative(rivals)
    if area.has_obstacles:
        pillars = obstacles.T[:, None] if discs is None else xp.where(discs >= 0, obstacles[worlds, discs], NOWHERE)
        pillars = (pillars - origin) * turn
        radius = xp.full_like(pillars.real, arena.obstacle_radius)
        readings["obstacles"] = tables.nearest(pillars, [radius], None if discs is None else discs >= 0, len(pillars))
        if senses.occlusion:
            visible = visible & ~hidden(to_rivals, pillars, arena.obstacle_radius)
    return readings | {"opponents": tables.nearest(to_rivals, rival_velocity, visible, len(opponents))}


def hidden(targets: Array, obstacles: Array, radius: float) -> Array:
    """Whether a disc at any of `obstacles` `[disc, ...]` cuts the line from the origin to `targets` `[target, ...]`."""
    xp, distance = array_namespace(targets), abs(targets)
    # In axes along each line of sight, a disc's centre is (how far along, how far aside).
    centres = obstacles[:, None] * (xp.conj(targets) * (1 / (distance + 1e-9)))
    return xp.any((centres.real > 0) & (centres.real < distance) & (abs(centres.imag) < radius), axis=0)


def _walls(origin: Array, turn: Array, arena: Arena) -> list[list[Array]]:
    (length, width), x, y, cos, sin = arena.size, origin.real, origin.imag, turn.real, turn.imag
    return [
        [cos, sin, length / 2 - x],
        [-sin, cos, width / 2 - y],
        [-cos, -sin, length / 2 + x],
        [sin, -cos, width / 2 + y],
    ]


class _Tables:
    """Makes readings `[world, viewer, row, column]` from arrays that end in `[viewer, world]`, as `origin` does."""

    def __init__(self, origin: Array, senses: Senses) -> None:
        self.xp, self._device, self._senses = array_namespace(origin), device(origin), senses
        self._shape, self._dtype = origin.shape[::-1], origin.real.dtype
        self._size = math.prod(self._shape)
        self.places = self.xp.arange(self._size, device=self._device).reshape(origin.shape)

    def shirts(self, viewpoint: Viewpoint) -> Array:
        shirts = self.xp.empty((*self._shape, 1), dtype=self._dtype, device=self._device)
        shirts[:] = viewpoint.shirts
        return shirts

    def rows(self, rows: list[list[Array]]) -> Array:
        return self._turned(self.xp.stack([column for row in rows for column in row]), len(rows))

    def single(self, columns: list[Array], sensed: Array) -> Array:
        """A set of one, which ends in `present`. What is not sensed is all zeros."""
        return self._turned(self.xp.where(sensed, self.xp.stack([*columns, sensed]), 0.0), 1)

    def nearest(self, offset: Array, details: list[Array], there: Array | None, most: int) -> Array:
        """A set of the nearest that are there and in range: x, y, the details, and `present`."""
        xp, others, columns = self.xp, len(offset), [offset.real, offset.imag, *details]
        if not (most := min(most, others, self._senses.neighbours)):
            return xp.zeros((*self._shape, 0, len(columns) + 1), dtype=self._dtype, device=self._device)
        distance = abs(offset)
        sensed = distance <= self._senses.range
        sensed = sensed if there is None else sensed & there
        if others == 1:
            return self.single([column[0] for column in columns], sensed[0])
        # The rows are copied whole into their order, with one more of zeros for what is not sensed.
        rows = xp.empty((others + 1, *offset.shape[1:], len(columns) + 1), dtype=self._dtype, device=self._device)
        for index, column in enumerate([*columns, 1]):
            rows[:others, ..., index] = column
        rows[others] = 0
        chosen = self._order(xp.where(sensed, distance, xp.inf), sensed, most) * self._size + self.places
        table = xp.take(rows.reshape(-1, len(columns) + 1), chosen.swapaxes(0, 2).flatten(), axis=0)
        return table.reshape(*self._shape, most, -1)

    def _order(self, distance: Array, sensed: Array, most: int) -> Array:
        """The indices of the nearest, `[most, viewer, world]`; one past the last where no more are sensed."""
        xp, others = self.xp, len(distance)
        index = xp.arange(others, device=self._device)[:, None, None]
        if others > FEW:
            return xp.where(index[:most] < sensed.sum(0), xp.argsort(distance, axis=0)[:most], others)
        rivals, index = distance[:, None], xp.astype(index, xp.int8)
        ahead = (rivals < distance) | ((rivals == distance) & (index[:, None] < index))
        ranked = ahead.sum(0, dtype=xp.int8) == index[:most, None]
        return others - xp.astype((ranked * (sensed * (others - index))).sum(1, dtype=xp.int8), xp.int64)

    def _turned(self, columns: Array, rows: int) -> Array:
        return columns.swapaxes(0, 2).flatten().reshape(*self._shape, rows, -1)
