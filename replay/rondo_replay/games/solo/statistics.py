"""The solo games' own figures."""

from rondo_replay.analysis.falls import spells_down
from rondo_replay.match.episodes import Episode
from rondo_replay.match.figures import Figures, rounded
from rondo_replay.match.match import Match


def match_figures(match: Match) -> Figures:
    return {"failures": sum(episode.winner not in ("blue", None) for episode in match.episodes)}


def episode_figures(match: Match, episode: Episode) -> Figures:
    spells = spells_down(match, match.info.robots[0], episode)
    stood = spells[-1].end if spells else None
    return {"seconds_to_stand": None if stood is None else rounded(stood - episode.start)}


def robot_figures(match: Match) -> dict[str, Figures]:
    return {robot.name: {} for robot in match.info.robots}
