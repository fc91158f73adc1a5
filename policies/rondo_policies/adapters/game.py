"""The adapter in a lab's own game. Each robot applies the game to the scene that it senses, inside its policy."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import pad

from rondo_core.readings import GAME_MEMORY, LINEUP, OBJECTS, SHIRT, Readings
from rondo_core.robot.drive import length
from rondo_core.rules import FAR_AWAY, RED, GameRules
from rondo_policies.adapters.adapter import AdapterWrapper, Features, Plaything
from rondo_policies.adapters.features import LENGTH, OWN, REACH, SECTORS, flatten, member_features
from rondo_policies.adapters.focus import FOCUS_SIZE, follow
from rondo_policies.adapters.histogram import histogram
from rondo_policies.common.columns import Axes, columns, direction, rows
from rondo_policies.common.constants import constant
from rondo_policies.common.vectors import axes, bearing
from rondo_policies.config.priors import Priors
from rondo_policies.perception.landmarks import UNCERTAINTY, misjudged
from rondo_sim.tasks.custom.rules import CheckedGame
from rondo_sim.world.state import Scene

SHOWN_MEMORY = 256
"""The networks see a game's memory up to this size. A larger one reaches them through its targets alone."""
LISTED_TARGETS = 4
"""They see up to so many targets in the game's own order too, so that each can have a meaning of its own."""
CLOSE = 0.1
"""The scale of their finest features, in metres."""


class Targets(NamedTuple):
    """Each `[robot, target, ...]`."""

    offset: Tensor
    worth: Tensor
    details: Tensor
    """Any further columns that the game gives."""


@dataclass(frozen=True)
class TargetsAdapter(AdapterWrapper):
    """The networks see the game through its targets, and the focus is the nearest that is worth something.

    Its state is the focus, and then the game's memory unless the robot is told that.
    """

    rules: GameRules
    team: int
    nearest: int
    """How many targets the networks see."""
    objects: tuple[str, ...]
    priors: Priors
    game: CheckedGame = field(compare=False)
    steered: bool = False
    """Whether each target proposes a course, through a steering encoder. It is then for the networks to choose one."""

    @property
    def state_size(self) -> int:
        return FOCUS_SIZE + self.game.memory_size * self._remembers

    def follow(self, state: Tensor, readings: Readings) -> Tensor:
        frame, scene = self._scene(readings, state)
        scene = self.game.advance(scene) if self._remembers else scene
        offset, worth, _ = self._targets(frame, scene)
        wanted = torch.cat([offset, 0 * offset, (worth > 0).to(worth.dtype)], -1)
        claim, robot = self.priors.claim, self.body
        prospects = claim.weight * _lead(offset, readings["teammates"]).clamp(max=0) if claim else None
        focus = follow(state[:, :FOCUS_SIZE], wanted, readings, robot, prospects, self.priors.search)
        focus = self._or_else(focus, frame, worth)
        return torch.cat([focus, scene.memory], -1) if self._remembers else focus

    def features(self, readings: Readings, state: Tensor) -> Features:
        frame, scene = self._scene(readings, state)
        return self._features(readings, frame, scene, state[:, :FOCUS_SIZE], self._targets(frame, scene))

    def _features(self, readings: Readings, frame: "_Frame", scene: Scene, focus: Tensor, targets: Targets) -> Features:
        offset, worth, _ = targets
        order = torch.where(worth != 0, length(offset), FAR_AWAY).topk(self.nearest, 1, largest=False).indices
        near, value = offset.gather(1, order.expand(-1, -1, 2)), columns(worth.gather(1, order))
        details = [value, columns(torch.tanh(2 * _lead(near, readings["teammates"])))]
        if targets.details.shape[-1]:
            details.append(
                columns(_squashed(targets.details.gather(1, order.expand(-1, -1, targets.details.shape[-1]))))
            )
        members = member_features(Axes(direction(columns(focus)), None)(columns(near)), details, value.abs().sign())
        parts = self.inner.features(readings, focus)
        own = [parts[OWN], torch.log1p(worth.abs().sum(1)) / 2]
        own += [self._shirts(readings)] if self.game.by_shirt else []
        return parts | {OWN: torch.cat(own, -1), "targets": rows(members)}

    def privileged(self, truth: Readings, state: Tensor, features: Mapping[str, Tensor]) -> Tensor:
        if UNCERTAINTY not in features:
            return flatten(self.features(truth, state))
        real = self.follow(state, truth)  # What a camera makes it believe is no guide to the truth.
        error = misjudged(state[:, :FOCUS_SIZE], real[:, :FOCUS_SIZE], self.handedness(truth, real))
        return torch.cat([flatten(self.features(truth, real)), error, features[UNCERTAINTY]], -1)

    def command(self, action: Tensor, readings: Readings, state: Tensor) -> tuple[Tensor, Tensor]:
        return self.inner.command(action, readings, state[:, :FOCUS_SIZE])[0], state

    def action(self, twist: Tensor, readings: Readings, state: Tensor) -> Tensor:
        return self.inner.action(twist, readings, state[:, :FOCUS_SIZE])

    def plaything(self, readings: Readings, state: Tensor) -> Plaything | None:
        """The nearest object."""
        if not self.objects:
            return None
        things = torch.where(readings[OBJECTS][..., -1:] > 0, readings[OBJECTS], FAR_AWAY)
        nearest = length(things[..., :2]).argmin(1, keepdim=True).expand(-1, -1, 4)
        place, velocity = things.gather(1, nearest)[:, 0].split(2, -1)
        return Plaything(place, velocity, 0 * place)

    @property
    def _remembers(self) -> bool:
        return not (self.game.refereed or self.game.secret)

    def _shirts(self, readings: Readings) -> Tensor:
        """`[robot, shirt]`: 1 for its own."""
        shirt = readings[SHIRT.name]
        return (1 - (shirt - constant(range(self.game.teams[self.team]), shirt)).abs()).clamp(min=0)

    def _or_else(self, focus: Tensor, frame: "_Frame", worth: Tensor) -> Tensor:
        """The focus of a robot that may have no target."""
        return focus

    def _scene(self, readings: Readings, state: Tensor) -> tuple["_Frame", Scene]:
        if self.game.tells:
            memory = readings[GAME_MEMORY]
        else:
            memory = pad(state, (0, 0 if self._remembers else self.game.memory_size))[:, FOCUS_SIZE:]
        frame = _Frame(readings, self.team)
        return frame, frame.scene(memory, self.objects, self.game.teams if self.game.by_shirt else None)

    def _targets(self, frame: "_Frame", scene: Scene) -> Targets:
        """With enough of no worth that there are always `nearest`."""
        targets = self.game.targets(scene, self.team)
        if self.game.by_shirt and targets.shape[1] > 1:
            targets = targets * self._shirts(frame.readings)[..., None, None]
        places, worth, details = pad(targets.sum(1), (0, 0, 0, self.nearest)).tensor_split([2, 3], -1)
        offset = frame.to_robot(places)
        # An object that is not sensed stands far away, and so does a target that follows it.
        return Targets(
            offset, torch.where(length(offset) < FAR_AWAY / 4, worth, 0.0) if self.objects else worth, details
        )


