"""The part of a policy that stands in for motion capture."""

import torch
from torch import Tensor, nn

from rondo_core.camera import Camera
from rondo_core.readings import Readings
from rondo_core.robot.spec import Robot
from rondo_policies.perception.landmarks import Landmarks
from rondo_policies.perception.motion import EgoMotion
from rondo_policies.perception.multi_tracker import MEMBERS, MultiTracker
from rondo_policies.perception.tracker import Belief, Tracker, displacement
from rondo_sim.env.scenario import Scenario
from rondo_sim.sensors.camera.detector import kinds

LOOK_RATE = 10
"""In Hz. A robot that is controlled faster than this goes by dead reckoning between two looks."""
TALLY = 7
"""The sums of the measured and the wanted twist since the last look, and the number of steps."""


class StateEstimator(nn.Module):
    """Its state is the tracker's, and then the tally."""

    def __init__(self, scenario: Scenario, team: int, robot: Robot, camera: Camera, several: bool) -> None:
        """With `several`, it tracks more than one member of a set."""
        super().__init__()
        self._period, self.every = 1 / robot.control_rate, max(1, round(robot.control_rate / LOOK_RATE))
        field, between = camera.lens.resized(*camera.size).rays()[:, 0, 2].max(), self.every * self._period
        self.landmarks = Landmarks(scenario, team, field, MEMBERS if several else 1)
        self.tracker: Tracker | MultiTracker
        if several:
            self.tracker = MultiTracker(robot.drive, camera, self.landmarks, kinds(scenario), between)
        else:
            self.tracker = Tracker(robot.drive, camera, len(self.landmarks.names), between)
        self.state_size = self.tracker.state_size + TALLY

    def forward(self, frame: Tensor, motion: EgoMotion, state: Tensor, side: Tensor | None) -> tuple[Readings, Tensor]:
        """One control step: the game's readings, and the next state. `side` is that reading, if it has it."""
        state = self.move(state, motion)
        looked = untallied(self.tracker.look(frame, *self.since(state, motion), side))
        state = torch.where(state[:, -1:] > self.every - 0.5, looked, state)
        return self.readings(state, side), state

    def move(self, state: Tensor, motion: EgoMotion) -> Tensor:
        step = torch.cat([motion.measured, motion.wanted, torch.ones_like(motion.pan)], -1)
        return state + nn.functional.pad(step, (self.tracker.state_size, 0))

    def since(self, state: Tensor, motion: EgoMotion) -> tuple[Tensor, Tensor]:
        """The packed motion since the last look, and the tracker's state then."""
        tracks, measured, wanted, _ = state.split([self.tracker.state_size, 3, 3, 1], -1)
        return motion._replace(measured=measured / self.every, wanted=wanted / self.every).packed(), tracks

    def readings(self, state: Tensor, side: Tensor | None = None) -> Readings:
        tracks, measured, _, steps = state.split([self.tracker.state_size, 3, 3, 1], -1)
        old, (shift, turn) = self.tracker.belief(tracks), displacement(measured * self._period)
        position = old.position + old.velocity * (steps[..., None] * self._period)
        parts = (position - shift) @ turn, old.velocity @ turn, old.spread
        side = side if isinstance(self.tracker, Tracker) else None  # The other's tracks are the team's own.
        return self.landmarks.readings(Belief(*(self.landmarks.as_side(each, side) for each in parts)))


def untallied(tracks: Tensor) -> Tensor:
    """The state just after a look, from the tracker's."""
    return nn.functional.pad(tracks, (0, TALLY))
