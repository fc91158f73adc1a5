"""The adapter of a pixel policy. It passes on the frame and the robot's own senses, and keeps track of nothing."""

from collections.abc import Mapping
from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn.functional import pad

from rondo_core.readings import GAME_MEMORY, SIDE, Readings
from rondo_policies.adapters.adapter import AdapterWrapper, Features
from rondo_policies.adapters.features import OWN
from rondo_policies.adapters.priors.facing import led_by
from rondo_policies.common.constants import constant
from rondo_policies.config.priors import Facing
from rondo_policies.perception.motion import EgoMotion
from rondo_policies.perception.pixel_feed import FED

MOTION = "motion"


def of_the_camera(readings: Readings, motion: EgoMotion) -> Features:
    """With whatever a `PixelFeed` has added."""
    given = {name: readings[name] for name in FED if name in readings}
    return given | {MOTION: motion.packed(), SIDE.name: readings.get(SIDE.name, torch.zeros_like(motion.up[:, :2]))}


@dataclass(frozen=True)
class PixelAdapter(AdapterWrapper):
    """`inner` is that of a policy under motion capture, and serves only the critic and any scripted teacher."""

    def follow(self, state: Tensor, readings: Readings) -> Tensor:
        return state

    def features(self, readings: Readings, state: Tensor) -> Features:
        told = pad(readings.get(GAME_MEMORY, state[:, :0]), (0, 1), value=1)
        return {OWN: told} | of_the_camera(readings, self.inner.motion(readings, state))

    def privileged(self, truth: Readings, state: Tensor, features: Mapping[str, Tensor]) -> Tensor:
        return self.inner.privileged(truth, self.inner.follow(state, truth), features)

    def command(self, action: Tensor, readings: Readings, state: Tensor) -> tuple[Tensor, Tensor]:
        """A twist beyond the limits is slowed along its arc."""
        return self._top(action) * action / action.abs().amax(-1, keepdim=True).clamp(min=1), state

    def action(self, twist: Tensor, readings: Readings, state: Tensor) -> Tensor:
        """It takes that twist's course forwards: a teacher that needs no camera would as soon reverse."""
        drive = self.body.mover
        return drive.steer(led_by(1.0, drive.course(twist), Facing().least_ahead)) / self._top(twist)

    def scope(self, teacher: str, features: Mapping[str, Tensor]) -> float:
        return 1.0

    def _top(self, like: Tensor) -> Tensor:
        return constant([self.body.drive.max_speed, self.body.drive.max_turn_rate], like)
