"""The geometry of the charts that every game's report has. The templates turn it into SVG, and alone write markup."""

import math
from dataclasses import dataclass, field

import numpy as np

from rondo_core.arena import Arena, Movable
from rondo_core.rules import TEAM_NAMES
from rondo_replay.match.episodes import Episode
from rondo_replay.match.match import Match
from rondo_replay.match.object_track import ObjectTrack
from rondo_replay.match.track import Track

MAP_SIDE, SMALLEST_OBJECT = 200, 2.8
"""The second is a radius."""
PLOT_WIDTH, PLOT_HEIGHT = 170, 70
MOST_POINTS, ALL_POINTS = 300, 12_000
"""For one path, and for all of an episode's paths."""


@dataclass(frozen=True)
class Route:
    name: str
    team: str
    path: str
    start: complex
    end: complex
    radius: float


@dataclass(frozen=True)
class ObjectRoute:
    """SVG path data: its way, and its outline at either end. They are empty if it has no poses."""

    movable: Movable
    path: str
    start: str
    end: str


@dataclass
class PathMap:
    """An episode from above. Points are x + iy with y down, in a box whose longer side is `MAP_SIDE`."""

    size: complex
    scale: float
    """The length of a metre."""
    centre: complex
    """In the arena's frame."""
    routes: list[Route] = field(default_factory=list)
    objects: list[ObjectRoute] = field(default_factory=list)
    obstacles: list[complex] = field(default_factory=list)
    dots: dict[str, list[complex]] = field(default_factory=dict)
    """A swarm has no routes or obstacles, but for each team where its robots ended."""
    failures: list[complex] = field(default_factory=list)
    marks: list[complex] = field(default_factory=list)
    """The game's own, such as captures."""

    def place(self, points: np.ndarray) -> np.ndarray:
        """From the arena's frame to the map's."""
        return self.size / 2 + self.scale * np.conj(np.subtract(points, self.centre))

    def point(self, x: float, y: float) -> complex:
        return complex(self.place(np.array(x + 1j * y)))

    def walls(self, arena: Arena) -> str:
        """SVG path data of those within the arena."""
        corners = self.place(wall_corners(arena)).tolist()
        return "".join(f"M{a.real:.2f} {a.imag:.2f}H{b.real:.2f}V{b.imag:.2f}H{a.real:.2f}Z" for a, b in corners)

    def known(self, points: np.ndarray) -> list[complex]:
        """The same, without those that are NaN."""
        return list(self.place(points[np.isfinite(points)]))


def episode_map(match: Match, episode: Episode, marked: dict[str, float], blank: PathMap | None = None) -> PathMap:
    """Paths, or a swarm's dots. Each robot that is `marked` at a time gets a mark where it then was, and no dot.

    They are drawn on `blank`, which by default shows the whole arena.
    """
    paths = blank or arena_map(match.info.arena.size)
    paths.failures = paths.known(match.places(episode, episode.failed_at()))
    paths.marks = paths.known(match.places(episode, marked))
    for movable in match.area.movables:
        way = ObjectTrack(match, episode, movable.name)
        points = paths.place(way.path(episode.seconds, MOST_POINTS)[1])
        start, end = (_outline(paths, movable, way.track[pose]) for pose in (slice(1), slice(-1, None)))
        paths.objects.append(ObjectRoute(movable, path_data(points), start, end))
    if match.info.swarm:
        apart = marked | episode.failed_at()
        for team, name in enumerate(TEAM_NAMES):
            ends = {robot.name: episode.end for robot in match.team(team) if robot.name not in apart}
            paths.dots[name] = paths.known(match.places(episode, ends))
        return paths
    paths.obstacles = paths.known(np.array(match.obstacles((episode.start + episode.end) / 2), complex))
    for robot, points in zip(match.info.robots, paths.place(sample_robots(match, episode)[1]), strict=True):
        if len(known := points[np.isfinite(points)]):
            side, radius = TEAM_NAMES[robot.team], max(0.7 * robot.radius * paths.scale, 0.6)
            paths.routes.append(Route(robot.name, side, path_data(points), known[0], known[-1], radius))
    return paths


def _outline(paths: PathMap, movable: Movable, pose: Track) -> str:
    """To scale and turned as it lay, but never too small to see."""
    if not len(pose):
        return ""
    half = complex(*movable.size[:2]) / 2
    corners = np.array([half, half.conjugate(), -half, -half.conjugate()])
    shape = movable.radius * np.exp(2j * np.pi * np.arange(24) / 24) if movable.shape == "ball" else corners
    shape *= max(1, SMALLEST_OBJECT / (movable.reach * paths.scale))
    return path_data(paths.place(pose.position + pose.heading * shape)) + "Z"


def sample_robots(match: Match, episode: Episode) -> tuple[np.ndarray, np.ndarray]:
    """As many times as a chart needs, and the robots' positions then, `[robot, time]`."""
    robots = match.info.robots
    count = min(math.ceil(episode.seconds * 10) + 1, MOST_POINTS, max(ALL_POINTS // len(robots), 20))
    times = np.linspace(episode.start, episode.end, max(count, 2))
    return times, match.positions(episode, [robot.name for robot in robots], times)


def wall_corners(arena: Arena) -> np.ndarray:
    """`[wall, 2]`: the top left and the bottom right one of each, as x + iy."""
    centres, sides = np.array(arena.walls, float).reshape(-1, 4).view(complex).T
    return centres[:, None] + np.outer(sides.conj(), [-0.5, 0.5])


def arena_map(size: tuple[float, float], centre: complex = 0j) -> PathMap:
    scale = MAP_SIDE / max(size)
    return PathMap(scale * complex(*size), scale, centre)


def dot_data(points: list[complex], shape: str = "h0") -> str:
    """SVG path data that draws a `shape` at each point. An element for each would be four times as long."""
    return "".join(f"M{point.real:.1f} {point.imag:.1f}{shape}" for point in points)


def curve_data(heights: np.ndarray) -> str:
    """SVG path data of a `Curve`, in a box of `PLOT_WIDTH` by `PLOT_HEIGHT`."""
    return path_data(np.linspace(0, PLOT_WIDTH, len(heights)) + 1j * PLOT_HEIGHT * (1 - heights))


def path_data(points: np.ndarray) -> str:
    """SVG path data that breaks wherever a point is unknown."""
    known = np.isfinite(points)
    commands = np.where(np.append(False, known)[:-1], "L", "M")
    return "".join(
        f"{command}{point.real:.1f} {point.imag:.1f}"
        for command, point in zip(commands[known].tolist(), points[known].tolist(), strict=True)
    )
