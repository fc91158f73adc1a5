"""A lab's own task or game."""

from rondo_core.rules import RED
from rondo_replay.analysis.trend import Trend, aim_trend
from rondo_replay.drawing.charts import PathMap
from rondo_replay.games.base import GameReplay
from rondo_replay.games.custom.rulings import rulings
from rondo_replay.games.custom.view import CustomView, TaskView
from rondo_replay.match.episodes import Episode
from rondo_replay.match.figures import Figures, counted, mean, rounded

VERDICTS = {"blue": "won by blue in", "red": "won by red in", "draw": "drawn after", "nobody": "lost after"}


class TaskReplay(GameReplay):
    """Of a lab's task whose rules the log does not hold."""

    page = "report"
    view = TaskView

    def _teams(self) -> str:
        return super()._teams() if self.match.team(RED) else counted(len(self.match.info.robots), "robot")

    def headline(self, statistics: Figures) -> str:
        if statistics["teams"][1]:
            return super().headline(statistics)
        decided = [episode["winner"] for episode in statistics["episodes"] if episode["winner"]]
        return f"Won {decided.count('blue'):,} of {counted(len(decided), 'finished episode')}"

    def outcome(self, episode: Figures) -> str:
        return f"{VERDICTS.get(episode['winner'], 'undecided after')} {episode['seconds']:.1f} s"


class CustomReplay(TaskReplay):
    """It adds the game's own score, as each episode ended and on the way."""

    page = "own"
    view = CustomView

    def match_figures(self) -> Figures:
        scores = [float(each.scores[-1]) for episode, each in rulings(self.match).items() if episode.winner]
        return {"game_score": mean(scores)}

    def episode_figures(self, episode: Episode) -> Figures:
        return {"game_score": rounded(rulings(self.match)[episode].scores[-1])}

    def remarks(self, statistics: Figures) -> list[str]:
        return [] if statistics["game_score"] is None else [f"mean score {statistics['game_score']:.2f}"]

    def outcome(self, episode: Figures) -> str:
        return f"{super().outcome(episode)}, score {episode['game_score']:.2f}"

    def paths(self, episode: Episode) -> PathMap:
        """It marks the targets that were left in the end."""
        paths = super().paths(episode)
        x, y, worth = rulings(self.match)[episode].targets[-1].T
        paths.marks = paths.known((x + 1j * y)[worth > 0])
        return paths

    def trend(self, episode: Episode) -> Trend:
        ruled = rulings(self.match)[episode]
        return aim_trend(episode, "score", ruled.times, ruled.scores)
