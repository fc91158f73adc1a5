"""The interface of an adapter."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import torch
from torch import Tensor

from rondo_core.readings import Readings
from rondo_core.robot.spec import Robot
from rondo_policies.perception.motion import EgoMotion

Features = dict[str, Tensor]
"""What the networks see: `own` is `[robot, feature]`, and each set `[robot, row, feature]`."""


class Plaything(NamedTuple):
    """The object that a robot's feet may have to play. Each is `[robot, 2]`, in the robot's frame."""

    place: Tensor
    velocity: Tensor
    aim: Tensor
    """The direction in which it should go, or zeros."""


class Adapter(ABC):
    """All in a policy that is not learned. Tensors are `[robot, ...]`, and it is exported with the networks.

    It carries a state from step to step, which is zeros as an episode begins. Policies with equal adapters share
    their work.
    """

    reads_the_scan: ClassVar[bool] = False
    """If not, a lidar's scan is added to its features."""

    @property
    @abstractmethod
    def body(self) -> Robot:
        """The robot that it is for."""

    @property
    @abstractmethod
    def state_size(self) -> int: ...

    def observe(self, readings: Readings, state: Tensor) -> tuple[Features, Tensor]:
        """From a step's readings to features, and the state after them."""
        state = self.follow(state, readings)
        return self.features(readings, state), state

    def follow(self, state: Tensor, readings: Readings) -> Tensor:
        return state

    @abstractmethod
    def features(self, readings: Readings, state: Tensor) -> Features: ...

    @abstractmethod
    def privileged(self, truth: Readings, state: Tensor, features: Mapping[str, Tensor]) -> Tensor:
        """What the teacher and the critic see, `[robot, feature]`, from perfect senses."""

    @abstractmethod
    def command(self, action: Tensor, readings: Readings, state: Tensor) -> tuple[Tensor, Tensor]:
        """From an action, sampled or mean, to a command and the state after it."""

    @abstractmethod
    def action(self, twist: Tensor, readings: Readings, state: Tensor) -> Tensor:
        """The action that steers as this twist does, for copying a scripted teacher."""

    def advice(self, action: Tensor, features: Mapping[str, Tensor]) -> Tensor:
        """From a teaching policy's action to its own, or to the first columns of that."""
        return action

    def scope(self, teacher: str, features: Mapping[str, Tensor]) -> Tensor | float:
        """How far a teacher's advice holds for each part of the action. It is `scripted`, or named by its task."""
        return 1.0

    def handedness(self, readings: Readings, state: Tensor) -> Tensor:
        """`[robot, 2]`: (1, -1) where the axes of its features and actions are mirrored, else (1, 1)."""
        return torch.ones_like(state[:1, :2])

    def plaything(self, readings: Readings, state: Tensor) -> Plaything | None:
        return None

    @property
    def report_size(self) -> int:
        return 0

    def report(self, readings: Readings, state: Tensor) -> Tensor:
        """What it tells its teammates before any learned words, `[robot, report_size]`."""
        return state[:, :0]

    def motion(self, readings: Readings, state: Tensor) -> EgoMotion:
        """For a policy with a camera, from the robot's own senses and the state before `follow`."""
        raise TypeError(f"{type(self).__name__} serves no camera")


@dataclass(frozen=True)
class AdapterWrapper(Adapter):
    """It does what the adapter `inner` does, but for the methods that a subclass writes."""

    inner: Adapter

    @property
    def body(self) -> Robot:
        return self.inner.body

    @property
    def state_size(self) -> int:
        return self.inner.state_size

    def follow(self, state: Tensor, readings: Readings) -> Tensor:
        return self.inner.follow(state, readings)

    def features(self, readings: Readings, state: Tensor) -> Features:
        return self.inner.features(readings, state)

    def privileged(self, truth: Readings, state: Tensor, features: Mapping[str, Tensor]) -> Tensor:
        return self.inner.privileged(truth, state, features)

    def command(self, action: Tensor, readings: Readings, state: Tensor) -> tuple[Tensor, Tensor]:
        return self.inner.command(action, readings, state)

    def action(self, twist: Tensor, readings: Readings, state: Tensor) -> Tensor:
        return self.inner.action(twist, readings, state)

    def advice(self, action: Tensor, features: Mapping[str, Tensor]) -> Tensor:
        return self.inner.advice(action, features)

    def scope(self, teacher: str, features: Mapping[str, Tensor]) -> Tensor | float:
        return self.inner.scope(teacher, features)

    def motion(self, readings: Readings, state: Tensor) -> EgoMotion:
        return self.inner.motion(readings, state)

    def handedness(self, readings: Readings, state: Tensor) -> Tensor:
        return self.inner.handedness(readings, state)

    def plaything(self, readings: Readings, state: Tensor) -> Plaything | None:
        return self.inner.plaything(readings, state)

    @property
    def report_size(self) -> int:
        return self.inner.report_size

    def report(self, readings: Readings, state: Tensor) -> Tensor:
        return self.inner.report(readings, state)
