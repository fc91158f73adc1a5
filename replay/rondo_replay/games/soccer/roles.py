"""Which part each robot played in its team, judged from where it stood."""

import numpy as np

from rondo_core.games.soccer import pitch_of
from rondo_core.rules import BALL, BLUE, RED
from rondo_replay.match.figures import Figures, ratio
from rondo_replay.match.match import Match

ROLES = "striker", "forward", "defender", "keeper"
PERIOD = 0.5


def role_figures(match: Match) -> dict[str, Figures]:
    """For each robot, the share of its time in each role. One without teammates has none."""
    goal_line, figures = pitch_of(match.area).goal_line, {}
    for team in (BLUE, RED):
        robots = match.team(team)
        counts = np.zeros((len(robots), len(ROLES)))
        for episode in match.episodes if len(robots) > 1 else ():
            ball, attack = match.track(BALL, episode).thinned(PERIOD), episode.attack(team)
            places = np.array([match.track(robot.name, episode).at(ball.time)[0] for robot in robots])
            roles = _roles(attack * places, attack * ball.position, goal_line)
            counts += (roles[..., None] == np.arange(len(ROLES))).sum(1)
        for robot, own in zip(robots, counts, strict=True):
            figures[robot.name] = {f"{role}_share": ratio(n, own.sum()) for role, n in zip(ROLES, own, strict=True)}
    return figures


def _roles(places: np.ndarray, ball: np.ndarray, goal_line: float) -> np.ndarray:
    """Indices of `ROLES`, `[robot, time]`, for a team that attacks +x; -1 where a robot's place is not known."""
    known, shirts = np.isfinite(places), np.arange(len(places))[:, None]
    striker = shirts == np.where(known, abs(places - ball), np.inf).argmin(0)
    last = shirts == np.where(known, abs(places + goal_line), np.inf).argmin(0)
    keeper = last & (abs(places + goal_line) < goal_line / 2)
    return np.select([~known, striker, keeper, places.real < ball.real], [-1, 0, 3, 2], 1)
