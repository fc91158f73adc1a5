"""Which skill advises a player on legs, and when. Only training asks: the player is one network, with no switch."""

import math

import torch
from torch import Tensor

from rondo_core.robot.drive import length
from rondo_sim.tasks.kick.task import AHEAD, ASIDE, WIDEST_AIM

KICK = "kick"
BALL_SIZE = 7
"""The body's features end with how near the ball is, and by that much its place, its velocity and the aim."""
PLACE_GAIN = 4.0
"""The place is in this fraction of the distance within which a ball matters to the feet."""
BALL_RADIUS = 0.22
"""About that of its football, in heights of the stance."""
WITHIN_REACH, ACROSS, STOPPED = 0.45, 0.15, 0.25
"""The ball's nearness; how far it may lie to the other foot's side, in the unit of its place; and the pace."""
SLACK = 1.35
"""Once it has stopped for a kick, the ball may be this much further off, as the kick itself moves the trunk."""


def over_the_ball(ball: Tensor, pace: Tensor) -> Tensor:
    """Whether it has stopped with the ball before the foot that is to swing. The gait clock then waits, as a kick
    takes longer than a step, and the mirror would turn in the midst of it."""
    near, ahead, aside = ball[..., :3].split(1, -1)
    return (near > WITHIN_REACH) & (ahead > 0) & (aside > -ACROSS * near) & (length(pace) < STOPPED)


def advised(teacher: str, body: Tensor, footwork: float) -> tuple[Tensor, Tensor]:
    """The weights of a teacher's advice for the joints, and for the pace. `footwork` is that distance, over its height.

    A walker teaches on its feet and a riser off them. Near the ball the feet are left freer, to find a kick.
    """
    down, near = body[..., -BALL_SIZE - 1 : -BALL_SIZE + 1].split(1, -1)
    none, every = torch.zeros_like(down), torch.ones_like(down)
    if teacher == KICK:
        return _kicking(body, footwork)
    shares = {"walk": ((1 - down) * (1 - 0.9 * near), none), "getup": (down, none), "scripted": (none, 1 - down)}
    return shares.get(teacher, (every, every))


def _kicking(body: Tensor, footwork: float) -> tuple[Tensor, Tensor]:
    """A kicker's pace is zero, which holds wherever the ball lies as in its own game. Once it has nearly stopped it
    has the joints too, until the ball has flown."""
    pace, _, near, ball = body[..., -BALL_SIZE - 9 :].split([3, 6, 1, BALL_SIZE - 1], -1)
    ahead, aside, speed, _, straight, _ = (ball / near.clamp(min=1e-6)).split(1, -1)
    ahead, aside = ahead * (footwork / PLACE_GAIN), aside * (footwork / PLACE_GAIN)
    slow = length(pace) < 0.5
    slack = torch.where(slow, SLACK, 1.0)
    within = (ahead < slack * (AHEAD[1] + BALL_RADIUS)) & (aside.abs() < slack * ASIDE)
    within = within & (straight > (slack * WIDEST_AIM).cos())
    flying = slow & (speed > math.tanh(0.8))
    stops = (near > 1e-3) & (ahead > 0) & (within | flying)
    return (stops & slow).float(), stops.float()
