"""Soccer's own figures."""

from rondo_core.rules import BLUE, RED, TEAM_NAMES
from rondo_replay.episodes import Episode
from rondo_replay.figures import Figures, ratio, rounded
from rondo_replay.games.soccer.ball import Ball
from rondo_replay.match import Match

BALL_PERIOD = 1.0
"""Seconds between the ball's places in the JSON."""


def match_figures(match: Match) -> Figures:
    scored = {number: each for number, each in enumerate(match.episodes, 1) if each.winner in TEAM_NAMES}
    return {
        "draws": sum(episode.winner == "draw" for episode in match.episodes),
        "goals": [
            {
                "time": rounded(episode.end),
                "team": episode.winner,
                "episode": number,
                "seconds": rounded(episode.seconds),
            }
            for number, episode in scored.items()
        ],
        "mean_seconds_to_goal": ratio(sum(episode.seconds for episode in scored.values()), len(scored)),
        "restarts": sum(len(episode.restarts) for episode in match.episodes),
    }


def episode_figures(match: Match, episode: Episode) -> Figures:
    ball = Ball(match, episode).track.thinned(BALL_PERIOD)
    return {
        "restarts": [
            {"seconds": rounded(each.time - episode.start), "spot": None if each.spot is None else _point(each.spot)}
            for each in episode.restarts
        ],
        "ball": [
            [rounded(time - episode.start), *_point(place)]
            for time, place in zip(ball.time, ball.position, strict=True)
        ],
    }


def robot_figures(match: Match) -> dict[str, Figures]:
    return {name: {"number": number} for name, number in shirt_numbers(match).items()}


def shirt_numbers(match: Match) -> dict[str, int]:
    """Each robot's place in its team, from 1, so that blue2 wears 2."""
    return {robot.name: number for team in (BLUE, RED) for number, robot in enumerate(match.team(team), 1)}


def _point(place: complex) -> list[float]:
    return [rounded(place.real), rounded(place.imag)]
