"""The part of a policy that stands in for motion capture."""

import torch
from torch import Tensor, nn

from rondo_core.camera import IMAGE, Camera
from rondo_core.readings import OWN_MOTION, Readings
from rondo_policies.sight.landmarks import Landmarks
from rondo_policies.sight.tracker import Tracker
from rondo_sim.robot import Robot
from rondo_sim.scenario import Scenario


class Eyes(nn.Module):
    def __init__(self, scenario: Scenario, team: int, robot: Robot, camera: Camera) -> None:
        super().__init__()
        self.landmarks = Landmarks(scenario, team, field=camera.lens.resized(*camera.size).rays()[:, 0, 2].max())
        self.tracker = Tracker(robot, camera, len(self.landmarks.names))

    def forward(self, seen: Readings, state: Tensor) -> tuple[Readings, Tensor]:
        """One step, from a frame and the robot's own motion to all of a game's readings, and the next state."""
        states, _ = self.tracker(seen[IMAGE][None], twists(seen)[None], state, state.new_ones(1))
        return seen | self.landmarks.readings(self.tracker.belief(states[0])), states[0]


def twists(seen: Readings) -> Tensor:
    return torch.cat([seen[signal.name] for signal in OWN_MOTION], -1)
