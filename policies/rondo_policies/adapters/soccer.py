"""The adapter on a pitch. The focus is the ball, and the axes are mirrored while it is on the right wing."""

from collections.abc import Mapping

import torch
from torch import Tensor

from rondo_core.readings import Readings
from rondo_core.robot.spec import Drive
from rondo_policies.adapters.adapter import Plaything
from rondo_policies.adapters.features import LENGTH, REACH, View, features
from rondo_policies.adapters.planar import PlanarAdapter
from rondo_policies.common.columns import Axes, columns, direction, norm, one_row
from rondo_policies.common.constants import constant
from rondo_policies.common.vectors import axes, bearing

WING = 0.03
"""The right wing begins this far off the middle, in metres, so that noise flips nothing at a kick-off."""


class SoccerAdapter(PlanarAdapter):
    """What is learned on one wing then holds on the other."""

    follows = "ball"

    def features(self, readings: Readings, focus: Tensor) -> dict[str, Tensor]:
        return features(readings, focus, self.robot.drive, PitchView, self.handedness(readings, focus), None)

    def handedness(self, readings: Readings, focus: Tensor) -> Tensor:
        theirs, ours = readings["goals"][..., :2].unbind(1)
        left = ((focus - ours)[:, None] @ axes(bearing(theirs - ours)))[..., 1]
        return torch.where(left < -WING, constant([1, -1], focus), 1.0)

    def plaything(self, readings: Readings, focus: Tensor) -> Plaything:
        return Plaything(focus, readings["ball"].sum(-2)[:, 2:4], bearing(readings["goals"][:, 0, :2] - focus))


class PitchView(View):
    """Soccer's own features. The focus is the ball, so in these axes it lies straight ahead."""

    def __init__(self, readings: Readings, turn: Axes, focus: Tensor, drive: Drive) -> None:
        to_ball = norm(focus)
        self._ball = torch.cat([to_ball, torch.zeros_like(to_ball)])
        goals, widths = columns(readings["goals"]).split([2, 1])
        self._goals, self._width = turn(goals) - self._ball, widths[:, :1]
        self._upfield = direction(self._goals[:, :1] - self._goals[:, 1:])
        self._to_pitch = Axes(self._upfield)
        _, velocity, self._seen = columns(readings["ball"]).sum(1, keepdim=True).split([2, 2, 1])
        # Squashed, because a ball that is picked up and put down seems to fly.
        self._velocity = 2 * torch.tanh(turn(velocity) / (2 * drive.max_speed))

    def of_focus(self, sets: Mapping[str, Tensor]) -> list[Tensor]:
        aims, across = direction(self._goals), torch.cat([-self._upfield[1:], self._upfield[:1]]) * (self._width / 2)
        # Both posts of the goal to attack, and how far short of its line and outside each post the ball is.
        posts = self._goals[:, :1] + torch.cat([across, -across], 1)
        place, to_posts = self._to_pitch(self._goals.mean(1, keepdim=True)), direction(posts)
        parts = [
            self._seen,
            4 * torch.exp(self._ball[:1] / (-REACH / 2)),
            self._velocity,
            Axes(aims[:, :1])(self._velocity),
            aims,
            torch.tanh(4 * aims[:, :1]),  # A dribble is kept or lost within a few degrees of dead behind the ball.
            2 * torch.exp(norm(self._goals) / -REACH),
            place * (2 / LENGTH),
            torch.tanh(self._to_pitch(posts) * (3 / REACH)),
            # Whether a push straight ahead, or the ball as it rolls, would pass inside each post.
            torch.tanh(4 * to_posts[1:]),
            torch.tanh(4 * Axes(self._velocity)(to_posts)[1:]),
        ]
        return [self._upfield, *map(one_row, parts)]

    def of_others(self, offset: Tensor) -> list[Tensor]:
        """Where they are from the ball."""
        from_ball = offset - self._ball
        side, nearness = direction(from_ball), 2 * torch.exp(norm(from_ball) / -REACH)
        return [side, nearness, self._to_pitch(side) * nearness, self._to_pitch(from_ball) * (2 / LENGTH)]
