"""The interface of a drive."""

from abc import abstractmethod
from typing import ClassVar

from array_api_compat import array_namespace
from pydantic import PositiveFloat

from rondo_core.policy_file import Limits
from rondo_core.readings import Signal, own_motion
from rondo_core.settings import Settings
from rondo_core.tracking import Array


class BaseDrive(Settings):
    """What a kind of robot takes as a command, what it senses of itself, and how it follows a course."""

    max_speed: PositiveFloat
    """In m/s. It also scales a policy's inputs and actions."""

    takes_twists: ClassVar[bool] = True
    """Whether its command is a twist. If not, only a policy can make it follow one."""

    @property
    def names(self) -> tuple[str, ...]:
        """Of the joints that it drives."""
        return ()

    @property
    def stance(self) -> dict[str, float]:
        """The joints whose angles are commanded and logged, each with its angle at rest."""
        return {}

    @property
    @abstractmethod
    def command(self) -> Signal: ...

    @property
    def rest(self) -> tuple[float, ...]:
        """The command with which it stands still."""
        return tuple(self.stance.get(column, 0.0) for column in self.command.columns)

    @property
    def own_signals(self) -> tuple[Signal, ...]:
        """What it senses of itself. The last is the command that was sent."""
        return own_motion(self.command)

    @property
    @abstractmethod
    def top_twist(self) -> tuple[float, ...]: ...

    @property
    @abstractmethod
    def limits(self) -> Limits: ...

    @abstractmethod
    def feasible(self, twist: Array) -> Array:
        """A twist, slowed along the same arc until the robot can follow it."""

    @abstractmethod
    def steer(self, velocity: Array) -> Array:
        """The twist that follows a velocity `[..., 2]` in the robot's frame."""

    def controls(self, command: Array) -> Array:
        """What a command asks of its actuators."""
        return command


def length(vectors: Array) -> Array:
    """`[..., 1]`"""
    return array_namespace(vectors).linalg.vector_norm(vectors, axis=-1, keepdims=True)


def joined(*columns: Array) -> Array:
    return array_namespace(*columns).concat(columns, axis=-1)
