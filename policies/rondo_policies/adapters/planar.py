"""The adapter on wheels or rotors. Its state is the focus, and an action is a velocity in the focus's axes."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import ClassVar

import torch
from torch import Tensor
from torch.nn.functional import pad

from rondo_core.readings import MESSAGES, Readings
from rondo_core.robot.spec import Robot
from rondo_policies.adapters.adapter import Adapter
from rondo_policies.adapters.barrier import safe_twist
from rondo_policies.adapters.features import QuarryView, View, features, flatten, focus_is_nearest
from rondo_policies.adapters.focus import FOCUS_SIZE, follow
from rondo_policies.adapters.priors.facing import facing
from rondo_policies.adapters.priors.pack import in_a_pack, prospects
from rondo_policies.adapters.radial import RadialView
from rondo_policies.adapters.speech import AXIS, listen
from rondo_policies.common.constants import constant
from rondo_policies.common.vectors import axes, bearing
from rondo_policies.config.priors import Priors
from rondo_policies.config.settings import BarrierSettings
from rondo_policies.perception.landmarks import UNCERTAINTY, misjudged, uncertainties
from rondo_policies.perception.motion import EgoMotion

LOST = 1.0
"""The barrier takes the walls to be this much further off, in metres, for a robot that has no idea where it is."""


@dataclass(frozen=True)
class PlanarAdapter(Adapter):
    robot: Robot
    barrier: BarrierSettings
    priors: Priors
    has_camera: bool = False
    larger: float = 0.0
    """How much larger the radius of its largest teammate is."""
    horizon: float | None = None
    """For a policy that plays in arenas of any size: how far off it heeds walls, in metres."""
    speaks: bool = False
    """Its features then hold messages, so it cannot share its work with one that is silent."""
    radial: bool = False
    """With a `horizon`, whether it sees each neighbour in axes that point at that one."""

    follows: ClassVar[str] = "opponents"
    """The reading whose nearest member is the focus."""

    @property
    def body(self) -> Robot:
        return self.robot

    @property
    def state_size(self) -> int:
        return FOCUS_SIZE

    def follow(self, focus: Tensor, readings: Readings) -> Tensor:
        promise = prospects(readings, self.robot, self.priors.quarry) if self.priors.quarry else None
        return follow(focus, readings[self.follows], readings, self.robot, promise, self.priors.search)

    def motion(self, readings: Readings, focus: Tensor) -> EgoMotion:
        twists = [readings[name] @ constant([[1, 0, 0], [0, 0, 1]], focus) for name in ("odometry", "last_command")]
        fixed = torch.zeros_like(focus[:, :1])
        return EgoMotion(twists[0], twists[1], pan=fixed, pan_rate=fixed, up=pad(fixed + 1, (2, 0)))

    def features(self, readings: Readings, focus: Tensor) -> dict[str, Tensor]:
        heard = listen(readings, focus) if MESSAGES in readings else {}
        view = RadialView if self.radial else QuarryView if self.horizon else View
        return features(readings, focus, self.robot.drive, view, None, self.horizon) | heard

    def privileged(self, truth: Readings, focus: Tensor, features: Mapping[str, Tensor]) -> Tensor:
        if not self.has_camera:
            return flatten(self.features(truth, focus))
        real = self.follow(focus, truth)
        return torch.cat(
            [
                flatten(self.features(truth, real)),
                misjudged(focus, real, self.handedness(truth, real)),
                features[UNCERTAINTY],
            ],
            -1,
        )

    def command(self, action: Tensor, readings: Readings, focus: Tensor) -> tuple[Tensor, Tensor]:
        """A twist that the wheels can follow, and that is safe."""
        drive = self.robot.mover
        velocity = drive.max_speed * (axes(bearing(focus)) * (action * self.handedness(readings, focus))[:, None]).sum(
            -1
        )
        if self.priors.spacing:
            velocity = in_a_pack(velocity, readings["teammates"], focus, self.robot, self.priors.spacing)
        if self.has_camera and self.priors.facing:
            velocity = facing(velocity, focus, self.priors.facing)
        if self.has_camera:
            # A robot that is unsure of its place would back away from walls that are not there.
            leeway = LOST * uncertainties(readings)[:, :1].amax(-1, keepdim=True)
            readings = readings | {"walls": readings["walls"] + pad(leeway, (2, 0))}
        if self.barrier.enabled:
            return safe_twist(velocity, readings, self.robot, self.barrier, self.larger), focus
        return drive.steer(velocity), focus

    def action(self, twist: Tensor, readings: Readings, focus: Tensor) -> Tensor:
        """It leaves out the barrier."""
        velocity = self.robot.mover.course(twist) / self.robot.drive.max_speed
        return (velocity[:, None] @ axes(bearing(focus)))[:, 0] * self.handedness(readings, focus)

    @property
    def report_size(self) -> int:
        return AXIS * self.speaks

    def report(self, readings: Readings, state: Tensor) -> Tensor:
        """The direction of its focus, with which the state begins."""
        return bearing(state[:, :FOCUS_SIZE])[:, : self.report_size]

    def scope(self, teacher: str, features: Mapping[str, Tensor]) -> Tensor | float:
        """Scripted pursuers chase the nearest evader, so they have no advice about another."""
        return focus_is_nearest(features) if self.horizon and self.priors.quarry and teacher == "scripted" else 1.0
