"""Who reached its goal, and how soon."""

from collections.abc import Iterable, Iterator

import numpy as np

from rondo_replay.analysis.timeline import TimelineEvent
from rondo_replay.analysis.trend import Curve, Trend, trend_times
from rondo_replay.drawing.charts import PathMap
from rondo_replay.games.base import GameReplay
from rondo_replay.games.navigation.trips import Trip, trips
from rondo_replay.games.navigation.view import NavigationView
from rondo_replay.match.episodes import Episode
from rondo_replay.match.figures import Figures, counted, mean, ratio, rounded


class NavigationReplay(GameReplay):
    page = "navigation"
    view = NavigationView
    can_be_probed = False

    def _teams(self) -> str:
        return counted(len(self.match.info.robots), "robot")

    @classmethod
    def tally(cls, winners: list[str | None], opposed: bool) -> str:
        ended = winners.count("blue") + winners.count("nobody")
        return f"All arrived in {winners.count('blue')} of {counted(ended, 'finished episode')}"

    def match_figures(self) -> Figures:
        return _figures(self._trips())

    def episode_figures(self, episode: Episode) -> Figures:
        own = trips(self.match, episode)
        ends = [each.start + each.seconds for each in own]
        return _figures(own) | {"makespan": rounded(max(ends) - own[0].start) if own else None}

    def robot_figures(self) -> dict[str, Figures]:
        by_robot: dict[str, list[Trip]] = {robot.name: [] for robot in self.match.info.robots}
        for trip in self._trips():
            by_robot.get(trip.robot, []).append(trip)
        return {name: _figures(own) for name, own in by_robot.items()}

    def happenings(self) -> Iterator[TimelineEvent]:
        for trip in self._trips():
            yield TimelineEvent(
                trip.start, "sent", trip.robot, f"to x = {trip.goal.real:.2f}, y = {trip.goal.imag:.2f}"
            )
            if trip.arrival is not None:
                yield TimelineEvent(trip.arrival, "arrival", trip.robot, f"after {trip.seconds:.1f} s")

    def headline(self, statistics: Figures) -> str:
        if not statistics["goals_sent"]:
            return "No goal was sent"
        return f"Reached {statistics['goals_reached']:,} of {counted(statistics['goals_sent'], 'goal')}"

    def remarks(self, statistics: Figures) -> list[str]:
        return [f"flow time {statistics['flow_time']:.1f} s"] if statistics["flow_time"] is not None else []

    def outcome(self, episode: Figures) -> str:
        if not episode["goals_sent"]:
            return f"no goal in {episode['seconds']:.1f} s"
        reached = f"{episode['goals_reached']:,} of {counted(episode['goals_sent'], 'goal')} reached"
        return ", ".join([f"{reached} in {episode['makespan']:.1f} s", *self.remarks(episode)])

    def paths(self, episode: Episode) -> PathMap:
        paths = super().paths(episode)
        own = trips(self.match, episode)
        shown = [each for each in own if each.arrival is None] if self.match.info.swarm else own
        paths.marks = paths.known(np.array([each.goal for each in shown], complex))
        return paths

    def trend(self, episode: Episode) -> Trend:
        if not (own := trips(self.match, episode)):
            return super().trend(episode)
        arrivals = np.sort([each.arrival for each in own if each.arrival is not None])
        reached = np.searchsorted(arrivals, trend_times(episode) + 1e-6)
        return Trend(episode.seconds, "0", f"{len(own):,}", [Curve("goals reached", "aim", reached / len(own))])

    def _trips(self) -> list[Trip]:
        return [trip for episode in self.match.episodes for trip in trips(self.match, episode)]


def _figures(taken: Iterable[Trip]) -> Figures:
    own = list(taken)
    reached = sum(each.arrival is not None for each in own)
    return {
        "goals_sent": len(own),
        "goals_reached": reached,
        "arrived_fraction": ratio(reached, len(own)),
        "flow_time": mean([each.seconds for each in own if not each.called_off]),
    }
