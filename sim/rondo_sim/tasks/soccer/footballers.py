"""The scripted soccer team: a striker, a keeper, and support. They have the student's senses, and nothing more."""

import torch
from torch import Tensor

from rondo_core.games.soccer import pitch_of
from rondo_core.robot.spec import Robot
from rondo_sim.sensors.sensed_world import SensedWorld
from rondo_sim.tasks.approach import pose

# Lengths are in robot radii.
LEAD = 0.5
"""How far ahead a distant ball is predicted, as a share of the time to reach it."""
CURL = 1.5
"""Radians by which the striker aims off the ball, for each radian that it is not yet behind it."""
ORBIT = 0.5
"""The gap that it leaves as it goes round the ball."""
DRIFT = 0.6
"""How hard it pushes against the ball's sideways speed."""
CORNER = 0.4
"""How far towards the post that is further from an opponent it aims."""
DODGE = 0.3
"""How hard it steers the ball round an opponent in its way."""
SHY = 1.0
"""How hard it steers itself round other robots."""
DEPTH = 2.0
"""How far off its line the keeper stands."""
KEEN = 1.0
"""How much further it counts the way to the ball from the wrong side of it."""


class ScriptedFootballers:
    """Whoever would be behind the ball first strikes. Of the rest, the one nearest its own goal keeps it.

    Each robot works in the axes of its own side, in which it attacks +x, and decides its role for itself.
    """

    def __init__(self, env: SensedWorld, team: int, robot: Robot) -> None:
        pitch = pitch_of(env.scenario.area)
        self._env, self._team, self._drive, self._pitch = env, team, robot.drive, pitch
        self._radius = robot.radius
        self._touch = self._radius + pitch.rules.ball_radius
        self._ball = torch.zeros(env.worlds, env.scenario.teams[team], 1, dtype=torch.complex64, device=env.device)

    def act(self) -> Tensor:
        readings = self._env.readings(self._team)
        me, heading = (each[..., None] for each in pose(readings))

        def located(name: str) -> tuple[Tensor, Tensor, Tensor]:
            x, y, vx, vy, present = readings[name].unbind(-1)
            return me + torch.complex(x, y) * heading, torch.complex(vx, vy) * heading, present > 0

        (ball, rolling, seen), (mates, _, with_us), (rivals, _, against) = map(
            located, ("ball", "teammates", "opponents")
        )
        self._ball = ball = torch.where(seen, ball, torch.where(self._env.fresh[:, None, None], 0, self._ball))
        far = complex(0, 1e3)
        mates, rivals = torch.where(with_us, mates, far), torch.where(against, rivals, far)

        course = self._strike(me, ball, rolling, rivals)
        if mates.shape[-1]:
            team = torch.cat([me, mates], -1)
            wrong_side = (team.real - ball.real + self._touch).clamp(0, 2 * self._touch)
            striker = ((team - ball).abs() + KEEN * wrong_side).argmin(-1, keepdim=True)
            keeper = (team + self._pitch.goal_line).abs().scatter(-1, striker, torch.inf).argmin(-1, keepdim=True)
            place = torch.where(keeper == 0, self._guard(ball, rolling), self._support(me, ball, mates))
            course = torch.where(striker == 0, course, self._go(me, place, ball))
        course = self._avoiding(course, me, torch.cat([mates, rivals], -1), ball)
        return self._drive.steer(torch.view_as_real((course * heading.conj())[..., 0]) * self._drive.max_speed)

    def _strike(self, me: Tensor, ball: Tensor, rolling: Tensor, rivals: Tensor) -> Tensor:
        """Circle to behind the ball and push it along one smooth field, which also keeps a dribble on course."""
        pitch, speed = self._pitch, self._drive.max_speed
        ball = ball + rolling * (LEAD * ((ball - me).abs() - self._touch) / speed).clamp(0, 3)
        x, y = pitch.goal_line + self._touch / 2, pitch.touchline + self._touch / 2
        ball = torch.complex(ball.real.clamp(-x, x), ball.imag.clamp(-y, y))

        net = pitch.goal_line + 2 * pitch.rules.ball_radius
        guarding = torch.exp(-(rivals - net).abs() / (3 * pitch.post)) * torch.tanh(rivals.imag / self._radius)
        aim = (net - 1j * CORNER * pitch.post * guarding.sum(-1, keepdim=True).clamp(-1, 1) - ball).sgn()
        ahead = (rivals - ball) * aim.conj() / (3 * self._radius)
        in_the_way = (ahead.real > 0) * torch.exp(-ahead.abs().square()) * torch.tanh(10 * ahead.imag)
        aside = DRIFT * (rolling * aim.conj()).imag / speed + DODGE * in_the_way.sum(-1, keepdim=True)
        aim = aim * (1 - 1j * aside).sgn()

        to_ball = ball - me
        reach = (self._touch + ORBIT * self._radius) / to_ball.abs().clamp(min=1e-3)
        tangent = reach.clamp(max=1).asin() + (reach - 1).clamp(0, 0.5)
        swerve = (CURL * (to_ball * aim.conj()).angle() * reach.clamp(max=1)).clamp(-tangent, tangent)
        return to_ball.sgn() * torch.exp(1j * swerve)

    def _guard(self, ball: Tensor, rolling: Tensor) -> Tensor:
        """Between the goal and where the ball will be in a second."""
        net = -self._pitch.goal_line - self._pitch.post
        x = -self._pitch.goal_line + DEPTH * self._radius
        line = ball + rolling - net
        y = (line.imag * (x - net) / line.real.clamp(min=x - net)).clamp(-self._pitch.post, self._pitch.post)
        return x + 1j * y

    def _support(self, me: Tensor, ball: Tensor, mates: Tensor) -> Tensor:
        """Some way behind the ball, and away from teammates."""
        spacing, away = 6 * self._radius, me - mates
        apart = (away.sgn() * (spacing - away.abs()).clamp(min=0)).sum(-1, keepdim=True)
        place = ball - spacing + 2 * apart
        x, y = self._pitch.goal_line - self._touch, self._pitch.touchline
        return torch.complex(place.real.clamp(-x, x), place.imag.clamp(-y, y))

    def _go(self, me: Tensor, place: Tensor, ball: Tensor) -> Tensor:
        """To a place, without taking the ball along."""
        way = (place - me) / self._radius
        return _round(way / way.abs().clamp(min=1), ball - me, 2 * self._touch, 3.0)

    def _avoiding(self, course: Tensor, me: Tensor, robots: Tensor, ball: Tensor) -> Tensor:
        """Round the robots that are nearer than the ball."""
        others = torch.where((robots - me).abs() < (ball - me).abs(), robots - me, 1e3)
        return _round(course, others, 4 * self._radius, SHY)


def _round(course: Tensor, things: Tensor, reach: float, gain: float) -> Tensor:
    """Bend a course away from the `things` `[..., thing]` that lie ahead within `reach`."""
    ahead = things * course.sgn().conj()
    push = 2 * (1 - ahead.abs() / reach).clamp(min=0) * ahead.sgn().real.clamp(min=0) * ahead.imag.sign()
    return course * (1 - 1j * gain * push.sum(-1, keepdim=True)).sgn()
