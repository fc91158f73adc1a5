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
    origin = bodies.position[:, viewers, None]
    turn = xp.conj(bodies.heading[:, viewers, None])
    rosters = shortlist or Shortlist(team, opponents, slice(None))
    worlds = xp.arange(origin.shape[0], device=device(origin))[:, None, None]

    def pick(values: Array, others: Array | slice) -> Array:
        """From `[world, body, ...]` to `[world, viewer or 1, other, ...]`."""
        return values[worlds, others] if getattr(others, "ndim", 1) == 3 else values[:, None, others]

    def among(mask: Array, others: Array) -> Array:
        return pick(mask, others) & (others >= 0)

    def nearest(offset: Array, details: list[Array], sensed: Array, most: int, reach: float = senses.range) -> Array:
        distance = abs(offset)
        sensed = sensed & (distance <= reach)
        rows = xp.stack(xp.broadcast_arrays(offset.real, offset.imag, *details, xp.ones_like(distance)), axis=-1)
        rows = xp.where(sensed[..., None], rows, 0.0)
        if offset.shape[-1] <= 1:
            return rows[:, :, :most]
        order = xp.argsort(xp.where(sensed, distance, xp.inf), axis=-1)[..., : min(most, senses.neighbours)]
        return xp.take_along_axis(rows, order[..., None], axis=-2)

    def relative(others: Array | slice) -> tuple[Array, list[Array]]:
        velocity = pick(bodies.velocity, others) * turn
        return (pick(bodies.position, others) - origin) * turn, [velocity.real, velocity.imag]

    pillars = (pick(obstacles, rosters.obstacles) - origin) * turn
    if shortlist:
        pillars = xp.where(shortlist.obstacles >= 0, pillars, NOWHERE)
    rivals, rival_velocity = relative(rosters.opponents)
    visible = among(present, rosters.opponents)
    if senses.occlusion and pitch is None:
        visible = visible & ~hidden(rivals, pillars, arena.obstacle_radius)
    mates = among(present, rosters.team) & (viewers[:, None] != rosters.team)
    to_mates, mate_velocity = relative(rosters.team)

    forwards = -1 if viewpoint.side == RED else 1
    outwards = forwards * xp.asarray([1, 1j, -1, -1j], dtype=origin.dtype, device=device(origin))
    length, width = arena.size
    x, y = forwards * origin.real, forwards * origin.imag
    to_walls = xp.concat([length / 2 - x, width / 2 - y, length / 2 + x, width / 2 + y], axis=-1)
    towards = outwards * turn
    readings = {
        "shirt": xp.zeros_like(x) + xp.astype(xp.searchsorted(xp.sort(team), viewers), x.dtype)[:, None],
        "walls": xp.stack([towards.real, towards.imag, to_walls], axis=-1),
        "teammates": nearest(to_mates, mate_velocity, mates, len(team) - 1),
        "opponents": nearest(rivals, rival_velocity, visible, len(opponents)),
    }
    if inbox:
        facing, words = pick(bodies.heading, rosters.team) * turn, pick(inbox.words, rosters.team)
        said = [facing.real, facing.imag, *xp.unstack(words, axis=-1)]
        readings[MESSAGES] = nearest(to_mates, said, mates & pick(inbox.heard, rosters.team), len(team) - 1)
    if pitch is None:
        radius = xp.full_like(pillars.real, arena.obstacle_radius)
        return readings | {"obstacles": nearest(pillars, [radius], abs(pillars) < NOWHERE, pillars.shape[-1])}
    goals = (outwards[::2] * pitch.goal_line - origin) * turn
    return readings | {
        "ball": nearest(*relative(slice(-1, None)), present[:, None, -1:], 1, math.inf),
        "goals": xp.stack([goals.real, goals.imag, xp.full_like(goals.real, pitch.rules.goal_width)], axis=-1),
    }


def hidden(targets: Array, obstacles: Array, radius: float) -> Array:
    """Whether a disc at any of `obstacles` `[..., O]` cuts the line from the origin to `targets` `[..., T]`."""
    xp = array_namespace(targets)
    distance = abs(targets)[..., None]
    # In axes along each line of sight, a disc's centre is (how far along, how far aside).
    centres = obstacles[..., None, :] * xp.conj(targets[..., None] / (distance + 1e-9))
    return xp.any((centres.real > 0) & (centres.real < distance) & (abs(centres.imag) < radius), axis=-1)
