"""Tracking by detection: several members of each set, each of which keeps its track while it is out of sight."""

from itertools import permutations

import numpy as np
import torch
from torch import Tensor

from rondo_core.camera import Camera
from rondo_core.robot.drive import length
from rondo_core.robot.spec import Drive
from rondo_policies.common.constants import constant
from rondo_policies.perception.landmarks import ENDS, Landmarks
from rondo_policies.perception.motion import EgoMotion
from rondo_policies.perception.object_detector import Detections, ObjectDetector
from rondo_policies.perception.tracker import WIDEST, Filter

MEMBERS = 3
"""The most of a set that are tracked. Every way to match them with detections is tried."""
SLACK = 0.05
"""Added to the spreads by which a track and a detection are matched, in metres."""
TIE_BREAK = 1e-3
"""Tracks that know nothing match alike, and rounding must not choose among them."""


class MultiTracker(Filter):
    def __init__(self, drive: Drive, camera: Camera, landmarks: Landmarks, kinds: list[str], period: float) -> None:
        super().__init__(drive, len(landmarks.names), period, features=0)
        self.detector = ObjectDetector(camera, landmarks, kinds)
        self._groups = [slice(0, ENDS), *landmarks.slots.values()]

    def look(self, frame: Tensor, packed: Tensor, state: Tensor, side: Tensor | None) -> Tensor:
        """The next state."""
        points, spreads = self.measure(self.detector(frame, EgoMotion.unpack(packed).level(), side), packed)
        return self.take_in(points, spreads, packed, state)

    def measure(self, found: Detections, packed: Tensor) -> tuple[Tensor, Tensor]:
        return self.detector.measurements(found, EgoMotion.unpack(packed).level())

    def take_in(self, points: Tensor, spreads: Tensor, packed: Tensor, state: Tensor) -> Tensor:
        return self.follow(points[None], spreads[None], [], packed[None], state, state.new_ones(1))[0][0]

    def matched(self, position: Tensor, spread: Tensor, others: Tensor, their_spread: Tensor | None = None) -> Tensor:
        """`others` `[robot, landmark, column]` begin with a point. Within each set, put each in its track's place."""
        ordered = [others[:, :ENDS]]
        for slots in self._groups[1:]:
            if (count := slots.stop - slots.start) == 1:
                ordered.append(others[:, slots])
                continue
            scale, distance = spread[:, slots] + SLACK, length(position[:, slots, None] - others[:, None, slots, :2])
            if their_spread is not None:
                scale = scale + their_spread[:, slots].mT
            cost = distance[..., 0] / scale + 2 * scale.log()
            if their_spread is not None:
                cost = cost * (their_spread[:, slots].mT < WIDEST)
            ways = constant(np.array([np.eye(count)[[*order]] for order in permutations(range(count))]), cost)
            totals = cost.flatten(1) @ ways.flatten(1).T + constant(TIE_BREAK * np.arange(len(ways)), cost)
            ordered.append(ways[totals.argmin(1)] @ others[:, slots])
        return torch.cat(ordered, 1)

    def _associated(self, position: Tensor, vagueness: Tensor, point: Tensor, spread: Tensor) -> tuple[Tensor, Tensor]:
        matched = self.matched(position.detach(), vagueness.detach(), torch.cat([point, spread], -1), spread)
        return matched[..., :2], matched[..., 2:]
