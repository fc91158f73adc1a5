"""Goals, and the play that led to them."""

from collections.abc import Collection, Iterator
from typing import TYPE_CHECKING

import numpy as np

from rondo_core.log.format import Entrant
from rondo_core.rules import BALL, TEAM_NAMES
from rondo_replay.analysis.timeline import TimelineEvent
from rondo_replay.drawing.colours import TEAMS, WHITE
from rondo_replay.drawing.frames import Screen
from rondo_replay.games.base import GameReplay
from rondo_replay.games.soccer.ball_plot import BallPlot
from rondo_replay.games.soccer.markings import Markings
from rondo_replay.games.soccer.play import Play, plays
from rondo_replay.games.soccer.roles import role_figures
from rondo_replay.games.soccer.view import PitchView
from rondo_replay.match.episodes import Episode
from rondo_replay.match.figures import Figures, counted, counts, mean, ratio, rounded
from rondo_replay.match.track import in_space

if TYPE_CHECKING:
    import rerun as rr

    from rondo_replay.drawing.broadcast.view import Broadcast

BALL_PERIOD = 1.0
"""Seconds between the ball's places in the JSON."""


class SoccerReplay(GameReplay):
    page = "soccer"
    view = PitchView
    floor = (38, 104, 62)

    def match_figures(self) -> Figures:
        match, played = self.match, plays(self.match)
        scored = {number: each for number, each in enumerate(match.episodes, 1) if each.winner in TEAM_NAMES}
        return {
            "draws": sum(episode.winner == "draw" for episode in match.episodes),
            "goals": [
                {
                    "time": rounded(episode.end),
                    "team": episode.winner,
                    "episode": number,
                    "seconds": rounded(episode.seconds),
                    "robot": scorer.name if (scorer := played[episode].scorer) else None,
                    "own_goal": TEAM_NAMES[scorer.team] != episode.winner if scorer else None,
                }
                for number, episode in scored.items()
            ],
            "mean_seconds_to_goal": mean([episode.seconds for episode in scored.values()]),
            "restarts": sum(len(episode.restarts) for episode in match.episodes),
            "play": {name: _play_figures(played.values(), match.team(team)) for team, name in enumerate(TEAM_NAMES)},
            "shots": [
                {
                    **_actor(shot.time, shot.robot),
                    "place": _point(shot.place),
                    "speed": rounded(shot.speed),
                    "on_target": shot.on_target,
                    "scored": shot.scored,
                }
                for play in played.values()
                for shot in play.shots
            ],
            "passes": [
                {
                    **_actor(each.time, each.robot),
                    "receiver": each.receiver.name,
                    "start": _point(each.start),
                    "end": _point(each.end),
                }
                for play in played.values()
                for each in play.passes
            ],
        }

    def episode_figures(self, episode: Episode) -> Figures:
        start, ball = episode.start, self.match.track(BALL, episode).thinned(BALL_PERIOD)
        return {
            "restarts": [
                {"seconds": rounded(each.time - start), "spot": None if each.spot is None else _point(each.spot)}
                | ({} if each.cause == "stuck" else {"cause": each.cause})
                for each in episode.restarts
            ],
            "ball": [
                [rounded(time - start), *_point(place)] for time, place in zip(ball.time, ball.position, strict=True)
            ],
        }

    def robot_figures(self) -> dict[str, Figures]:
        numbers, played = self.match.shirt_numbers(), plays(self.match).values()
        roles = role_figures(self.match)
        return {
            robot.name: {
                "number": numbers[robot.name],
                **_play_figures(played if len(self.match.tracks[robot.name]) else (), [robot]),
                **roles[robot.name],
            }
            for robot in self.match.info.robots
        }

    def happenings(self) -> Iterator[TimelineEvent]:
        for episode, play in plays(self.match).items():
            yield from (TimelineEvent(each.time, "restart") for each in episode.restarts)
            for each in play.passes:
                yield TimelineEvent(each.time, "pass", each.robot.name, f"to {each.receiver.name}")
            for shot in play.shots:
                aim = "scored" if shot.scored else "on target" if shot.on_target else "wide"
                yield TimelineEvent(shot.time, "shot", shot.robot.name, f"{aim}, {shot.speed:.2f} m/s")
            if episode.winner in TEAM_NAMES:
                own = play.scorer and TEAM_NAMES[play.scorer.team] != episode.winner
                scorer = play.scorer.name if play.scorer else None
                yield TimelineEvent(episode.end, "goal", scorer, "own goal" if own else "", episode.winner)

    def remarks(self, statistics: Figures) -> list[str]:
        parts = [f"{counted(statistics['draws'], 'draw')}, {counted(statistics['restarts'], 'restart')}"]
        if (seconds := statistics["mean_seconds_to_goal"]) is not None:
            parts.append(f"mean time to a goal {seconds:.1f} s")
        blue, red = statistics["play"].values()
        if blue["possession"] is not None:
            kicks = ", ".join(f"{key} {blue[key]:,}–{red[key]:,}" for key in ("shots", "passes"))
            parts.append(f"blue–red: possession {blue['possession']:.0%}–{red['possession']:.0%}, {kicks}")
        return parts

    def outcome(self, episode: Figures) -> str:
        winner, seconds = episode["winner"], episode["seconds"]
        goal = f"goal for {winner} at {episode['start'] + seconds:,.1f} s,"
        verdict = {"draw": "drawn", None: "undecided"}.get(winner, goal)
        return ", ".join([f"{verdict} after {seconds:.1f} s", *counts(restart=len(episode["restarts"]))])

    def broadcast(self, screen: Screen) -> "Broadcast":
        from rondo_replay.games.soccer.broadcast import PitchBroadcast

        return PitchBroadcast(self.match, screen)

    def scenery(self) -> "dict[str, rr.AsComponents]":
        import rerun as rr

        pitch, nets = self.markings.pitch, self.markings.nets
        radius, height = pitch.rules.ball_radius, 0.4 * pitch.rules.goal_width
        corners = pitch.goal_line * np.array([1, 1, -1, -1, 1]) + 1j * pitch.touchline * np.array([1, -1, -1, 1, 1])
        circle = pitch.circle * np.exp(2j * np.pi * np.linspace(0, 1, 49))
        lines = [in_space(points) for points in (corners, self.markings.halfway, circle)]
        sizes, middles = abs(in_space(np.diff(nets)[:, 0], height)), in_space(nets.mean(1), height / 2)
        return {
            "lines": rr.LineStrips3D(lines, radii=radius / 8, colors=WHITE),
            "goals": rr.Boxes3D(sizes=sizes, centers=middles, radii=radius / 5, colors=TEAMS),
        }

    def landmarks(self) -> list[tuple[complex, float]]:
        """Points of both goals."""
        height = self.markings.pitch.rules.goal_width / 5
        return [(complex(x, y), height) for net in self.markings.nets for x in net.real for y in (*net.imag, 0)]

    @property
    def markings(self) -> Markings:
        return Markings(self.match)

    def ball_plot(self, episode: Episode | None = None) -> BallPlot:
        return BallPlot(self.match, episode)


def _play_figures(played: Collection[Play], robots: list[Entrant]) -> Figures:
    """Of these robots together."""
    names = {robot.name for robot in robots}
    held = [(name in names, seconds) for play in played for name, seconds in play.held.items()]
    shots = [shot for play in played for shot in play.shots if shot.robot.name in names]
    figures = {
        "possession": ratio(sum(seconds for ours, seconds in held if ours), sum(seconds for _, seconds in held)),
        "touches": sum(play.touches[name] for play in played for name in names),
        "passes": sum(each.robot.name in names for play in played for each in play.passes),
        "shots": len(shots),
        "shots_on_target": sum(shot.on_target for shot in shots),
        "shots_scored": sum(shot.scored for shot in shots),
    }
    return figures if any(play.known for play in played) else dict.fromkeys(figures)


def _actor(time: float, robot: Entrant) -> Figures:
    return {"time": rounded(time), "team": TEAM_NAMES[robot.team], "robot": robot.name}


def _point(place: complex) -> list[float]:
    return [rounded(place.real), rounded(place.imag)]
