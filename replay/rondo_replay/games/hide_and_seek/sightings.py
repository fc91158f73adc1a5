"""Who saw whom, by the rules and the logged poses."""

from typing import cast

import numpy as np

from rondo_core.games.hide_and_seek import HideAndSeekRules
from rondo_core.rules import BLUE, RED
from rondo_core.sight import Screens
from rondo_replay.match.episodes import Episode
from rondo_replay.match.match import Match


def rules_of(match: Match) -> HideAndSeekRules:
    return cast(HideAndSeekRules, match.info.game)


def screens_at(match: Match, episode: Episode, times: np.ndarray) -> Screens:
    """With the times for worlds. A box whose pose is not known hides nothing."""
    poses = [match.track(name, episode).at(times) for name in match.info.arena.object_names]
    places, headings = np.array(poses, complex).reshape(-1, 2, len(times)).transpose(1, 2, 0)
    known = np.isfinite(places) & np.isfinite(headings)
    return rules_of(match).area(match.info.arena).screens(np.where(known, places, 1e6), np.where(known, headings, 1))


def sightings(match: Match, episode: Episode, times: np.ndarray) -> np.ndarray:
    """`[time, seeker, hider]`. One that has been found is seen no more."""
    seekers, hiders = ([robot.name for robot in match.team(team)] for team in (BLUE, RED))
    blue, red = (match.positions(episode, names, times).T for names in (seekers, hiders))
    sight, found_at = rules_of(match).area(match.info.arena).sight, episode.captured_at()
    free = times[:, None] <= np.array([found_at.get(name, np.inf) + 1e-6 for name in hiders])
    return sight.sees(blue, red[:, None], screens_at(match, episode, times)) & free[:, None]
