"""The way of a ball or another object through one episode, in legs that it really travelled."""

import bisect
from dataclasses import replace
from itertools import pairwise

import numpy as np

from rondo_replay.match.episodes import Episode, Restart
from rondo_replay.match.match import Match
from rondo_replay.match.track import Track

TOP_SPEED = 10.0
"""In m/s. A kicked ball outruns any robot, so it takes more to count as a jump."""
CARRY_SECONDS, PLACED_METRES = 8.0, 0.2
"""On the floor a person moves the ball at a restart: within this time, to within this of the spot."""


class ObjectTrack:
    """A leg ends at a restart, a gap in the poses or a jump. Without poses there are none."""

    def __init__(self, match: Match, episode: Episode, name: str) -> None:
        self.track = track = replace(match.track(name, episode), jump_speed=TOP_SPEED)
        rolled = track.driven.copy()
        for restart in episode.restarts:
            rolled[_carried(track, restart)] = False
        edges = [0, *(np.flatnonzero(~rolled) + 1).tolist(), len(track)]
        self.legs = [track[first:last] for first, last in pairwise(edges) if first < last]
        self._starts = [leg.time[0] for leg in self.legs]

    def leg(self, time: float) -> Track:
        """The one that it is on at `time`."""
        return self.legs[max(bisect.bisect_right(self._starts, time) - 1, 0)] if self.legs else self.track

    def path(self, seconds: float, points: int) -> tuple[np.ndarray, np.ndarray]:
        """Times and places for a chart of at most `points` in so many `seconds`, with NaN between legs."""
        legs = [leg.thinned(max(seconds / points, 0.1)) for leg in self.legs if len(leg) > 1]
        times = np.concatenate([[], *(np.append(leg.time, np.nan) for leg in legs)])
        return times, np.concatenate([[], *(np.append(leg.position, np.nan) for leg in legs)])


def _carried(track: Track, restart: Restart) -> slice:
    """The steps from the last pose at the call to the first on the spot; just one, if it never gets there."""
    after, limit = np.searchsorted(track.time, [restart.time, restart.time + CARRY_SECONDS], "right")
    arrival = after
    if restart.spot is not None and after < limit:
        away = abs(track.position[after:limit] - restart.spot)
        if away.min() <= PLACED_METRES:
            arrival += np.argmax(away <= away.min() + PLACED_METRES / 10)
    return slice(max(after - 1, 0), arrival)
