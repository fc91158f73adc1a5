"""The chart of the ball's place along the pitch over time."""

from rondo_core.rules import BALL, BLUE, TEAM_NAMES
from rondo_replay.drawing.charts import PLOT_HEIGHT, PLOT_WIDTH, path_data
from rondo_replay.games.soccer.markings import Markings
from rondo_replay.match.episodes import Episode
from rondo_replay.match.match import Match
from rondo_replay.match.object_track import ObjectTrack

WHOLE_MATCH = 760, 110
"""The width and the height of its plot."""


class BallPlot:
    """The ball's x against time. The box reaches from wall to wall, with red's goal at the top."""

    def __init__(self, match: Match, episode: Episode | None) -> None:
        """Of one episode, or of the whole match."""
        episodes = [episode] if episode else match.episodes
        start, self.seconds = (episode.start, episode.seconds) if episode else (0.0, match.seconds)
        self.width, self.height = (PLOT_WIDTH, PLOT_HEIGHT) if episode else WHOLE_MATCH
        across, down, middle = self.width / (self.seconds or 1), self.height / match.info.arena.size[0], self.height / 2
        paths = (ObjectTrack(match, each, BALL).path(self.seconds, 2 * self.width) for each in episodes)
        curves = (
            (times - start) * across + 1j * (middle - each.attack(BLUE) * places.real * down)
            for each, (times, places) in zip(episodes, paths, strict=True)
        )
        self.curve = "".join(map(path_data, curves))
        line = Markings(match).pitch.goal_line * down
        self.goal_lines = {"blue": middle + line, "red": middle - line}
        """The level of the one that each team defends."""
        self.goals = [
            (each.winner, complex((each.end - start) * across, self.height - self.goal_lines[each.winner]))
            for each in episodes
            if each.winner in TEAM_NAMES
        ]
        """Who scored, and the point to mark."""
        self.restarts = [(restart.time - start) * across for each in episodes for restart in each.restarts]
