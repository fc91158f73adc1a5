"""From raw readings to what the networks see. Nothing here is learned, so a rollout computes it once."""

from collections.abc import Mapping

import torch
from torch import Tensor
from torch.nn.functional import pad

from rondo_core.readings import Readings
from rondo_policies.constants import constant
from rondo_policies.focus import axes, bearing, handedness, length
from rondo_policies.sight.landmarks import DOUBT
from rondo_sim.holonomic import Holonomic
from rondo_sim.robot import Drive

SPEAKERS = "speakers"
BODIES = ("teammates", "opponents", "obstacles")
SETS = (*BODIES, "targets", SPEAKERS)
OWN = "own"
LENGTH = 2.0
"""The unit of distance, in metres. Speeds are in units of the robot's limits."""
REACH = 0.5
"""Nearness is exp(-distance / REACH)."""


def features(readings: Readings, focus: Tensor, drive: Drive, horizon: float | None = None) -> dict[str, Tensor]:
    """In axes that point at `focus`: `own` is `[robot, feature]`, and each set `[robot, row, feature]`.

    A row's last feature is its weight in a mean. Bearings are unit vectors, never angles: ONNX Runtime and torch
    disagree on atan2 at ±π. With a `horizon`, in metres, nothing tells how large the arena is beyond it.
    """
    direction, to_focus = bearing(focus), length(focus)
    hand, sets = handedness(focus, readings), {}
    turn, direction = axes(direction) * hand[:, None], direction * hand
    pitch = _PitchView(readings, turn, to_focus, drive) if "goals" in readings else None
    view = pitch or (_QuarryView(readings, turn, focus, drive) if horizon else None)
    for name in (name for name in BODIES if name in readings):
        offset, detail, present = readings[name].split([2, readings[name].shape[-1] - 3, 1], -1)
        offset, detail = offset @ turn, detail if name == "obstacles" else detail @ turn / drive.max_speed
        sets[name] = member_features(offset, [detail, *view.of_others(offset)] if view else [detail], present)

    towards, to_wall = readings["walls"].split([2, 1], -1)
    towards = towards @ turn
    room = torch.cat([to_wall, to_wall - towards[..., :1] * to_focus[:, None]], -1)  # The robot's, and the focus's.
    near, beyond = torch.exp(room.clamp(min=0) / -REACH).split(1, -1)
    to_wall = to_wall.clamp(max=horizon) if horizon else to_wall
    walls = torch.cat([towards * to_wall / (2 * LENGTH), towards * near, near, towards * beyond], -1).sum(-2)
    motion = torch.stack([readings["odometry"], readings["last_command"]], 1)
    if isinstance(drive, Holonomic):  # Which way it faces makes no difference to it.
        motion, facing = motion @ turn / drive.max_speed, []
    else:
        speed, turn_rate = motion.mul(hand[:, None]).split(1, -1)
        motion = torch.cat([speed * direction[:, None] / drive.max_speed, turn_rate / drive.max_turn_rate], -1)
        facing = [direction, direction.prod(-1, keepdim=True)]
    about = view.of_focus() if view else [sets["opponents"][..., -1:].sum(-2)]
    own = [*facing, to_focus / LENGTH, *about, motion.flatten(1), walls]
    return {OWN: torch.cat(own, -1), **sets} | ({DOUBT: readings[DOUBT]} if DOUBT in readings else {})


class _QuarryView:
    """In a crowd, what matters of the others is how they stand round the one opponent that is the focus."""

    def __init__(self, readings: Readings, turn: Tensor, focus: Tensor, drive: Drive) -> None:
        offset, velocity, present = readings["opponents"].split([2, 2, 1], -1)
        it = present * (length(offset - focus[:, None]) < 1e-3)
        self._seen, self._velocity = it.sum(-2), (it * velocity @ turn).sum(-2) / drive.max_speed
        self._quarry = focus[:, None] @ turn

    def of_focus(self) -> list[Tensor]:
        return [self._seen, self._velocity, 2 * torch.exp(length(self._quarry[:, 0]) / -REACH)]

    def of_others(self, offset: Tensor) -> list[Tensor]:
        away = offset - self._quarry
        nearness = 2 * torch.exp(length(away) / (-2 * REACH))
        return [bearing(away) * nearness, nearness]


