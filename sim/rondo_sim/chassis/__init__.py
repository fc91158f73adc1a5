"""A chassis is how a kind of body lies in MuJoCo's arrays, and how commands reach its actuators."""

from typing import NamedTuple, Protocol

from torch import Tensor

LIFT = 5.0
"""A robot that is out of the game waits this high above it, in metres."""


class Motion(NamedTuple):
    """Each is `[world, body, ...]`, as in a `State`."""

    position: Tensor
    heading: Tensor
    velocity: Tensor
    wheel_speeds: Tensor
    height: Tensor | None = None


class Chassis(Protocol):
    """One serves all the robots of a simulation. Masks are `[world, robot]`, and planar vectors x + iy."""

    velocities: Tensor
    """`[body, 2]`: where x and y are in qvel."""

    def drive(self, commands: Tensor, working: Tensor | None, substeps: int) -> None:
        """Step the physics under the commands `[world, robot, ...]`. A drone that is not `working` lands."""

    def place(self, qpos: Tensor, qvel: Tensor, position: Tensor, heading: Tensor, velocity: Tensor) -> None:
        """Write every robot, upright, into these arrays of the model's defaults."""

    def settle(self, robots: Tensor) -> None:
        """The masked robots have just been put in place."""

    def lift(self, robots: Tensor) -> None:
        """Hold the masked robots above everything, for one step."""

    def poses(self) -> Tensor:
        """`[world, body, 7]`, as MuJoCo writes a pose."""

    def read(self) -> Motion: ...