class GameAdapter(TargetsAdapter):
    """The networks also see the robot's place, the objects and the game's memory, so a game needs no targets.

    Without a target, or if `steered`, they see and steer in the arena's axes, in which ways are plain differences.
    In a field of targets the nearest keeps changing, so there they use the robot's own axes, unless a prior needs it.
    """

    def _features(self, readings: Readings, frame: "_Frame", scene: Scene, focus: Tensor, targets: Targets) -> Features:
        offset, worth, _ = targets
        parts = super()._features(readings, frame, scene, focus, targets)
        turn, half, count = axes(bearing(focus)), scene.size[:, None] / 2, self.game.fixed_targets(self.team)
        own = [parts[OWN], frame.position / half, frame.position / LENGTH, frame.axes[:, :1] @ turn]
        if not self.game.secret and 0 < self.game.memory_size <= SHOWN_MEMORY:
            own.append(_squashed(scene.memory))
        if count > LISTED_TARGETS:
            unclaimed = worth * torch.sigmoid(_lead(offset, readings["teammates"]) / CLOSE)
            parts[SECTORS] = histogram(readings, turn, offset, [worth, unclaimed], self.body)
        if 0 < count <= LISTED_TARGETS:
            to_targets, worth = offset[:, :count], worth[:, :count]
            listed = torch.cat([*_ways(to_targets @ turn), *_ways((to_targets - focus[:, None]) @ turn)], -1)
            own += [worth, listed * worth.abs().sign(), 2 * torch.exp(length(focus) / -CLOSE)]
        if 0 < count <= LISTED_TARGETS and not self.steered:
            for name in ("teammates", "opponents"):
                parts[name] = torch.cat([_round_the_focus(readings[name], focus, turn), parts[name]], -1)
        if self.objects:
            own += self._objects(readings[OBJECTS], frame, turn)
        return parts | {OWN: torch.cat([each.flatten(1) for each in own], -1)}

    def privileged(self, truth: Readings, state: Tensor, features: Mapping[str, Tensor]) -> Tensor:
        privileged = super().privileged(truth, state, features)
        if not (self.game.secret and GAME_MEMORY in truth):
            return privileged
        return torch.cat([privileged, _squashed(truth[GAME_MEMORY][:, :SHOWN_MEMORY])], -1)

    def _or_else(self, focus: Tensor, frame: "_Frame", worth: Tensor) -> Tensor:
        if self.priors.search:
            return focus
        needs_one = self.priors.approach or self.priors.claim
        if self.game.fixed_targets(self.team) > LISTED_TARGETS and not needs_one:
            return 0 * focus + constant([1, 0], focus)
        if not self.game.has_targets or (self.steered and not needs_one):
            return frame.axes[:, 0]
        return torch.where(worth.amax(1) > 0, focus, frame.axes[:, 0])

    def _objects(self, objects: Tensor, frame: "_Frame", turn: Tensor) -> list[Tensor]:
        offset, velocity, heading, present = objects.split([2, 2, 2, 1], -1)
        motion = 2 * torch.tanh(velocity @ turn / (2 * self.body.drive.max_speed))
        facing = (heading @ turn) * constant(self.game.boxes, heading)[:, None]
        place = frame.in_arena(offset) / LENGTH
        return [present, torch.cat([*_ways(offset @ turn), motion, facing, place], -1) * present]


