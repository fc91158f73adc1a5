"""Who touched the ball, and from that possession, passes and shots. All are judged from poses alone."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import pairwise

import numpy as np

from rondo_core.games.soccer import Pitch, pitch_of
from rondo_core.log.format import Entrant
from rondo_core.rules import BALL, TEAM_NAMES
from rondo_replay.match.episodes import Episode
from rondo_replay.match.match import Match
from rondo_replay.match.object_track import ObjectTrack
from rondo_replay.match.track import Track

PERIOD = 0.05
REACH, LEG_REACH = 0.04, 0.08
"""A robot touches a ball that is within this of the circle that it turns in, in metres. A foot swings out of that."""
PASS_METRES = 0.3
SHOT_SPEED, SHOT_METRES = 0.15, 0.1
AIM_SECONDS = 0.3
"""The ball's velocity is taken over this time from its release."""


@dataclass(frozen=True)
class Touch:
    robot: Entrant
    first: int
    last: int
    """The ball's samples at which it began and ended."""


@dataclass(frozen=True)
class Pass:
    time: float
    robot: Entrant
    receiver: Entrant
    start: complex
    end: complex


@dataclass(frozen=True)
class Shot:
    time: float
    robot: Entrant
    place: complex
    speed: float
    on_target: bool
    scored: bool = False


@dataclass
class Play:
    """Of one episode."""

    known: bool = False
    """Whether the logs have the ball, and a robot, at all."""
    held: defaultdict[str, float] = field(default_factory=lambda: defaultdict(float))
    """For how many seconds each robot was the last to have touched the ball."""
    touches: Counter[str] = field(default_factory=Counter)
    passes: list[Pass] = field(default_factory=list)
    shots: list[Shot] = field(default_factory=list)
    scorer: Entrant | None = None
    """Of the other team, for an own goal."""


@lru_cache(maxsize=1)
def plays(match: Match) -> dict[Episode, Play]:
    return {episode: _play(match, pitch_of(match.area), episode) for episode in match.episodes}


def _play(match: Match, pitch: Pitch, episode: Episode) -> Play:
    """A restart, or a gap in the ball's poses, leaves the ball to nobody."""
    play, legs = Play(), [leg.thinned(PERIOD) for leg in ObjectTrack(match, episode, BALL).legs if len(leg) > 1]
    tracks = {robot: match.track(robot.name, episode) for robot in match.info.robots}
    play.known = bool(legs) and any(map(len, tracks.values()))
    for ball in legs:
        touches = _touches(ball, tracks, pitch.rules.ball_radius)
        shots: list[Shot | None] = []
        for touch, following in pairwise([*touches, None]):
            assert touch
            end = following.first if following else len(ball) - 1
            play.touches[touch.robot.name] += 1
            play.held[touch.robot.name] += ball.time[end] - ball.time[touch.first]
            kept = following is not None and following.robot.team == touch.robot.team
            shots.append(_shot(ball, touch, end, kept, pitch, episode.attack(touch.robot.team)))
            released, received = complex(ball.position[touch.last]), complex(ball.position[end])
            passed = kept and not shots[-1] and abs(received - released) >= PASS_METRES
            if following and passed and following.robot != touch.robot:
                play.passes.append(Pass(ball.time[touch.last], touch.robot, following.robot, released, received))
        if touches and ball is legs[-1] and episode.winner in TEAM_NAMES:
            play.scorer = _credit_goal(ball, touches, shots, TEAM_NAMES.index(episode.winner), pitch.goal_line)
        play.shots += filter(None, shots)
    return play


def _touches(ball: Track, tracks: dict[Entrant, Track], ball_radius: float) -> list[Touch]:
    """Of several robots that reach the ball at once, the nearest has it."""
    nearest, owner = np.zeros(len(ball) - 1), np.full(len(ball) - 1, -1)
    for index, (robot, track) in enumerate(tracks.items()):
        # The least distance between two samples, since a fast ball may be in reach only between them.
        apart = ball.position - track.at(ball.time)[0]
        way = np.diff(apart)
        with np.errstate(invalid="ignore"):
            share = (-(apart[:-1] * way.conj()).real / (abs(way) ** 2 + 1e-12)).clip(0, 1)
        room = abs(apart[:-1] + share * way) - robot.radius - ball_radius - (LEG_REACH if robot.joints else REACH)
        owner[room < nearest], nearest = index, np.fmin(nearest, room)
    robots, edges = list(tracks), [0, *(np.flatnonzero(np.diff(owner)) + 1).tolist(), len(owner)]
    return [Touch(robots[owner[first]], first, last) for first, last in pairwise(edges) if owner[first] >= 0]


def _velocity(ball: Track, touch: Touch, end: int) -> complex:
    """As the ball leaves the robot, whose it is until the sample `end`."""
    later = min(end, int(np.searchsorted(ball.time, ball.time[touch.last] + AIM_SECONDS - 1e-6)))
    earlier = min(touch.last, later - 1)
    return complex((ball.position[later] - ball.position[earlier]) / max(ball.time[later] - ball.time[earlier], 1e-3))


def _shot(ball: Track, touch: Touch, end: int, kept: bool, pitch: Pitch, attack: int) -> Shot | None:
    """A ball sent at the goal that gets into the last third. If its own side has it next, it must get to the line."""
    run, velocity = attack * ball.position[touch.last : end + 1], attack * _velocity(ball, touch, end)
    depth = pitch.goal_line - 2 * pitch.rules.ball_radius if kept else pitch.goal_line / 3
    if velocity.real <= 0 or abs(velocity) < SHOT_SPEED or run[0].real >= pitch.goal_line:
        return None
    wide = abs(run[0].imag + velocity.imag / velocity.real * (pitch.goal_line - run[0].real))
    if wide > 2 * pitch.post or run.real.max() < max(depth, run[0].real + SHOT_METRES):
        return None
    return Shot(ball.time[touch.last], touch.robot, attack * complex(run[0]), abs(velocity), bool(wide < pitch.post))


def _credit_goal(ball: Track, touches: list[Touch], shots: list[Shot | None], team: int, goal_line: float) -> Entrant:
    """Mark the shot that scored. A ball that is pushed in is one too, and so is a shot that a defender only grazed."""
    index = max((index for index, touch in enumerate(touches) if touch.robot.team == team), default=None)
    if index is not None and index >= len(touches) - 2 and (shot := shots[index]) and shot.on_target:
        shots[index] = replace(shot, scored=True)
        return shot.robot
    if (touch := touches[-1]).robot.team == team:
        short = np.flatnonzero(abs(ball.position[touch.first : touch.last + 1].real) < goal_line)
        sample, speed = touch.first + short.max(initial=0), abs(_velocity(ball, touch, len(ball) - 1))
        shots[-1] = Shot(ball.time[sample], touch.robot, ball.position[sample], speed, on_target=True, scored=True)
    return touch.robot
