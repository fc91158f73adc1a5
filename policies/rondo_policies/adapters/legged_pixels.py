"""The adapter of a pixel policy on legs. It knows the robot's own body, and nothing of the arena."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import torch
from torch import Tensor
from torch.nn.functional import pad

from rondo_core.readings import Readings
from rondo_core.robot.legs import feasible
from rondo_policies.adapters.adapter import Features
from rondo_policies.adapters.features import BODY
from rondo_policies.adapters.legged import PACE_SIZE, PLANAR, Carried, LeggedAdapter, mirrored
from rondo_policies.adapters.neck import GAZE_SIZE
from rondo_policies.adapters.pixels import of_the_camera
from rondo_policies.adapters.skills import BALL_SIZE, over_the_ball
from rondo_policies.common.constants import constant
from rondo_policies.perception.percept import PERCEPT

HAND, WING, WAITS = "hand", "wing", "waits"
HEAD_REACH = 1.5
"""The head turns at most this far, in radians."""
FULL_PACE = 1.2
"""A teacher's pace is cut to this many times what the legs can follow. Beyond 1 it is all the same to them."""


def head_angles(glance: Tensor) -> Tensor:
    """From the last two parts of an action to a pan and a tilt."""
    return HEAD_REACH * (glance / HEAD_REACH).tanh()


@dataclass(frozen=True)
class LeggedPixelAdapter(LeggedAdapter):
    """An action moves the joints, says whether the gait clock waits, and gives the pace and the head's angles."""

    sighted: LeggedAdapter
    """That of a policy under motion capture. It serves only the critic and the teachers."""
    fixed_head: tuple[float, float] | None

    @staticmethod
    def beside(sighted: LeggedAdapter, fixed_head: tuple[float, float] | None) -> "LeggedPixelAdapter":
        sighted = replace(sighted, gaze=None)
        blind = replace(sighted, tactics=None, berth=None)
        return LeggedPixelAdapter(**vars(blind), sighted=sighted, fixed_head=fixed_head)

    def features(self, readings: Readings, state: Tensor) -> Features:
        """In training they are those of `sighted`, of which the policy takes only the body's own."""
        own = self._unpack(state)
        seen = of_the_camera(readings, self.motion(readings, state)) | {HAND: self._beat(own)[1]}
        if PERCEPT not in readings:
            return super().features(readings, state) | seen
        state = self._focused(readings, own)
        features, focus = self.sighted.features(readings, state), self.sighted._unpack(state).focus
        waits = over_the_ball(features[BODY][:, -BALL_SIZE:], own.pace).float()
        return features | seen | {WING: self.sighted._wing(readings, focus)[:, 1:], WAITS: waits}

    def privileged(self, truth: Readings, state: Tensor, features: Mapping[str, Tensor]) -> Tensor:
        own = self._unpack(state)
        head = own.angles @ constant(self._neck.T, state)
        return torch.cat([self.sighted.privileged(truth, self._focused(truth, own), features), head], -1)

    def advice(self, action: Tensor, features: Mapping[str, Tensor]) -> Tensor:
        joints = len(self.gait.odd)
        modes, _, pace = pad(action, (0, joints + 1 + PACE_SIZE - action.shape[-1])).split([joints, 1, PACE_SIZE], -1)
        pace = FULL_PACE * feasible(mirrored(pace, PLANAR, features[WING]) / FULL_PACE)
        return pad(torch.cat([modes, features[WAITS], pace], -1), (0, GAZE_SIZE))

    @property
    def _steers(self) -> bool:
        return True

    def _focused(self, readings: Readings, own: Carried) -> Tensor:
        """The state that `sighted` would have."""
        tactics = self.sighted.tactics
        assert tactics is not None
        blank = own.down.new_zeros(len(own.down), tactics.state_size)
        return own._replace(focus=tactics.follow(blank, self._planar(readings, own.pace))).packed()

    def _waits(self, readings: Readings, own: Carried, hand: Tensor, tempo: Tensor) -> Tensor:
        return tempo > 0.5

    def _head(self, glance: Tensor, readings: Readings, own: Carried) -> Tensor:
        return 0 * glance + constant(self.fixed_head, glance) if self.fixed_head else head_angles(glance)

    def _wing(self, readings: Readings, focus: Tensor) -> Tensor:
        return torch.ones_like(focus[:1, :2])
