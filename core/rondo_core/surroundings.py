"""From tracked bodies to what one robot senses of them."""

from dataclasses import dataclass

import numpy as np
from pydantic import Field

from rondo_core.arena import PlayingArea
from rondo_core.readings import LINEUP, MESSAGES, OBJECTS, Readings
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
    """Who looks, and who is on which side, as indices of the bodies."""

    viewer: int
    team: np.ndarray
    """The viewer's whole team, itself included."""
    opponents: np.ndarray
    side: int = BLUE


@dataclass(frozen=True)
class Inbox:
    """The latest message from each body."""

    words: Array
    """`[world, body, word]`"""
    heard: Array
    """`[world, body]`: one has come within `Senses.timeout`."""
    position: Array
    """`[world, body]`: where the body was as it spoke, and below which way it faced. Its words are in that frame."""
    heading: Array


def surroundings(
    bodies: Tracks,
    present: np.ndarray,
    obstacles: np.ndarray,
    viewpoint: Viewpoint,
    area: PlayingArea,
    senses: Senses,
) -> Readings:
    """The readings of the area's `signals`.

    The arguments have a first axis of one world, and the readings none. The last bodies are the area's `movables`, and
    `obstacles` are x + iy. Sets come nearest first. Red senses the arena turned half round, so that both sides see the
    same game.
    """
    arena, forwards, present = area.arena, -1 if viewpoint.side == RED else 1, present[0]
    origin, turn = bodies.position[0, viewpoint.viewer], bodies.heading[0, viewpoint.viewer].conj()
    offset, velocity, heading = (
        (bodies.position[0] - origin) * turn,
        bodies.velocity[0] * turn,
        bodies.heading[0] * turn,
    )

    outwards = forwards * np.array([1, 1j, -1, -1j])
    to_walls = np.tile(arena.size, 2) / 2 - (origin * outwards.conj()).real
    readings = {"walls": np.column_stack([_columns(outwards * turn), to_walls])}
    moving, mates, rivals = (
        _columns(offset, velocity),
        viewpoint.team[viewpoint.team != viewpoint.viewer],
        viewpoint.opponents,
    )
    visible, known = present[rivals], present & np.isfinite(offset)
    if area.has_obstacles:
        pillars = (obstacles[0] - origin) * turn
        readings["obstacles"] = _nearest(np.insert(_columns(pillars), 2, arena.obstacle_radius, 1), True, senses)
        visible = visible & ~(senses.occlusion & hidden(offset[rivals], pillars, arena.obstacle_radius))
    if area.sight:
        screens = area.screens(bodies.position, bodies.heading)
        visible = visible & area.sight.sees(origin[None, None], bodies.position[:, None, rivals], screens)[0, 0]
        known = known & (abs(offset) <= area.sight.range)
    readings["teammates"] = _nearest(moving[mates], present[mates], senses)
    readings["opponents"] = _nearest(moving[rivals], visible, senses)
    for body, each in enumerate(area.equipment, -len(area.movables)):
        readings[each.name] = _masked(moving, known)[[body]]
    if count := len(arena.objects):
        readings[OBJECTS] = _masked(_columns(offset, velocity, heading), known)[-count:]
    for signal, marks in area.marks.items():
        table = np.array(marks)
        readings[signal.name] = np.hstack([_columns((forwards * table[:, :2] @ [1, 1j] - origin) * turn), table[:, 2:]])
    return readings


def overheard(bodies: Tracks, present: np.ndarray, viewpoint: Viewpoint, senses: Senses, inbox: Inbox) -> Readings:
    """The reading `messages`, from the teammates that are `present`. The arguments are as in `surroundings`."""
    origin, turn = bodies.position[0, viewpoint.viewer], bodies.heading[0, viewpoint.viewer].conj()
    mates = viewpoint.team[viewpoint.team != viewpoint.viewer]
    said = np.hstack([_columns((inbox.position[0] - origin) * turn, inbox.heading[0] * turn), inbox.words[0]])
    return {MESSAGES: _nearest(said[mates], (present & inbox.heard)[0, mates], senses)}


def lined_up(bodies: Tracks, present: np.ndarray, viewpoint: Viewpoint) -> Readings:
    """The reading `lineup`."""
    origin, turn = bodies.position[0, viewpoint.viewer], bodies.heading[0, viewpoint.viewer].conj()
    offset = (bodies.position[0, viewpoint.team] - origin) * turn
    return {LINEUP: _masked(_columns(offset), present[0, viewpoint.team] & np.isfinite(offset))}


def hidden(targets: np.ndarray, obstacles: np.ndarray, radius: float) -> np.ndarray:
    """Whether a disc at any of `obstacles` cuts the line from the origin to each of `targets`."""
    distance = abs(targets)
    # In axes along each line of sight, a disc's centre is (how far along, how far aside).
    centres = obstacles[:, None] * targets.conj() / (distance + 1e-9)
    return ((centres.real > 0) & (centres.real < distance) & (abs(centres.imag) < radius)).any(0)


def _nearest(rows: np.ndarray, there: np.ndarray | bool, senses: Senses) -> np.ndarray:
    distance = np.hypot(rows[:, 0], rows[:, 1])
    sensed = there & (distance <= senses.range)
    return _masked(rows, sensed)[np.argsort(np.where(sensed, distance, np.inf), kind="stable")[: senses.neighbours]]


def _columns(*vectors: np.ndarray) -> np.ndarray:
    """From x + iy to two columns each."""
    return np.stack(vectors, 1).astype(complex).view(float)


def _masked(rows: np.ndarray, sensed: np.ndarray) -> np.ndarray:
    """With the last column `present`. A row that is not sensed is all zeros."""
    return np.where(sensed[:, None], np.column_stack([rows, sensed]), 0.0)
