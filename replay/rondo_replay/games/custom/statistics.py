"""The game's own score, as each episode ended."""

from rondo_replay.games.custom.rulings import rulings
from rondo_replay.match.episodes import Episode
from rondo_replay.match.figures import Figures, mean, rounded
from rondo_replay.match.match import Match


def match_figures(match: Match) -> Figures:
    scores = [float(each.scores[-1]) for episode, each in rulings(match).items() if episode.winner]
    return {"game_score": mean(scores)}


def episode_figures(match: Match, episode: Episode) -> Figures:
    return {"game_score": rounded(float(rulings(match)[episode].scores[-1]))}


def robot_figures(match: Match) -> dict[str, Figures]:
    return {robot.name: {} for robot in match.info.robots}
