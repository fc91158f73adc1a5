"""The chart of the ball's place along the pitch over time."""

from dataclasses import dataclass

from rondo_core.rules import TEAM_NAMES
from rondo_replay.drawing.charts import path_data
from rondo_replay.games.soccer.ball import Ball
from rondo_replay.games.soccer.markings import Markings
from rondo_replay.match.episodes import Episode
from rondo_replay.match.match import Match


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


def ball_plot(match: Match, episodes: list[Episode], span: tuple[float, float], size: tuple[int, int]) -> BallPlot:
    (start, end), (width, height) = span, size
    across, down = width / (end - start or 1), height / match.info.arena.size[0]
    paths = (Ball(match, episode).path(end - start, 2 * width) for episode in episodes)
    curves = (path_data((times - start) * across + 1j * (height / 2 - places.real * down)) for times, places in paths)
    line = Markings.of(match).pitch.goal_line * down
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
