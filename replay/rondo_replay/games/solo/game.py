"""A skill in numbers, words and charts."""

import math
from typing import TYPE_CHECKING

import numpy as np

from rondo_replay.analysis.falls import spells_down
from rondo_replay.analysis.trend import Curve, Trend
from rondo_replay.drawing.charts import PathMap, arena_map, episode_map, sample_robots
from rondo_replay.drawing.frames import Screen
from rondo_replay.games.base import GameReplay
from rondo_replay.match.episodes import Episode
from rondo_replay.match.figures import Figures, counted, rounded

if TYPE_CHECKING:
    from rondo_replay.drawing.broadcast.view import Broadcast


class SoloReplay(GameReplay):
    """Of a lab's skill. Those that Rondo ships have words of their own."""

    page = "solo"
    can_be_probed = False
    title: str = "A skill"
    success, failure = "Succeeded", "Failed"

    @classmethod
    def tally(cls, winners: list[str | None], opposed: bool = False) -> str:
        if not (decided := [winner for winner in winners if winner]):
            return "No episode ran to its end"
        return f"{cls.success} in {decided.count('blue'):,} of {counted(len(decided), 'finished episode')}"

    def outcome(self, episode: Figures) -> str:
        verdict = {"blue": "succeeded", "draw": "ended", None: "stopped"}.get(episode["winner"], "failed")
        return f"{verdict} after {episode['seconds']:.1f} s"

    def match_figures(self) -> Figures:
        return {"failures": sum(episode.winner not in ("blue", "draw", None) for episode in self.match.episodes)}

    def episode_figures(self, episode: Episode) -> Figures:
        spells = spells_down(self.match, self.match.info.robots[0], episode)
        stood = spells[-1].end if spells else None
        return {"seconds_to_stand": None if stood is None else rounded(stood - episode.start)}

    def headline(self, statistics: Figures) -> str:
        return self.tally([episode["winner"] for episode in statistics["episodes"]])

    def paths(self, episode: Episode) -> PathMap:
        """On a square of as many whole metres as its path, and those of any objects, take."""
        bodies = [self.match.info.robots[0].name, *(each.name for each in self.match.area.movables)]
        position = self.match.positions(episode, bodies, sample_robots(self.match, episode)[0])
        centre, side = 0j, 1
        if len(known := position[np.isfinite(position)]):
            centre = complex(*((axis.min() + axis.max()) / 2 for axis in (known.real, known.imag)))
            side = math.ceil(max(np.ptp(known.real), np.ptp(known.imag)) * 1.1 + 0.3)
        return episode_map(self.match, episode, marked={}, blank=arena_map((side, side), centre))

    def trend(self, episode: Episode) -> Trend:
        """The trunk's height over the ground, on one scale for all the episodes."""
        robot = self.match.info.robots[0].name
        top = math.ceil(10 * self.match.over_the_ground(self.match.tracks[robot]).attitude[:, 0].max(initial=0.1)) / 10
        track = self.match.over_the_ground(self.match.track(robot, episode))
        times, [places] = sample_robots(self.match, episode)
        heights = np.where(np.isfinite(places), track.attitude_at(times)[:, 0], np.nan)
        return Trend(episode.seconds, "0", f"{top} m", [] if track.flat else [Curve(robot, "height", heights / top)])

    def broadcast(self, screen: Screen) -> "Broadcast":
        from rondo_replay.games.solo.broadcast import SoloBroadcast

        return SoloBroadcast(self.match, screen, (self.title, self.success, self.failure))


class WalkReplay(SoloReplay):
    title, success, failure = "Walking", "Stayed on its feet", "Fell"

    def outcome(self, episode: Figures) -> str:
        verdict = {"blue": "on its feet for", None: "stopped after"}.get(episode["winner"], "fell after")
        return f"{verdict} {episode['seconds']:.1f} s"


class GetUpReplay(SoloReplay):
    title, success, failure = "Getting up", "Got up", "Did not get up"

    def outcome(self, episode: Figures) -> str:
        if episode["winner"] == "blue" and episode["seconds_to_stand"] is not None:
            return f"got up in {episode['seconds_to_stand']:.1f} s"
        verdict = {"blue": "standing", None: "stopped"}.get(episode["winner"], "not standing")
        return f"{verdict} after {episode['seconds']:.1f} s"


class KickReplay(SoloReplay):
    title, success, failure = "Kicking", "Kicked and stayed up", "Fell, or kicked too softly"
