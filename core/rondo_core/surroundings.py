"""From tracked bodies to what each robot senses of them. Training (torch) and robots (numpy) run this same code."""

import math
from dataclasses import dataclass

from array_api_compat import array_namespace, device
from pydantic import Field

from rondo_core.arena import Arena
from rondo_core.pitch import Pitch
from rondo_core.readings import Readings
from rondo_core.rules import BLUE, RED
from rondo_core.settings import Settings
from rondo_core.tracking import Array, Tracks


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


def surroundings(
    bodies: Tracks,
    present: Array,
    obstacles: Array,
    viewpoint: Viewpoint,
    arena: Arena,
    senses: Senses,
    pitch: Pitch | None = None,
) -> Readings:
    """The readings `shirt`, `walls`, `teammates` and `opponents`, each `[world, viewer, ...]`; with `obstacles` or,
    on a pitch, `ball` and `goals`.

    `bodies` and the mask `present` are `[world, body]`, and on a pitch the last body is the ball. `obstacles` is
    `[world, obstacle]`, x + iy in the arena's frame. Sets come nearest first. Red senses the arena turned half round,
    so that both sides see the same game.
    """
    xp = array_namespace(bodies.position)
    viewers, team, opponents = viewpoint.viewers, viewpoint.team, viewpoint.opponents
    origin = bodies.position[:, viewers, None]
    turn = xp.conj(bodies.heading[:, viewers, None])

    def nearest(offset: Array, details: list[Array], sensed: Array, most: int, reach: float = senses.range) -> Array:
        distance = abs(offset)
        sensed = sensed & (distance <= reach)
        rows = xp.stack([offset.real, offset.imag, *details, xp.ones_like(distance)], axis=-1)
        rows = xp.where(sensed[..., None], rows, 0.0)
        if offset.shape[-1] <= 1:
            return rows[:, :, :most]
        order = xp.argsort(xp.where(sensed, distance, xp.inf), axis=-1)[..., : min(most, senses.neighbours)]
        return xp.take_along_axis(rows, order[..., None], axis=-2)

    def relative(others: Array | slice) -> tuple[Array, list[Array]]:
        velocity = bodies.velocity[:, None, others] * turn
        return (bodies.position[:, None, others] - origin) * turn, [velocity.real, velocity.imag]

    pillars = (obstacles[:, None] - origin) * turn
    rivals, rival_velocity = relative(opponents)
    visible = present[:, None, opponents]
    if senses.occlusion and pitch is None:
        visible = visible & ~hidden(rivals, pillars, arena.obstacle_radius)
    mates = present[:, None, team] & (viewers[:, None] != team)

    forwards = -1 if viewpoint.side == RED else 1
    outwards = forwards * xp.asarray([1, 1j, -1, -1j], dtype=origin.dtype, device=device(origin))
    length, width = arena.size
    x, y = forwards * origin.real, forwards * origin.imag
    to_walls = xp.concat([length / 2 - x, width / 2 - y, length / 2 + x, width / 2 + y], axis=-1)
    towards = outwards * turn
    readings = {
        "shirt": xp.zeros_like(x) + xp.sum(team < viewers[:, None], axis=-1, keepdims=True, dtype=x.dtype),
        "walls": xp.stack([towards.real, towards.imag, to_walls], axis=-1),
        "teammates": nearest(*relative(team), mates, len(team) - 1),
        "opponents": nearest(rivals, rival_velocity, visible, len(opponents)),
    }
    if pitch is None:
        radius = xp.full_like(pillars.real, arena.obstacle_radius)
        return readings | {"obstacles": nearest(pillars, [radius], xp.isfinite(pillars), pillars.shape[-1])}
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