class _PitchView:
    """Soccer's own features. The focus is the ball, so in these axes it lies straight ahead."""

    def __init__(self, readings: Readings, turn: Tensor, to_ball: Tensor, drive: Drive) -> None:
        self._ball = pad(to_ball, (0, 1))[:, None]
        goals, widths = readings["goals"].split([2, 1], -1)
        self._goals, self._width = goals @ turn - self._ball, widths[:, :1]
        self._upfield = bearing(self._goals[:, 0] - self._goals[:, 1])
        self._to_pitch = axes(self._upfield)
        _, velocity, self._seen = readings["ball"].sum(-2, keepdim=True).split([2, 2, 1], -1)
        # Squashed, because a ball that is picked up and put down seems to fly.
        self._velocity = 2 * torch.tanh(velocity @ turn / (2 * drive.max_speed))

    def of_focus(self) -> list[Tensor]:
        aims, distances = bearing(self._goals), length(self._goals)
        # Both posts of the goal to attack, and how far short of its line and outside each post the ball is.
        posts = self._goals[:, :1] + self._width * (constant([[0, 0.5], [0, -0.5]], aims) @ self._to_pitch.mT)
        place, to_posts = self._goals.mean(-2, keepdim=True) @ self._to_pitch, bearing(posts)
        rows = [
            self._seen,
            4 * torch.exp(self._ball[..., :1] / (-REACH / 2)),
            self._velocity,
            self._velocity @ axes(aims[:, 0]),
            aims,
            torch.tanh(4 * aims[:, :1]),  # A dribble is kept or lost within a few degrees of dead behind the ball.
            2 * torch.exp(distances / -REACH),
            place * (2 / LENGTH),
            torch.tanh(posts @ self._to_pitch * (3 / REACH)),
            # Whether a push straight ahead, or the ball as it rolls, would pass inside each post.
            torch.tanh(4 * to_posts[..., 1]),
            torch.tanh(4 * (to_posts @ axes(self._velocity[:, 0]))[..., 1]),
        ]
        return [self._upfield, *(row.flatten(1) for row in rows)]

    def of_others(self, offset: Tensor) -> list[Tensor]:
        """Where they are from the ball."""
        from_ball = offset - self._ball
        side, nearness = bearing(from_ball), 2 * torch.exp(length(from_ball) / -REACH)
        return [side, nearness, side @ self._to_pitch * nearness, from_ball @ self._to_pitch * (2 / LENGTH)]


def member_features(offset: Tensor, details: list[Tensor], present: Tensor) -> Tensor:
    distance = length(offset).clamp(min=1e-4)
    nearness, weight = 2 * torch.exp(distance / -REACH), present / (distance + REACH)
    columns = [offset / distance, offset / LENGTH, distance / LENGTH, nearness, *details]
    return torch.cat([*columns, weight / (weight.sum(-2, keepdim=True) + 1e-6)], -1) * present


def focus_is_nearest(parts: Mapping[str, Tensor]) -> Tensor:
    """In a crowd, `[..., robot, 1]`: 1 if the first opponent stands at the focus, or there is none, and else 0."""
    nearness, weight = parts["opponents"][..., 0, -2:].split(1, -1)
    return ((nearness > 1.99) | (weight == 0)).float()


def flatten(parts: dict[str, Tensor]) -> Tensor:
    """One vector, for networks that only ever see one team size. Rows come nearest first."""
    return torch.cat([parts[OWN], *(parts[name].flatten(-2) for name in SETS if name in parts)], -1)
