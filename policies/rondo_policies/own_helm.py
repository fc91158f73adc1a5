"""The helm in a lab's own game. Each robot applies the game to the scene that it senses, inside its policy."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import torch
from torch import Tensor
from torch.nn.functional import pad

from rondo_core.readings import Readings
from rondo_core.rules import FAR_AWAY, RED, OwnRules
from rondo_policies.columns import Axes, columns, direction, rows
from rondo_policies.features import OWN, flatten, member_features
from rondo_policies.focus import FOCUS_SIZE, follow, length
from rondo_policies.helm import Helm
from rondo_policies.sight.motion import Motion
from rondo_sim.games.own.game import Scene
from rondo_sim.games.own.umpire import Umpire
from rondo_sim.robot import Robot


@dataclass(frozen=True)
class OwnHelm:
    """Its state is the focus and the game's memory.

    The focus is the nearest target of some worth, counting those as further that a teammate is nearer to. With no such
    target it roams.
    """

    helm: Helm
    rules: OwnRules
    team: int
    nearest: int
    """How many targets the networks see."""
    umpire: Umpire = field(compare=False)

    @property
    def robot(self) -> Robot:
        return self.helm.robot

    @property
    def state_size(self) -> int:
        return FOCUS_SIZE + self.umpire.memory_size

    def follow(self, state: Tensor, readings: Readings) -> Tensor:
        frame = _Frame(readings, self.team)
        scene = self.umpire.advance(frame.scene(state[:, FOCUS_SIZE:]))
        offset, worth = self._targets(frame, scene)
        wanted = torch.cat([offset, 0 * offset, (worth > 0).to(worth.dtype)], -1)
        robot, seen = self.robot, readings | {"opponents": wanted}
        prospects = _lead(offset, readings["teammates"]).clamp(max=0)
        focus = follow(state[:, :FOCUS_SIZE], seen, 1 / robot.control_rate, robot.holonomic, prospects)
        return torch.cat([focus, scene.memory], -1)

    def motion(self, readings: Readings, state: Tensor) -> Motion:
        return self.helm.motion(readings, state[:, :FOCUS_SIZE])

    def features(self, readings: Readings, state: Tensor) -> dict[str, Tensor]:
        frame, focus = _Frame(readings, self.team), state[:, :FOCUS_SIZE]
        offset, worth = self._targets(frame, frame.scene(state[:, FOCUS_SIZE:]))
        order = torch.where(worth != 0, length(offset), FAR_AWAY).topk(self.nearest, 1, largest=False).indices
        near, value = offset.gather(1, order.expand(-1, -1, 2)), columns(worth.gather(1, order))
        details = [value, columns(torch.tanh(2 * _lead(near, readings["teammates"])))]
        members = member_features(Axes(direction(columns(focus)), None)(columns(near)), details, value.abs().sign())
        parts, left = self.helm.features(readings, focus), torch.log1p(worth.abs().sum(1)) / 2
        return parts | {OWN: torch.cat([parts[OWN], left], -1), "targets": rows(members)}

    def privileged(self, truth: Readings, state: Tensor, features: Mapping[str, Tensor]) -> Tensor:
        return flatten(self.features(truth, state))

    def command(self, action: Tensor, readings: Readings, state: Tensor) -> tuple[Tensor, Tensor]:
        return self.helm.command(action, readings, state[:, :FOCUS_SIZE])[0], state

    def action(self, twist: Tensor, readings: Readings, state: Tensor) -> Tensor:
        return self.helm.action(twist, readings, state[:, :FOCUS_SIZE])

    def scope(self, teacher: str, features: Mapping[str, Tensor]) -> float:
        return 1.0

    def _targets(self, frame: "_Frame", scene: Scene) -> tuple[Tensor, Tensor]:
        """Offsets and worths, `[robot, target, ...]`, with enough of no worth that there are always `nearest`."""
        places, worth = pad(self.umpire.targets(scene, self.team), (0, 0, 0, self.nearest)).split([2, 1], -1)
        return frame.to_robot(places), worth


def _lead(offset: Tensor, teammates: Tensor) -> Tensor:
    """How much nearer a robot is to each target than any teammate is, `[robot, target, 1]` in metres."""
    places, _, present = pad(teammates, (0, 0, 0, 1))[:, None].split([2, 2, 1], -1)
    return torch.where(present > 0, length(offset[:, :, None] - places), FAR_AWAY).amin(2) - length(offset)


class _Frame:
    """Between a robot's frame and the arena's, which the walls give. Red reads them turned half round."""

    def __init__(self, readings: Readings, team: int) -> None:
        self._readings, self._team, sign = readings, team, -1 if team == RED else 1
        ahead, behind = readings["walls"][:, None, :, 2].split(2, -1)
        self._position, self._size = sign * (behind - ahead) / 2, (ahead + behind)[:, 0]
        self._axes = sign * readings["walls"][:, :2, :2]

    def scene(self, memory: Tensor) -> Scene:
        own, others = torch.cat([self._position, self._in_arena("teammates")], 1), self._in_arena("opponents")
        blue, red = (others, own) if self._team == RED else (own, others)
        return Scene(blue, red, self._in_arena("obstacles"), self._size, memory)

    def to_robot(self, places: Tensor) -> Tensor:
        return (places - self._position) @ self._axes

    def _in_arena(self, name: str) -> Tensor:
        members = self._readings[name]
        return torch.where(members[..., -1:] > 0, self._position + members[..., :2] @ self._axes.mT, FAR_AWAY)
