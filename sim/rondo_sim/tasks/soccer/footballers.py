"""The scripted soccer team: a striker, a keeper, and support. They have the student's senses, and nothing more."""

import torch
import warp as wp
from torch import Tensor

from rondo_core.games.soccer import pitch_of
from rondo_core.robot.spec import Robot
from rondo_sim.common.kernels import Kernel, turned, unturned
from rondo_sim.sensors.sensed_world import SensedWorld
from rondo_sim.tasks.style import Style, Trait

EVERYWHERE = 100.0
# Lengths are in robot radii.
TRAITS = (
    Trait(0.5, 0.0, 1.0),  # LEAD: how far ahead a distant ball is predicted, as a share of the time to reach it.
    Trait(1.5, 1.1, 2.2),  # CURL: radians by which it aims off the ball, for each that it is not yet behind it.
    Trait(0.5, 0.1, 1.2),  # ORBIT: the gap that it leaves as it goes round the ball.
    Trait(0.6, 0.0, 1.0),  # DRIFT: how hard it pushes against the ball's sideways speed.
    Trait(0.4, 0.0, 0.8),  # CORNER: how far towards the post that is further from an opponent it aims.
    Trait(0.3, 0.0, 0.8),  # DODGE: how hard it steers the ball round an opponent in its way.
    Trait(1.0, -0.5, 1.0),  # SHY: how hard it steers itself round other robots. Below 0 it does not.
    Trait(1.0, 0.0, 2.0),  # KEEN: how much further it counts the way to the ball from the wrong side of it.
    Trait(2.0, 0.5, 4.5),  # DEPTH: how far off its line the keeper stands.
    Trait(1.0, 0.0, 1.5),  # FORESIGHT: the keeper covers where the ball will be in so many seconds.
    Trait(6.0, 3.0, 9.0),  # SPACING: between the supporters.
    Trait(6.0, -5.0, 8.0),  # BEHIND: how far behind the ball they wait.
    Trait(EVERYWHERE, -4.0, 14.0, 0.6),  # SALLY: the last robot leaves its goal only for a ball this near to it.
    Trait(EVERYWHERE, -1.0, 3.0, 0.35),  # CAUTION: the striker covers if an opponent is so much nearer to the ball.
    Trait(3.0, 2.0, 6.0),  # COVER: it then stands this far from the ball, towards its own goal.
    Trait(0.0, 1.0, 1.0, 0.15),  # RUSH: at 1 there is no keeper, and all go for the ball.
)
LEAD, CURL, ORBIT, DRIFT, CORNER, DODGE, SHY, KEEN, DEPTH, FORESIGHT, SPACING, BEHIND = range(12)
SALLY, CAUTION, COVER, RUSH = range(12, len(TRAITS))


class ScriptedFootballers:
    """Whoever would be behind the ball first strikes. Of the rest, the one nearest its own goal keeps it.

    Each robot works in the axes of its own side, in which it attacks +x, and decides its role for itself.
    """

    def __init__(self, env: SensedWorld, team: int, robot: Robot, style: Style) -> None:
        rules, size = pitch_of(env.scenario.area).rules, env.scenario.teams[team]
        self._env, self._team, self._drive, self._style = env, team, robot.drive, style.values(*TRAITS)
        self._lengths = robot.radius, rules.ball_radius, rules.goal_width / 2, rules.border
        self._ball = torch.zeros(env.worlds, size, 2, device=env.device)
        """Where each last saw it."""
        self._play = Kernel(_play, env.worlds * size, env.device, nanoseconds=300)

    def act(self) -> Tensor:
        env, readings, course = self._env, self._env.readings(self._team), torch.empty_like(self._ball)
        sensed = (readings[name] for name in ("walls", "ball", "teammates", "opponents"))
        self._play(*self._lengths, self._drive.max_speed, self._style, env.fresh, *sensed, self._ball, course)
        return self._drive.steer(course * self._drive.max_speed)


@wp.struct
class Situation:
    me: wp.vec2
    heading: wp.vec2
    ball: wp.vec2
    rolling: wp.vec2
    lines: wp.vec2
    """The goal line's x, and the touchline's y."""
    post: float
    radius: float
    touch: float
    """The distance at which it touches the ball."""
    speed: float


@wp.func
def _located(now: Situation, row: wp.array(dtype=float)) -> wp.vec2:
    return now.me + turned(wp.vec2(row[0], row[1]), now.heading)


