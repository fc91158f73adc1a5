"""How well the targets were known, and which were lost in the end."""

from itertools import compress
from typing import cast

import numpy as np

from rondo_core.games.tracking import TrackingRules
from rondo_core.log.format import Entrant
from rondo_core.rules import BLUE, RED
from rondo_replay.analysis.trend import Trend, aim_trend
from rondo_replay.drawing.charts import PathMap, episode_map
from rondo_replay.games.base import GameReplay
from rondo_replay.games.tracking.view import TrackingView
from rondo_replay.match.beliefs import Beliefs
from rondo_replay.match.episodes import Episode
from rondo_replay.match.figures import Figures, counted, counts, mean
from rondo_replay.match.track import samples_between


class TrackingReplay(GameReplay):
    page = "tracking"
    view = TrackingView
    can_be_probed = False

    def match_figures(self) -> Figures:
        return _means(self._earned(self.match.episodes))

    def episode_figures(self, episode: Episode) -> Figures:
        lost = self._lost_at_end(episode)
        return _means(self._earned([episode])) | {"lost": None if lost is None else len(lost)}

    def robot_figures(self) -> dict[str, Figures]:
        log_det = self._earned(self.match.episodes).log_det
        means = {robot.name: mean(column) for robot, column in zip(self.match.team(RED), log_det.T, strict=True)}
        return {robot.name: {"mean_log_det": means.get(robot.name)} for robot in self.match.info.robots}

    def remarks(self, statistics: Figures) -> list[str]:
        if statistics["mean_log_det"] is None:
            return []
        return [f"mean log det {statistics['mean_log_det']:.2f}", f"targets in sight {statistics['seen_share']:.0%}"]

    def outcome(self, episode: Figures) -> str:
        verdict = f"won by {episode['winner']} after" if episode["winner"] else "undecided after"
        parts = [f"{verdict} {episode['seconds']:.1f} s"]
        if episode["lost"] is not None:
            parts.append(f"{counted(episode['lost'], 'target')} lost")
        if episode["mean_log_det"] is not None:
            parts.append(f"mean log det {episode['mean_log_det']:.2f}")
        return ", ".join(parts + counts(failure=len(episode["failures"])))

    def paths(self, episode: Episode) -> PathMap:
        return episode_map(self.match, episode, marked=dict.fromkeys(self._lost_at_end(episode) or [], episode.end))

    def trend(self, episode: Episode) -> Trend:
        beliefs = self.match.beliefs.between(episode.start, episode.end)
        if not beliefs.values.size:
            return super().trend(episode)
        return aim_trend(episode, "mean log det", beliefs.time, beliefs.log_det.mean(1))

    def field_of_view(self, robot: Entrant) -> np.ndarray | None:
        rules = cast(TrackingRules, self.match.info.game)
        arc = rules.sensor_range * np.exp(1j * np.radians(rules.field_of_view) * np.linspace(-0.5, 0.5, 25))
        return np.pad(arc, 1) if robot.team == BLUE else None

    def _lost_at_end(self, episode: Episode) -> list[str] | None:
        """By the game's own rule. None if the episode has no beliefs."""
        match = self.match
        if not len(beliefs := match.beliefs.between(episode.start, episode.end)):
            return None
        names = [robot.name for robot in match.team(RED)]
        targets = match.places(episode, dict.fromkeys(names, beliefs.time[-1]))
        return list(compress(names, cast(TrackingRules, match.info.game).lost(beliefs.position[-1], targets)))

    def _earned(self, episodes: list[Episode]) -> Beliefs:
        """Without the belief that an episode begins with, which nobody has earned."""
        time, values = self.match.beliefs.time, self.match.beliefs.values
        earned = np.zeros(len(time), bool)
        for episode in episodes:
            steps = samples_between(time, episode.start, episode.end)
            earned[steps] |= time[steps] > episode.start
        return Beliefs(time[earned], values[earned])


def _means(beliefs: Beliefs) -> Figures:
    return {"mean_log_det": mean(beliefs.log_det), "seen_share": mean(beliefs.seen)}
