"""The geometry of the report's charts. The template turns it into SVG, so that it alone writes markup."""

import math
from dataclasses import dataclass

import numpy as np

from rondo_core.rules import TEAM_NAMES
from rondo_replay.episodes import Episode
from rondo_replay.match import Match

MAP_SIDE = 200
PLOT_WIDTH, PLOT_HEIGHT = 170, 70
MOST_POINTS, ALL_POINTS = 300, 12_000
"""For one path, and for all of an episode's paths."""
MOST_CURVES = 8
"""With more pursuers than this, only the nearest one's distance is drawn."""


@dataclass(frozen=True)
class Route:
    name: str
    team: str
    path: str
    start: complex
    end: complex
    radius: float


@dataclass(frozen=True)
class PathMap:
    """An episode from above. Points are x + iy with y down, in a box whose longer side is `MAP_SIDE`."""

    size: complex
    routes: list[Route]
    obstacles: list[complex]
    obstacle_radius: float
    captures: list[complex]
    capture_radius: float


@dataclass(frozen=True)
class DistancePlot:
    """Distance to the nearest free evader against time, in a box of `PLOT_WIDTH` by `PLOT_HEIGHT`."""

    seconds: float
    metres: float
    """At the top of the box."""
    pursuers: list[tuple[str, str]]
    """Each one's name and path."""
    nearest: str
    capture_level: float
    width: int = PLOT_WIDTH
    height: int = PLOT_HEIGHT


def episode_charts(match: Match, episode: Episode) -> tuple[PathMap, DistancePlot]:
    robots = match.info.robots
    count = min(math.ceil(episode.seconds * 10) + 1, MOST_POINTS, max(ALL_POINTS // len(robots), 20))
    times = np.linspace(episode.start, episode.end, max(count, 2))
    tracks = (match.tracks[robot.name].between(episode.start, episode.end) for robot in robots)
    position = np.array([track.at(times)[0] for track in tracks])
    return _path_map(match, episode, position), _distance_plot(match, episode, times, position)


def _path_map(match: Match, episode: Episode, position: np.ndarray) -> PathMap:
    arena = match.info.arena
    scale = MAP_SIDE / max(arena.size)
    size = scale * complex(*arena.size)

    def place(points: np.ndarray) -> np.ndarray:
        return size / 2 + scale * points.conj()

    routes = []
    for robot, points in zip(match.info.robots, place(position), strict=True):
        if len(known := points[np.isfinite(points)]):
            radius = max(0.7 * robot.radius * scale, 0.6)
            routes.append(Route(robot.name, TEAM_NAMES[robot.team], _path(points), known[0], known[-1], radius))
    caught = [
        match.tracks[evader].between(episode.start, episode.end).at(np.array([time]))[0][0]
        for evader, time in episode.captured_at().items()
        if evader in match.tracks
    ]
    return PathMap(
        size=size,
        routes=routes,
        obstacles=place(np.array(match.obstacles((episode.start + episode.end) / 2), complex)).tolist(),
        obstacle_radius=arena.obstacle_radius * scale,
        captures=[point for point in place(np.array(caught, complex)) if np.isfinite(point)],
        capture_radius=match.info.game.capture_radius * scale,
    )


def _distance_plot(match: Match, episode: Episode, times: np.ndarray, position: np.ndarray) -> DistancePlot:
    captured_at = episode.captured_at()
    pursuers = position[[robot.team == 0 for robot in match.info.robots]]
    distance = np.full(pursuers.shape, np.nan)
    for robot, evader in zip(match.info.robots, position, strict=True):
        if robot.team == 1:
            free = times <= captured_at.get(robot.name, np.inf)
            distance = np.fmin(distance, np.where(free, abs(pursuers - evader), np.nan))
    nearest = np.fmin.reduce(distance, axis=0, initial=np.nan)
    each = distance if len(distance) <= MOST_CURVES else distance[:0]
    capture_radius = match.info.game.capture_radius
    metres = math.ceil(np.fmax.reduce([capture_radius, *nearest, *each.ravel()]))
    across = np.linspace(0, PLOT_WIDTH, len(times))

    def curve(values: np.ndarray) -> str:
        return _path(across + 1j * PLOT_HEIGHT * (1 - values / metres))

    return DistancePlot(
        seconds=episode.seconds,
        metres=metres,
        pursuers=[(robot.name, curve(values)) for robot, values in zip(match.team(0), each, strict=False)],
        nearest=curve(nearest),
        capture_level=PLOT_HEIGHT * (1 - capture_radius / metres),
    )


def _path(points: np.ndarray) -> str:
    """SVG path data that breaks wherever a point is unknown."""
    known = np.isfinite(points)
    commands = np.where(np.append(False, known[:-1]), "L", "M")
    return "".join(
        f"{command}{point.real:.1f} {point.imag:.1f}"
        for command, point in zip(commands[known].tolist(), points[known].tolist(), strict=True)
    )
