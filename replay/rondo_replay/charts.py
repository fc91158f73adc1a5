"""The geometry of the charts that every game's report has. The templates turn it into SVG, and alone write markup."""

import math
from dataclasses import dataclass, field

import numpy as np

from rondo_core.rules import TEAM_NAMES
from rondo_replay.episodes import Episode
from rondo_replay.match import Match

MAP_SIDE = 200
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


@dataclass
class PathMap:
    """An episode from above. Points are x + iy with y down, in a box whose longer side is `MAP_SIDE`."""

    size: complex
    scale: float
    """The length of a metre."""
    routes: list[Route] = field(default_factory=list)
    obstacles: list[complex] = field(default_factory=list)

    def place(self, points: np.ndarray) -> np.ndarray:
        """From the arena's frame to the map's."""
        return self.size / 2 + self.scale * np.conj(points)


def sample_robots(match: Match, episode: Episode) -> tuple[np.ndarray, np.ndarray]:
    """As many times as a chart needs, and the robots' positions then, `[robot, time]`."""
    robots = match.info.robots
    count = min(math.ceil(episode.seconds * 10) + 1, MOST_POINTS, max(ALL_POINTS // len(robots), 20))
    times = np.linspace(episode.start, episode.end, max(count, 2))
    tracks = (match.tracks[robot.name].between(episode.start, episode.end) for robot in robots)
    return times, np.array([track.at(times)[0] for track in tracks])


def path_map(match: Match, episode: Episode, position: np.ndarray, size: tuple[float, float] | None = None) -> PathMap:
    """It shows `size` metres about the centre: by default, the arena."""
    size = size or match.info.arena.size
    scale = MAP_SIDE / max(size)
    paths = PathMap(scale * complex(*size), scale)
    paths.obstacles = paths.place(np.array(match.obstacles((episode.start + episode.end) / 2), complex)).tolist()
    for robot, points in zip(match.info.robots, paths.place(position), strict=True):
        if len(known := points[np.isfinite(points)]):
            team, radius = TEAM_NAMES[robot.team], max(0.7 * robot.radius * scale, 0.6)
            paths.routes.append(Route(robot.name, team, path_data(points), known[0], known[-1], radius))
    return paths


def path_data(points: np.ndarray) -> str:
    """SVG path data that breaks wherever a point is unknown."""
    known = np.isfinite(points)
    commands = np.where(np.append(False, known)[:-1], "L", "M")
    return "".join(
        f"{command}{point.real:.1f} {point.imag:.1f}"
        for command, point in zip(commands[known].tolist(), points[known].tolist(), strict=True)
    )
