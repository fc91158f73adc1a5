"""The humanoids of a simulation in three dimensions: how they begin an episode, and how they hold themselves."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import torch
from array_api_compat import array_namespace
from torch import Tensor

from rondo_core.standing import fallen, standing
from rondo_sim import quaternions
from rondo_sim.arrays import native, overwrite, tensor
from rondo_sim.backends import Backend
from rondo_sim.legs.falls import KINDS, falls
from rondo_sim.legs.spec import Legs
from rondo_sim.scene import Scene, alone


@dataclass(frozen=True)
class Posture:
    """Each is `[world, robot, ...]`."""

    angles: Tensor
    height: Tensor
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
        return {"up": self.up, "spin": self.spin, "velocity": velocity, "height": self.height[..., None]}


@dataclass(frozen=True)
class Holding:
    targets: Tensor
    """`[world, actuator, sample]`: what fills the servos' delay lines."""
    began: Tensor
    """As `Skeleton.began`."""


class Skeleton:
    def __init__(self, scene: Scene, legs: Legs, backend: Backend, generator: torch.Generator) -> None:
        self._scene, self._legs, self._generator = scene, legs, generator
        model, robots = scene.model, len(scene.names)
        self._columns = model.nq - 7 * scene.balls
        self._qpos = backend.qpos[:, : self._columns].unflatten(1, (robots, -1))
        self._qvel = backend.qvel[:, : model.nv - 6 * scene.balls].unflatten(1, (robots, -1))
        self._angles = torch.tensor(scene.joint_dofs[0], device=generator.device) + 1
        self._stance = self._qpos.new_tensor([legs.height + 0.002, 1, 0, 0, 0, *legs.pose("stance")])
        # MuJoCo keeps each delayed control as two counters, the samples' times, and then their values.
        samples = int(model.actuator_history[0, 0])
        lines = backend.history[:, : model.nu * (2 + 2 * samples)].unflatten(1, (model.nu, -1))
        self._delayed = lines[..., -samples:]
        self._actuators = torch.tensor(scene.joint_actuators, device=generator.device)
        self.fallen_share = 0.0
        """Of robots, that begin an episode on the floor."""
        self.began = torch.full(self._qpos.shape[:2], -1, device=generator.device)
        """`[world, robot]`: an index of `KINDS`, or -1 for on its feet."""

    def pose(self, qpos: Tensor) -> Holding:
        """Draw a pose for every robot, which stands upright in `qpos`, and write it there."""
        pose, began = self._stance.expand(*self.began.shape, -1), torch.full_like(self.began, -1)
        if self.fallen_share:
            lying, which = torch.rand((2, *began.shape), generator=self._generator, device=self._generator.device)
            lying, which = lying < self.fallen_share, (which * len(self._falls)).long().clamp(max=len(self._falls) - 1)
            pose = torch.where(lying[..., None], self._falls[which], pose)
            began = torch.where(lying, which * len(KINDS) // len(self._falls), began)
        height, tilt, angles = pose.tensor_split([1, 5], -1)
        qpos = qpos[:, : self._columns].view_as(self._qpos)
        qpos[..., 2:7] = torch.cat([height, quaternions.product(qpos[..., 3:7], tilt)], -1)
        qpos[..., self._angles] = angles
        targets = angles.new_zeros(self._delayed.shape[:2])
        targets[:, self._actuators] = angles
        return Holding(targets[..., None].expand_as(self._delayed), began)

    def hold(self, worlds: Tensor, holding: Holding) -> None:
        """The masked worlds' robots have just been put in those poses, and their servos are to keep them."""
        overwrite(self._delayed, worlds, holding.targets)
        self.began = torch.where(worlds[:, None], holding.began, self.began)

    def angles(self) -> Tensor:
        return self._qpos[..., self._angles].float()

    def read(self) -> Posture:
        legs, qpos, qvel = (
            self._legs,
            *(native(each.to(torch.float32, copy=True)) for each in (self._qpos, self._qvel[..., :6])),
        )
        height, w, x, y, z = (qpos[..., column] for column in range(2, 7))
        upright = 1 - 2 * (x * x + y * y)
        arrays = {
            "angles": qpos[..., native(self._angles)],
            "height": height,
            "orientation": qpos[..., 3:7],
            "velocity": qvel[..., :3],
            "spin": qvel[..., 3:],
            "up": array_namespace(qpos).stack([2 * (x * z - w * y), 2 * (y * z + w * x), upright], axis=-1),
            "stature": ((height + legs.shoulders * upright) / (legs.height + legs.shoulders)).clip(0, 1),
            "standing": standing(upright, height / legs.height),
            "fallen": fallen(upright, height / legs.height),
        }
        return Posture(**{name: tensor(values) for name, values in arrays.items()})

    @cached_property
    def _falls(self) -> Tensor:
        rng = np.random.default_rng(self._generator.initial_seed())
        return self._qpos.new_tensor(falls(alone(self._scene.robots[0]), self._legs, rng)).flatten(0, 1)