def _round_the_focus(robots: Tensor, focus: Tensor, turn: Tensor) -> Tensor:
    """Where other robots stand from the focus, and whether each is nearer to it than this one."""
    offset, _, present = robots.split([2, 2, 1], -1)
    from_focus = offset - focus[:, None]
    ahead = torch.tanh((length(focus)[:, None] - length(from_focus)) / CLOSE)
    around = [*_ways(from_focus @ turn), _closely(from_focus @ turn), _closely(offset @ turn), ahead]
    return torch.cat(around, -1) * present


def _ways(offset: Tensor) -> list[Tensor]:
    """Which way and how far some places are, on a coarse and on a fine scale."""
    return [bearing(offset), offset / LENGTH, 2 * torch.exp(length(offset) / -REACH)]


def _closely(offset: Tensor) -> Tensor:
    return 4 * bearing(offset) * torch.exp(length(offset) / (-2 * CLOSE))


def _squashed(values: Tensor) -> Tensor:
    """A game's memory, and its targets' details, are in any units."""
    return 3 * torch.tanh(values / 3)


def _lead(offset: Tensor, teammates: Tensor) -> Tensor:
    """How much nearer a robot is to each target than any teammate is, `[robot, target, 1]` in metres."""
    places, _, present = pad(teammates, (0, 0, 0, 1))[:, None].split([2, 2, 1], -1)
    return torch.where(present > 0, length(offset[:, :, None] - places), FAR_AWAY).amin(2) - length(offset)


class _Frame:
    """Between a robot's frame and the arena's, which the walls give. Red reads them turned half round."""

    def __init__(self, readings: Readings, team: int) -> None:
        self.readings, self._team, sign = readings, team, -1 if team == RED else 1
        ahead, behind = readings["walls"][:, None, :, 2].split(2, -1)
        self._size = (ahead + behind)[:, 0]
        self.position = sign * (behind - ahead) / 2
        """`[robot, 1, 2]`"""
        self.axes = sign * readings["walls"][:, :2, :2]
        """`[robot, 2, 2]`: the arena's x and y, in the robot's frame."""

    def scene(self, memory: Tensor, objects: tuple[str, ...], teams: tuple[int, int] | None) -> Scene:
        """With `teams` it has just so many rows, and its own team's are by shirt."""
        own, others = torch.cat([self.position, self._places("teammates")], 1), self._places("opponents")
        if teams:
            rivals = teams[1 - self._team]
            own, others = self._places(LINEUP), pad(others, (0, 0, 0, rivals), value=FAR_AWAY)[:, :rivals]
        blue, red = (others, own) if self._team == RED else (own, others)
        named = {name: self._places(OBJECTS)[:, index] for index, name in enumerate(objects)}
        return Scene(blue, red, self._places("obstacles"), self._size, memory, named)

    def to_robot(self, places: Tensor) -> Tensor:
        return (places - self.position) @ self.axes

    def in_arena(self, offsets: Tensor) -> Tensor:
        return self.position + offsets @ self.axes.mT

    def _places(self, name: str) -> Tensor:
        members = self.readings[name]
        return torch.where(members[..., -1:] > 0, self.in_arena(members[..., :2]), FAR_AWAY)
