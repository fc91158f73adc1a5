"""Where things are, and how they move. Planar vectors are complex numbers x + iy, in the arena's frame."""

from dataclasses import dataclass, field, fields

import numpy as np
import torch
from torch import Tensor

from rondo_sim.common import quaternions


@dataclass(frozen=True)
class Layout:
    """Where things stand. The bodies are blue's robots, then red's, then the objects, as in `SceneModel.bodies`."""

    position: Tensor
    """`[world, body]`"""
    heading: Tensor
    """`[world, body]`, of unit length. A ball's means nothing."""
    obstacles: Tensor
    """`[world, obstacle]`"""
    velocity: Tensor
    """`[world, body]`"""

    def __getitem__(self, worlds: Tensor) -> "Layout":
        return Layout(*(getattr(self, each.name)[worlds] for each in fields(Layout)))

    def where(self, worlds: Tensor, other: "Layout") -> "Layout":
        """This in the worlds of a mask, and `other` in the rest."""
        pairs = ((getattr(self, each.name), getattr(other, each.name)) for each in fields(Layout))
        return Layout(*(torch.where(worlds[:, None], *pair) for pair in pairs))


@dataclass(frozen=True)
class LeggedState:
    """The joints and the trunk of robots on legs. Each is `[world, robot, ...]`."""

    angles: Tensor
    speeds: Tensor
    """Of the joints."""
    feet: Tensor
    """`[..., foot, 4]`: ahead of the trunk, to its left, over the ground, and the cosine of its tilt."""
    height: Tensor
    """Over the ground."""
    orientation: Tensor
    """The trunk's, as a quaternion w, x, y, z."""
    velocity: Tensor
    """In the arena's frame."""
    spin: Tensor
    """In the trunk's frame, like `up`."""
    up: Tensor
    stature: Tensor
    """The height of the shoulders over that in the stance, at most 1."""
    standing: Tensor
    fallen: Tensor

    def truth(self) -> dict[str, Tensor]:
        """What a teacher may know of it, in the trunk's frame."""
        velocity = quaternions.unrotate(self.orientation, self.velocity)
        trunk = {"up": self.up, "spin": self.spin, "velocity": velocity, "height": self.height[..., None]}
        return trunk | {"foot_heights": self.feet[..., 2]}


@dataclass(frozen=True)
class State(Layout):
    wheel_speeds: Tensor
    """`[world, body, 2]`: left and right, in rad/s. They are 0 for whatever has no wheels."""
    posture: LeggedState | None = None
    """Of robots on legs."""
    height: Tensor | None = None
    """Of drones, `[world, body]`."""
    sensors: dict[str, Tensor] = field(default_factory=dict)
    """Those of MuJoCo that the task has built, such as of contacts and actuator forces: `[world, value]` by name."""


@dataclass(frozen=True)
class Scene:
    """Many worlds at one control step. Places are x and y in metres, from the arena's centre.

    The simulator and the referee give the true scene. A policy gives the one that its robot senses: the robot itself
    comes first in its team, the others nearest first, and any number of rows may stand far outside the arena.
    """

    blue: Tensor
    """`[world, robot, 2]`"""
    red: Tensor
    obstacles: Tensor
    """`[world, obstacle, 2]`: their centres."""
    size: Tensor
    """`[world, 2]`: the arena's length and width."""
    memory: Tensor
    """`[world, memory_size]`: zeros as an episode begins, and then what `Game.remember` last returned."""
    objects: dict[str, Tensor] = field(default_factory=dict)
    """The centre of each of `arena.objects`, `[world, 2]`, by its name."""


@dataclass(frozen=True, kw_only=True)
class TrueScene(Scene):
    """A scene with what only the simulator knows, for rewards and sensors. Robots are blue's and then red's."""

    position: Tensor
    """`[world, robot, 2]`, as are the next two."""
    heading: Tensor
    """A unit vector."""
    velocity: Tensor
    object_velocities: dict[str, Tensor]


@dataclass(frozen=True)
class Moment:
    """How the bodies of one world are, beyond a `Layout`. What a log does not tell is NaN."""

    attitude: np.ndarray
    """`[body, 5]`: the height, and the quaternion w, x, y, z."""
    climb: np.ndarray
    """`[body]`, in m/s."""
    spin: np.ndarray
    """`[body, 3]`, in the body's own frame."""
    angles: np.ndarray
    joint_speeds: np.ndarray
    """These two are `[robot, joint]`, for the joints of its drive's `stance`."""
    commands: np.ndarray
    """`[robot, column]`: the last that each was sent."""