@wp.func
def _within(place: wp.vec2, bounds: wp.vec2) -> wp.vec2:
    return wp.max(wp.min(place, bounds), -bounds)


@wp.func
def _bent(course: wp.vec2, right: float) -> wp.vec2:
    return turned(course, wp.normalize(wp.vec2(1.0, -right)))


@wp.func
def _push(course: wp.vec2, offset: wp.vec2, reach: float) -> float:
    """How hard a thing that lies ahead within `reach` bends a course to the right."""
    ahead = unturned(offset, wp.normalize(course))
    side = wp.where(ahead[1] == 0.0, 0.0, wp.sign(ahead[1]))
    return 2.0 * wp.max(1.0 - wp.length(ahead) / reach, 0.0) * wp.max(wp.normalize(ahead)[0], 0.0) * side


@wp.func
def _strike(now: Situation, style: wp.array(dtype=float), rivals: wp.array2d(dtype=float)) -> wp.vec2:
    """Circle to behind the ball and push it along one smooth field, which also keeps a dribble on course."""
    seconds = wp.clamp(style[LEAD] * (wp.length(now.ball - now.me) - now.touch) / now.speed, 0.0, 3.0)
    ball = _within(now.ball + seconds * now.rolling, now.lines + wp.vec2(now.touch / 2.0))
    net, guarding = wp.vec2(now.lines[0] + 2.0 * (now.touch - now.radius), 0.0), float(0.0)
    for index in range(rivals.shape[0]):
        rival = _located(now, rivals[index])
        near = wp.exp(-wp.length(rival - net) / (3.0 * now.post))
        guarding += rivals[index, 4] * near * wp.tanh(rival[1] / now.radius)
    aim = wp.normalize(net - wp.vec2(0.0, style[CORNER] * now.post * wp.clamp(guarding, -1.0, 1.0)) - ball)
    aside = style[DRIFT] * unturned(now.rolling, aim)[1] / now.speed
    for index in range(rivals.shape[0]):
        ahead = unturned(_located(now, rivals[index]) - ball, aim) / (3.0 * now.radius)
        if ahead[0] > 0.0:
            aside += rivals[index, 4] * style[DODGE] * wp.exp(-wp.length_sq(ahead)) * wp.tanh(10.0 * ahead[1])

    to_ball = ball - now.me
    reach = (now.touch + style[ORBIT] * now.radius) / wp.max(wp.length(to_ball), 1e-3)
    tangent = wp.asin(wp.min(reach, 1.0)) + wp.clamp(reach - 1.0, 0.0, 0.5)
    off = unturned(to_ball, _bent(aim, aside))
    swerve = wp.clamp(style[CURL] * wp.atan2(off[1], off[0]) * wp.min(reach, 1.0), -tangent, tangent)
    return turned(wp.normalize(to_ball), wp.vec2(wp.cos(swerve), wp.sin(swerve)))


@wp.func
def _guard(now: Situation, style: wp.array(dtype=float)) -> wp.vec2:
    """Between the goal and where the ball will be."""
    net, x = -now.lines[0] - now.post, -now.lines[0] + style[DEPTH] * now.radius
    line = now.ball + style[FORESIGHT] * now.rolling - wp.vec2(net, 0.0)
    return wp.vec2(x, wp.clamp(line[1] * (x - net) / wp.max(line[0], x - net), -now.post, now.post))


@wp.func
def _support(now: Situation, style: wp.array(dtype=float), mates: wp.array2d(dtype=float)) -> wp.vec2:
    """Some way behind the ball, and away from teammates."""
    place = now.ball - wp.vec2(style[BEHIND] * now.radius, 0.0)
    for index in range(mates.shape[0]):
        away = now.me - _located(now, mates[index])
        place += 2.0 * mates[index, 4] * wp.normalize(away) * wp.max(style[SPACING] * now.radius - wp.length(away), 0.0)
    return _within(place, now.lines - wp.vec2(now.touch, 0.0))


@wp.func
def _go(now: Situation, place: wp.vec2) -> wp.vec2:
    """To a place, without taking the ball along."""
    way = (place - now.me) / now.radius
    way = way / wp.max(wp.length(way), 1.0)
    return _bent(way, 3.0 * _push(way, now.ball - now.me, 2.0 * now.touch))


