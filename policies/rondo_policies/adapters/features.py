"""From raw readings to what the networks see. Nothing here is learned, so a rollout computes it once."""

from collections.abc import Mapping

import torch
from torch import Tensor

from rondo_core.readings import Readings
from rondo_core.robot.spec import Drive
from rondo_policies.common.columns import Axes, columns, direction, norm, one_row, rows
from rondo_policies.perception.landmarks import UNCERTAINTY

SPEAKERS = "speakers"
BODIES = ("teammates", "opponents", "obstacles")
SETS = (*BODIES, "targets", SPEAKERS)
OWN = "own"
BODY = "body"
"""On legs, the features of its own body."""
SECTORS = "sectors"
"""Those of a polar histogram, `[robot, sector, feature]`."""
TARGET_RINGS = 6
"""A sector's first features, which tell of the targets."""
LENGTH = 2.0
"""The unit of distance, in metres. Speeds are in units of the robot's limits."""
REACH = 0.5
"""Nearness is exp(-distance / REACH)."""


class View:
    """What a game adds to the features of the focus, and of each neighbour. All are `columns`."""

    def __init__(self, readings: Readings, turn: Axes, focus: Tensor, drive: Drive) -> None:
        pass

    def of_focus(self, sets: Mapping[str, Tensor]) -> list[Tensor]:
        """Whether any opponent is sensed."""
        return [sets["opponents"][-1:].sum(1, keepdim=True)]

    def of_others(self, offset: Tensor) -> list[Tensor]:
        return []

    def members(self, name: str, offset: Tensor, detail: Tensor, present: Tensor) -> Tensor:
        """The features of the set of that `name`. They begin with each member's bearing, and end with its weight."""
        return member_features(offset, [detail, *self.of_others(offset)], present)


def features(
    readings: Readings, focus: Tensor, drive: Drive, kind: type[View], hand: Tensor | None, horizon: float | None
) -> dict[str, Tensor]:
    """In axes that point at `focus`: `own` is `[robot, feature]`, and each set `[robot, row, feature]`.

    A row's last feature is its weight in a mean. Bearings are unit vectors, never angles: ONNX Runtime and torch
    disagree on atan2 at ±π. With a `horizon`, in metres, nothing tells how large the arena is beyond it.
    `hand` is the axes' `handedness`, if they are ever mirrored.
    """
    hand = hand if hand is None else columns(hand)
    focus = columns(focus)
    ahead, to_focus, sets = direction(focus), norm(focus), {}
    turn, ahead = Axes(ahead, hand), ahead if hand is None else ahead * hand
    view = kind(readings, turn, focus, drive)
    for name in (name for name in BODIES if name in readings):
        offset, detail, present = columns(readings[name]).split([2, readings[name].shape[-1] - 3, 1])
        offset, detail = turn(offset), detail if name == "obstacles" else turn(detail) / drive.max_speed
        sets[name] = view.members(name, offset, detail, present)

    towards, to_wall = columns(readings["walls"]).split([2, 1])
    towards = turn(towards)
    room = torch.cat([to_wall, to_wall - towards[:1] * to_focus])  # The robot's, and the focus's.
    near, beyond = torch.exp(room.clamp(min=0) / -REACH).split(1)
    to_wall = to_wall.clamp(max=horizon) if horizon else to_wall
    walls = torch.cat([towards * (to_wall / (2 * LENGTH)), towards * near, near, towards * beyond]).sum(1, keepdim=True)
    motion = torch.cat([columns(readings["odometry"]), columns(readings["last_command"])], 1)
    if drive.holonomic:  # Which way it faces makes no difference to it.
        motion, facing = turn(motion) / drive.max_speed, []
    else:
        speed, turn_rate = (motion if hand is None else motion * hand).split(1)
        motion = torch.cat([speed * ahead / drive.max_speed, turn_rate / drive.max_turn_rate])
        facing = [ahead, ahead[:1] * ahead[1:]]
    own = torch.cat([*facing, to_focus / LENGTH, *view.of_focus(sets), one_row(motion), walls])
    parts = {OWN: rows(own)[:, 0]} | {name: rows(members) for name, members in sets.items()}
    return parts | ({UNCERTAINTY: readings[UNCERTAINTY]} if UNCERTAINTY in readings else {})


class QuarryView(View):
    """In a crowd, what matters of the others is how they stand round the one opponent that is the focus."""

    def __init__(self, readings: Readings, turn: Axes, focus: Tensor, drive: Drive) -> None:
        offset, velocity, present = columns(readings["opponents"]).split([2, 2, 1])
        it = present * (norm(offset - focus) < 1e-3)
        self._seen, self._velocity = it.sum(1, keepdim=True), turn((it * velocity).sum(1, keepdim=True))
        self._quarry, self._speed = turn(focus), drive.max_speed

    def of_focus(self, sets: Mapping[str, Tensor]) -> list[Tensor]:
        return [self._seen, self._velocity / self._speed, 2 * torch.exp(norm(self._quarry) / -REACH)]

    def of_others(self, offset: Tensor) -> list[Tensor]:
        away = offset - self._quarry
        nearness = 2 * torch.exp(norm(away) / (-2 * REACH))
        return [direction(away) * nearness, nearness]


def member_features(offset: Tensor, details: list[Tensor], present: Tensor) -> Tensor:
    """All are `columns`."""
    distance = norm(offset).clamp(min=1e-4)
    nearness, weight = 2 * torch.exp(distance / -REACH), present / (distance + REACH)
    own = [offset / distance, offset / LENGTH, distance / LENGTH, nearness, *details]
    return torch.cat([*own, weight / (weight.sum(1, keepdim=True) + 1e-6)]) * present


def focus_is_nearest(parts: Mapping[str, Tensor]) -> Tensor:
    """In a crowd, `[..., robot, 1]`: 1 if the first opponent stands at the focus, or there is none, and else 0."""
    nearness, weight = parts["opponents"][..., 0, -2:].split(1, -1)
    return ((nearness > 1.99) | (weight == 0)).float()


def flatten(parts: dict[str, Tensor]) -> Tensor:
    """`[robot, feature]`, for networks that only ever see one team size. Rows come nearest first."""
    sets = (parts[name].permute(1, 2, 0).flatten(0, 1) for name in SETS if name in parts)
    rings = [parts[SECTORS][..., :TARGET_RINGS].flatten(1).T] if SECTORS in parts else []
    return torch.cat([parts[OWN].T, *sets, *rings]).T
