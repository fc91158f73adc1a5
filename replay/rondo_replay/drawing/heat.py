"""Heat maps: where the robots and the objects spent their time."""

from dataclasses import dataclass

import numpy as np

from rondo_core.rules import TEAM_NAMES
from rondo_replay.drawing.charts import arena_map
from rondo_replay.match.match import Match

CELLS = 40
"""Along the arena's longer side."""
SHADES = 12
MOST_APART = 8
"""With more robots than this, only the teams have maps."""
PERIOD = 0.1


@dataclass(frozen=True)
class HeatMap:
    title: str
    kind: str
    """A team, or an object's shape."""
    cell: complex
    """Its width and height on the arena's map."""
    shades: list[str]
    """For each, from the faintest, SVG path data in units of cells. Time goes as the square of the shade."""


def heat_maps(match: Match) -> list[HeatMap]:
    """Of each team, each object and, if they are few, each robot. One that has no poses is left out."""
    size, robots = np.array(match.info.arena.size), match.info.robots
    cells = np.maximum(np.round(CELLS * size / size.max()), 1).astype(int)
    left_at = [episode.left_at() for episode in match.episodes]

    def seconds(body: str) -> np.ndarray:
        grid = np.zeros(cells.prod())
        for episode, left in zip(match.episodes, left_at, strict=True):
            track = match.tracks[body].between(episode.start, left.get(body, episode.end)).thinned(PERIOD)
            places = track.position[:-1][track.driven]
            indices = np.floor((np.array([places.real, -places.imag]).T / size + 0.5) * cells).astype(int)
            flat = np.ravel_multi_index(indices.T, cells, mode="clip")
            grid += np.bincount(flat, np.diff(track.time)[track.driven], len(grid))
        return grid.reshape(cells)

    own = {robot: seconds(robot.name) for robot in robots}
    grids: list[tuple[str, str, np.ndarray]] = [
        (f"{name} team", name, np.sum([own[robot] for robot in match.team(team)], 0))
        for team, name in enumerate(TEAM_NAMES)
        if len(match.team(team)) > 1
    ]
    grids += [(each.name, each.shape, seconds(each.name)) for each in match.area.movables]
    grids += [
        (robot.name, TEAM_NAMES[robot.team], grid)
        for robot, grid in own.items()
        if len(robots) <= MOST_APART or len(match.team(robot.team)) == 1
    ]
    blank = arena_map(match.info.arena.size).size
    cell = complex(blank.real / cells[0], blank.imag / cells[1])
    return [HeatMap(title, kind, cell, _shades(grid)) for title, kind, grid in grids if np.any(grid)]


def _shades(seconds: np.ndarray) -> list[str]:
    """The top is not the very fullest cell's, so that one spot where a robot stood does not pale all the rest."""
    for _ in range(2):  # Each cell shares with its neighbours, along one axis and then the other.
        padded = np.pad(seconds, ((1, 1), (0, 0)), "edge")
        seconds = (padded[:-2] + 2 * seconds + padded[2:]).T / 4
    levels = np.round(SHADES * np.sqrt(seconds / np.quantile(seconds[seconds > 0], 0.99)).clip(max=1))
    paths = []
    for shade in range(1, SHADES + 1):
        row, edge = np.nonzero(np.diff(shade == levels.T, axis=1, prepend=False, append=False))
        runs = zip(row[::2].tolist(), edge[::2].tolist(), edge[1::2].tolist(), strict=True)
        paths.append("".join(f"M{start} {y}.5H{end}" for y, start, end in runs))
    return paths
