"""Soccer's charts: the ball's path on the pitch, and its place along the pitch over time."""

from dataclasses import dataclass

import numpy as np

from rondo_core.rules import TEAM_NAMES
from rondo_replay.drawing.charts import MOST_POINTS, PLOT_HEIGHT, PLOT_WIDTH, PathMap, arena_map, episode_map, path_data
from rondo_replay.games.soccer.ball import Ball
from rondo_replay.games.soccer.markings import Markings
from rondo_replay.match.episodes import Episode
from rondo_replay.match.match import Match

MATCH_WIDTH, MATCH_HEIGHT = 760, 110


@dataclass(frozen=True)
class BallPlot:
    """The ball's x against time. The box reaches from wall to wall, with red's goal at the top."""

    width: int
    height: int
    seconds: float
    goal_lines: dict[str, float]
    """The level of the one that each team defends."""
    curve: str
    goals: list[tuple[str, complex]]
    """Who scored, and the point to mark."""
    restarts: list[float]


@dataclass(frozen=True)
class EpisodeCharts:
    """Points are on the map."""

    map: PathMap
    ball: str
    ball_end: complex | None
    restarts: list[complex]
    plot: BallPlot


@dataclass(frozen=True)
class SoccerCharts:
    markings: Markings
    blank: PathMap
    numbers: dict[str, int]
    whole: BallPlot
    episodes: list[EpisodeCharts]


def charts(match: Match, drawn: list[Episode]) -> SoccerCharts:
    markings = Markings.of(match)
    whole = _ball_plot(match, markings, match.episodes, (0.0, match.seconds), (MATCH_WIDTH, MATCH_HEIGHT))
    episodes = [_episode_charts(match, markings, episode) for episode in drawn]
    return SoccerCharts(markings, arena_map(match.info.arena.size), match.shirt_numbers(), whole, episodes)


def _episode_charts(match: Match, markings: Markings, episode: Episode) -> EpisodeCharts:
    paths, ball = episode_map(match, episode), Ball(match, episode)
    spots = [restart.spot for restart in episode.restarts if restart.spot is not None]
    return EpisodeCharts(
        map=paths,
        ball=path_data(paths.place(ball.path(_period(episode.seconds, MOST_POINTS))[1])),
        ball_end=paths.place(ball.track.position)[-1] if ball.legs else None,
        restarts=paths.place(np.array(spots, complex)).tolist(),
        plot=_ball_plot(match, markings, [episode], (episode.start, episode.end), (PLOT_WIDTH, PLOT_HEIGHT)),
    )


def _ball_plot(
    match: Match, markings: Markings, episodes: list[Episode], span: tuple[float, float], size: tuple[int, int]
) -> BallPlot:
    (start, end), (width, height) = span, size
    across, down = width / (end - start or 1), height / match.info.arena.size[0]
    paths = (Ball(match, episode).path(_period(end - start, 2 * width)) for episode in episodes)
    curves = (path_data((times - start) * across + 1j * (height / 2 - places.real * down)) for times, places in paths)
    line = markings.pitch.goal_line * down
    goal_lines = {"blue": height / 2 + line, "red": height / 2 - line}
    return BallPlot(
        width=width,
        height=height,
        seconds=end - start,
        goal_lines=goal_lines,
        curve="".join(curves),
        goals=[
            (episode.winner, complex((episode.end - start) * across, height - goal_lines[episode.winner]))
            for episode in episodes
            if episode.winner in TEAM_NAMES
        ],
        restarts=[(restart.time - start) * across for episode in episodes for restart in episode.restarts],
    )


def _period(seconds: float, points: int) -> float:
    return max(seconds / points, 0.1)
