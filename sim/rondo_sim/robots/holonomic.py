"""The drive of a robot that moves any way without turning, such as a drone. Its command is a velocity."""

import math
from typing import Literal

import torch
from pydantic import PositiveFloat
from torch import Tensor

from rondo_core.flight import Flight
from rondo_core.policy_file import Limits
from rondo_core.readings import VELOCITY, Signal
from rondo_core.settings import Settings
from rondo_core.tracking import Array
from rondo_sim.common.arrays import native, tensor


class Holonomic(Settings):
    """It offers what `DifferentialDrive` does, with velocities `[..., 2]` in place of twists."""

    kind: Literal["holonomic"] = "holonomic"
    max_speed: PositiveFloat
    flight: Flight | None = None

    @property
    def names(self) -> tuple[str, ...]:
        return ()

    @property
    def height(self) -> float:
        return 0.0

    @property
    def max_turn_rate(self) -> float:
        """A change of course costs it no turn."""
        return math.inf

    @property
    def command(self) -> Signal:
        return VELOCITY

    @property
    def top_twist(self) -> tuple[float, ...]:
        return self.max_speed, self.max_speed

    @property
    def limits(self) -> Limits:
        return Limits(low=(-self.max_speed, -self.max_speed), high=self.top_twist, flight=self.flight)

    def faster(self, factor: float) -> "Holonomic":
        return self.model_copy(update={"max_speed": self.max_speed * factor})

    def feasible(self, velocity: Tensor) -> Tensor:
        speed = torch.linalg.vector_norm(velocity, dim=-1, keepdim=True)
        return velocity / (speed / self.max_speed).clamp(min=1)

    def steer(self, velocity: Tensor) -> Tensor:
        return self.feasible(velocity)

    def controls(self, velocity: Array) -> Array:
        return velocity

    def course(self, velocity: Tensor) -> Tensor:
        return velocity

    def twist(self, velocity: Array) -> Array:
        return velocity

    def motion(self, velocity: Array) -> Array:
        return native(torch.nn.functional.pad(self.feasible(tensor(velocity)), (0, 1)))
