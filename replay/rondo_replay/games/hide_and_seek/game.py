"""When each hider was first seen, and when it was found."""

from collections.abc import Iterator

import numpy as np

from rondo_core.rules import RED
from rondo_replay.analysis.timeline import TimelineEvent
from rondo_replay.analysis.trend import Curve, Trend, trend_times
from rondo_replay.drawing.charts import PathMap, episode_map
from rondo_replay.games.base import GameReplay
from rondo_replay.games.hide_and_seek.sightings import rules_of, sightings
from rondo_replay.games.hide_and_seek.view import HideAndSeekView
from rondo_replay.match.episodes import Episode
from rondo_replay.match.figures import Figures, mean, ratio, rounded

MOST_STEPS = 2000
"""At which an episode is searched for its first sighting."""


class HideAndSeekReplay(GameReplay):
    page = "hide-and-seek"
    view = HideAndSeekView

    def match_figures(self) -> Figures:
        decided = [episode for episode in self.match.episodes if episode.winner]
        sighted = (self._first_sighting(episode) for episode in decided)
        return {
            "mean_seconds_to_capture": mean([episode.seconds for episode in decided if episode.winner == "blue"]),
            "mean_seconds_to_sighting": mean([each for each in sighted if each is not None]),
            "captured_fraction": self._found_share(decided),
        }

    def episode_figures(self, episode: Episode) -> Figures:
        return {"captured_fraction": self._found_share([episode]), "seconds_to_sighting": self._first_sighting(episode)}

    def happenings(self) -> Iterator[TimelineEvent]:
        for episode in self.match.episodes:
            for each in episode.captures:
                yield TimelineEvent(each.time, "capture", each.pursuer, f"found {each.evader or 'a hider'}", "blue")

    def remarks(self, statistics: Figures) -> list[str]:
        seconds = statistics["mean_seconds_to_capture"]
        return [] if seconds is None else [f"mean time to find {seconds:.1f} s"]

    def outcome(self, episode: Figures) -> str:
        verdict = {"blue": "found in", "red": "hidden for"}.get(episode["winner"], "undecided after")
        sighting = "never seen" if (first := episode["seconds_to_sighting"]) is None else f"first seen at {first:.1f} s"
        return f"{verdict} {episode['seconds']:.1f} s, {sighting}"

    def paths(self, episode: Episode) -> PathMap:
        return episode_map(self.match, episode, marked=episode.captured_at())

    def trend(self, episode: Episode) -> Trend:
        needed, seen = rules_of(self.match).witnesses, sightings(self.match, episode, trend_times(episode))
        witnesses = seen.sum(1).max(1, initial=0).clip(max=needed) / needed
        return Trend(episode.seconds, "0", str(needed), [Curve("seekers who see a hider", "aim", witnesses)])

    def _found_share(self, episodes: list[Episode]) -> float | None:
        return ratio(sum(len(each.captured_at()) for each in episodes), len(episodes) * len(self.match.team(RED)))

    def _first_sighting(self, episode: Episode) -> float | None:
        steps = min(round(episode.seconds * self.match.info.control_rate), MOST_STEPS)
        times = np.linspace(episode.start, episode.end, steps + 1)
        seen = sightings(self.match, episode, times).any((1, 2))
        return rounded(times[seen.argmax()] - episode.start) if seen.any() else None
