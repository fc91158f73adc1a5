"""A robot's memory of where things are: a Kalman filter for each landmark, whose noises and motion a GRU sets.

Odometry carries the landmarks along exactly, which a plain GRU is slow to learn, and so a ball stays put while the
robot drives round it blind. All is in the robot's frame.
"""

from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn.functional import pad

from rondo_core.camera import Camera
from rondo_policies.focus import axes, length
from rondo_policies.sight.encoder import WIDTH, Encoder
from rondo_sim.robot import Robot

HIDDEN = 64
FINEST, WIDEST = 0.008, 3.0
"""The range of a spread, in metres."""


@dataclass(frozen=True)
class Belief:
    """Each is `[..., landmark, ...]`."""

    position: Tensor
    velocity: Tensor
    spread: Tensor
    """Half the distance by which `position` is expected to be off."""


class Tracker(nn.Module):
    def __init__(self, robot: Robot, camera: Camera, landmarks: int) -> None:
        super().__init__()
        self._period, self._speed, self._landmarks = 1 / robot.control_rate, robot.drive.max_speed, landmarks
        self._limits = robot.drive.limits.high
        self.state_size = 5 * landmarks + HIDDEN
        self.encoder = Encoder(camera, landmarks)
        self.motion = nn.Linear(4, 4, bias=False)
        """Corrects odometry, and gives the robot's motion since the frame was taken."""
        self.glance = nn.Linear(WIDTH + 4, HIDDEN // 2)
        self.gru = nn.GRUCell(HIDDEN // 2 + 9 * landmarks, HIDDEN)
        self.tuning = nn.Linear(HIDDEN, 6 * landmarks)
        for layer in (self.motion, self.tuning):
            nn.init.zeros_(layer.weight)

    def forward(self, frames: Tensor, twists: Tensor, state: Tensor, keep: Tensor) -> tuple[Tensor, Belief]:
        """Run over `[time, robot, ...]`. `twists` are odometry and the last command. Where `keep` is 0, it forgets.

        Returns the state after each step, and what each frame showed by itself.
        """
        encoded = self.encoder(frames.flatten(0, 1))
        features, points, spreads = (values.unflatten(0, frames.shape[:2]) for values in encoded)
        limits = twists.new_tensor(self._limits * 2)
        glances = self.glance(torch.cat([features, twists / limits], -1)).relu()
        by_odometry = torch.cat([twists[..., :2], twists[..., :2] / 2], -1)
        moves = (by_odometry + self.motion(twists / limits) * limits) * self._period
        (shifts, turns), (lag_shift, lag_turn) = map(_displacement, moves.split(2, -1))
        points, spreads = (points - lag_shift) @ lag_turn, _bounded(spreads)

        states = []
        for *step, kept in zip(glances, points, spreads, shifts, turns, keep, strict=True):
            state = self._step(state * kept, *step)
            states.append(state)
        return torch.stack(states), Belief(points, torch.zeros_like(points), spreads)

    def belief(self, state: Tensor) -> Belief:
        """A state of zeros knows nothing."""
        tracks = state[..., :-HIDDEN].unflatten(-1, (self._landmarks, 5))
        position, velocity, sureness = tracks.split([2, 2, 1], -1)
        return Belief(position, velocity, WIDEST * torch.exp(-sureness))

    def _step(
        self, state: Tensor, glance: Tensor, point: Tensor, spread: Tensor, shift: Tensor, turn: Tensor
    ) -> Tensor:
        old = self.belief(state)
        position, velocity = (old.position + old.velocity * self._period - shift) @ turn, old.velocity @ turn
        surprise = point - position
        scales = torch.cat([old.spread, spread, length(surprise) + FINEST], -1).log() / 2 + 1
        inputs = torch.cat([position.tanh(), (4 * surprise).tanh(), velocity / self._speed, scales], -1)
        hidden = self.gru(torch.cat([glance, inputs.flatten(1)], 1), state[:, -HIDDEN:])

        drift, distrust, coast, follow, push = self.tuning(hidden).unflatten(1, (-1, 6)).split([1, 1, 1, 1, 2], -1)
        before = old.spread.square() + _bounded(2 * drift - 3).square()
        gain = before / (before + (spread * torch.exp(2 * distrust.clamp(-3, 3))).square())
        correction = gain * surprise
        velocity = (coast + 1).sigmoid() * velocity + (follow - 3).sigmoid() * correction / self._period
        velocity = (velocity + push * self._speed / 4).clamp(-5 * self._speed, 5 * self._speed)
        sureness = -(((1 - gain) * before + FINEST**2 / 4) / WIDEST**2).log() / 2
        return torch.cat([torch.cat([position + correction, velocity, sureness], -1).flatten(1), hidden], 1)


def _displacement(move: Tensor) -> tuple[Tensor, Tensor]:
    """For a distance and an angle `[..., 2]` that the robot has moved by: (points − first) @ second follows it."""
    distance, angle = move.split(1, -1)
    return pad(distance, (0, 1))[..., None, :], axes(torch.cat([angle.cos(), angle.sin()], -1))


def _bounded(log_spread: Tensor) -> Tensor:
    return FINEST + WIDEST * (log_spread - 1).sigmoid()