@wp.func
def _crowding(now: Situation, course: wp.vec2, robots: wp.array2d(dtype=float)) -> float:
    """The push of those that are nearer than the ball."""
    total = float(0.0)
    for index in range(robots.shape[0]):
        offset = _located(now, robots[index]) - now.me
        if wp.length(offset) < wp.length(now.ball - now.me):
            total += robots[index, 4] * _push(course, offset, 4.0 * now.radius)
    return total


@wp.func
def _way_to_the_ball(now: Situation, keen: float, robot: wp.vec2) -> float:
    return wp.length(robot - now.ball) + keen * wp.clamp(robot[0] - now.ball[0] + now.touch, 0.0, 2.0 * now.touch)


@wp.func
def _course(
    now: Situation, style: wp.array(dtype=float), mates: wp.array2d(dtype=float), rivals: wp.array2d(dtype=float)
) -> wp.vec2:
    """By its role. Teammates are known by their rows, and itself by -1."""
    if style[RUSH] > 0.5:
        return _strike(now, style, rivals)
    goal, team = wp.vec2(-now.lines[0], 0.0), mates.shape[0]
    last, depth = int(-1), wp.length(now.me - goal)
    for index in range(team):
        if mates[index, 4] > 0.0 and wp.length(_located(now, mates[index]) - goal) < depth:
            last = index
            depth = wp.length(_located(now, mates[index]) - goal)
    stays = wp.length(now.ball - goal) > style[SALLY] * now.radius
    striker, least = int(team), float(wp.inf)
    for index in range(-1, team):
        robot, there = wp.vec2(now.me), 1.0
        if index >= 0:
            robot = _located(now, mates[index])
            there = mates[index, 4]
        if there > 0.0 and not (stays and index == last) and _way_to_the_ball(now, style[KEEN], robot) < least:
            striker = index
            least = _way_to_the_ball(now, style[KEEN], robot)

    if striker == -1:
        for index in range(rivals.shape[0]):
            lead = wp.length(now.me - now.ball) - wp.length(_located(now, rivals[index]) - now.ball)
            if rivals[index, 4] > 0.0 and lead > style[CAUTION] * now.radius:
                gap = wp.min(style[COVER] * now.radius, wp.length(goal - now.ball))
                return _go(now, now.ball + gap * wp.normalize(goal - now.ball))
        return _strike(now, style, rivals)
    for index in range(team):
        further_back = wp.length(_located(now, mates[index]) - goal) < wp.length(now.me - goal)
        if mates[index, 4] > 0.0 and index != striker and further_back:
            return _go(now, _support(now, style, mates))
    return _go(now, _guard(now, style))


@wp.kernel
def _play(
    first: int,
    radius: float,
    ball_radius: float,
    post: float,
    border: float,
    speed: float,
    styles: wp.array2d(dtype=float),
    fresh: wp.array(dtype=wp.bool),
    all_walls: wp.array4d(dtype=float),
    balls: wp.array4d(dtype=float),
    teammates: wp.array4d(dtype=float),
    opponents: wp.array4d(dtype=float),
    remembered: wp.array2d(dtype=wp.vec2),
    courses: wp.array2d(dtype=wp.vec2),
) -> None:
    thread = first + wp.tid()
    world, own = thread // courses.shape[1], thread % courses.shape[1]
    walls, ball, style = all_walls[world, own], balls[world, own, 0], styles[world]
    mates, rivals = teammates[world, own], opponents[world, own]
    now = Situation()
    now.me = wp.vec2(walls[2, 2] - walls[0, 2], walls[3, 2] - walls[1, 2]) / 2.0
    now.heading = wp.vec2(walls[0, 0], -walls[0, 1])
    now.lines = wp.vec2(walls[2, 2] + walls[0, 2], walls[3, 2] + walls[1, 2]) / 2.0 - wp.vec2(border)
    now.post = post
    now.radius = radius
    now.touch = radius + ball_radius
    now.speed = speed
    now.rolling = turned(wp.vec2(ball[2], ball[3]), now.heading)
    now.ball = wp.where(
        ball[4] > 0.0, _located(now, ball), wp.where(fresh[world], wp.vec2(0.0), remembered[world, own])
    )
    remembered[world, own] = now.ball

    course = _course(now, style, mates, rivals)
    crowding = _crowding(now, course, mates) + _crowding(now, course, rivals)
    courses[world, own] = unturned(_bent(course, wp.max(style[SHY], 0.0) * crowding), now.heading)
