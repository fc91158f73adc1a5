"""The interface of a drive."""

from abc import abstractmethod
from typing import ClassVar

from array_api_compat import array_namespace
from pydantic import Field, PositiveFloat

from rondo_core.policy_file import Limits
from rondo_core.readings import Signal, own_motion
from rondo_core.settings import Settings
from rondo_core.tracking import Array

NOTIONAL_SPEED = 10.0
"""Of a notional wheel at the robot's top speed or turn rate, in rad/s. It scales the noise of odometry."""
BRISK = 0.8
"""The share of its limits at which a robot is tried."""


class HeldJoint(Settings):
    """One that is fixed, at an angle in radians or a travel in metres."""

    name: str
    angle: float = 0.0


class BaseDrive(Settings):
    """What a kind of robot takes as a command, what it senses of itself, and how it follows a course."""

    max_speed: PositiveFloat
    """In m/s. It also scales a policy's inputs and actions."""
    held: tuple[HeldJoint, ...] = Field((), max_length=500)

    holonomic: ClassVar[bool] = False
    """Whether it moves any way without turning."""
    locomotion: ClassVar[str] = ""
    """If its command is no twist, the adapter through which a policy follows one."""
    mixes: ClassVar[bool] = False
    """Whether it can be simulated beside robots of other models."""

    @property
    @abstractmethod
    def embodiment(self) -> str:
        """The name of its kind in the simulator."""

    @property
    def can_be_planar(self) -> bool:
        """Whether a planar body can stand in for it."""
        return self.takes_twists

    @property
    def takes_twists(self) -> bool:
        return not self.locomotion

    @property
    def names(self) -> tuple[str, ...]:
        """Of the joints that it drives."""
        return ()

    @property
    def stance(self) -> dict[str, float]:
        """The joints whose angles are commanded and logged, each with its angle at rest."""
        return {}

    @property
    def stance_height(self) -> float:
        """If it stands and can fall, the height of its trunk's origin in the stance, in metres."""
        return 0.0

    @property
    def gait_period(self) -> float:
        """If it walks, the seconds that a pair of steps takes at a middling speed."""
        return 0.0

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

    @abstractmethod
    def head_for(self, angle: Array) -> tuple[Array, Array]:
        """For a scripted player, from bearings `[..., 1]` to the angles to turn through and the twists that do so."""

    @property
    @abstractmethod
    def manoeuvres(self) -> list[tuple[float, ...]]:
        """Two commands with which to try it."""


class TwistDrive(BaseDrive):
    """Its command is a twist of two columns. If it has no wheels to count, each column has a notional one."""

    @property
    def height(self) -> float:
        """Of the point from which a camera's position is given."""
        return 0.0

    @property
    def limits(self) -> Limits:
        return Limits(low=tuple(-top for top in self.top_twist), high=self.top_twist)

    @property
    def manoeuvres(self) -> list[tuple[float, ...]]:
        first, second = (BRISK * top for top in self.top_twist)
        return [(first, 0.0), (0.0, second)]

    @abstractmethod
    def course(self, twist: Array) -> Array:
        """The velocity that `steer` would turn into this twist, or very nearly."""

    @abstractmethod
    def motion(self, twist: Array) -> Array:
        """What it makes of a twist: the speeds forwards and sideways, and the turn rate, `[..., 3]`."""

    def controls(self, twist: Array) -> Array:
        """The speeds of its wheels, `[..., 2]` in rad/s."""
        return joined(*(twist[..., at, None] * (NOTIONAL_SPEED / top) for at, top in enumerate(self.top_twist)))

    def twist(self, controls: Array) -> Array:
        """Odometry: the way back from `controls`."""
        return joined(*(controls[..., at, None] * (top / NOTIONAL_SPEED) for at, top in enumerate(self.top_twist)))


def length(vectors: Array) -> Array:
    """`[..., 1]`"""
    return array_namespace(vectors).linalg.vector_norm(vectors, axis=-1, keepdims=True)


def joined(*columns: Array) -> Array:
    return array_namespace(*columns).concat(columns, axis=-1)
