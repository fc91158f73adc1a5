"""A robot's memory of where things are: a Kalman filter for each landmark, whose noises and motion a GRU sets.

Odometry carries the landmarks along exactly, which a plain GRU is slow to learn, and so a ball stays put while the
robot drives round it blind. All is in the robot's frame.
"""

from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn.functional import pad

from rondo_core.camera import Camera
from rondo_core.robot.drive import length
from rondo_core.robot.spec import Drive
from rondo_policies.common.constants import constant
from rondo_policies.common.vectors import axes
from rondo_policies.perception.encoder import WIDTH, Encoder
from rondo_policies.perception.motion import SIZES, EgoMotion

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


@dataclass(frozen=True)
class Detection:
    """What each frame showed by itself."""

    belief: Belief
    heat: Tensor
    turn: Tensor
    """`points @ turn` takes points from the frame of the camera's look into the robot's."""


class Filter(nn.Module):
    def __init__(self, drive: Drive, landmarks: int, period: float, features: int) -> None:
        """`period` is the time between two looks. Beside its points, a look may have further `features`."""
        super().__init__()
        self._period, self._speed, self._landmarks = period, drive.max_speed, landmarks
        self._top = drive.max_speed, drive.max_speed, drive.max_turn_rate
        self.state_size = 5 * landmarks + HIDDEN
        self.motion = nn.Linear(7, 6, bias=False)
        """Corrects odometry, and gives the robot's motion since the frame was taken."""
        self.glance = nn.Linear(features + sum(SIZES), HIDDEN // 2)
        self.gru = nn.GRUCell(HIDDEN // 2 + 9 * landmarks, HIDDEN)
        self.tuning = nn.Linear(HIDDEN, 6 * landmarks)
        for layer in (self.motion, self.tuning):
            nn.init.zeros_(layer.weight)

    def follow(
        self, points: Tensor, spreads: Tensor, features: list[Tensor], packed: Tensor, state: Tensor, keep: Tensor
    ) -> tuple[Tensor, Belief, Tensor]:
        """Run over `[look, robot, ...]` of what was seen and of packed `EgoMotion`s. It forgets where `keep` is 0.

        Returns the state after each look, and the `belief` and the `turn` of a `Detection`.
        """
        motion, top = EgoMotion.unpack(packed), constant(self._top * 2, packed)
        rates = torch.cat([torch.cat([motion.measured, motion.wanted], -1) / top, motion.pan_rate / top[-1]], -1)
        glances = self.glance(torch.cat([*features, rates, motion.pan, motion.up], -1)).relu()
        by_odometry = torch.cat([motion.measured, motion.measured / 2], -1)
        moves, lag = ((by_odometry + self.motion(rates) * top) * self._period).split(3, -1)
        (shifts, turns), (lag_shift, lag_turn) = displacement(moves), displacement(lag - pad(motion.pan, (2, 0)))
        points = points @ lag_turn - lag_shift

        states = []
        for *step, kept in zip(glances, points, spreads, shifts, turns, keep, strict=True):
            state = self._step(state * kept, *step)
            states.append(state)
        return torch.stack(states), Belief(points, torch.zeros_like(points), spreads), lag_turn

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
        point, spread = self._associated(position, old.spread, point, spread)
        surprise = point - position
        scales = torch.cat([old.spread, spread, length(surprise) + FINEST], -1).log() / 2 + 1
        inputs = torch.cat([position.tanh(), (4 * surprise).tanh(), velocity / self._speed, scales], -1)
        hidden = self.gru(torch.cat([glance, inputs.flatten(1)], 1), state[:, -HIDDEN:])

        drift, distrust, coast, follow, push = self.tuning(hidden).unflatten(1, (-1, 6)).split([1, 1, 1, 1, 2], -1)
        before = old.spread.square() + bounded(2 * drift - 3).square()
        gain = before / (before + (spread * torch.exp(2 * distrust.clamp(-3, 3))).square())
        correction = gain * surprise
        velocity = (coast + 1).sigmoid() * velocity + (follow - 3).sigmoid() * correction / self._period
        velocity = (velocity + push * self._speed / 4).clamp(-5 * self._speed, 5 * self._speed)
        sureness = -(((1 - gain) * before + FINEST**2 / 4) / WIDEST**2).log() / 2
        return torch.cat([torch.cat([position + correction, velocity, sureness], -1).flatten(1), hidden], 1)

    def _associated(self, position: Tensor, vagueness: Tensor, point: Tensor, spread: Tensor) -> tuple[Tensor, Tensor]:
        """A look's points and spreads, in the order of the tracks, which are at `position` with that spread."""
        return point, spread


class Tracker(Filter):
    """Of one member of each set. Its encoder gives every landmark a point, in view or not."""

    def __init__(self, drive: Drive, camera: Camera, landmarks: int, period: float) -> None:
        encoder = Encoder(camera, drive.height + camera.position[2], landmarks)
        super().__init__(drive, landmarks, period, WIDTH)
        self.encoder = encoder

    def forward(self, frames: Tensor, packed: Tensor, state: Tensor, keep: Tensor) -> tuple[Tensor, Detection]:
        """See `follow`."""
        encoded = self.encoder(frames.flatten(0, 1), EgoMotion.unpack(packed).level().flatten(0, 1))
        features, points, spreads, heat = (values.unflatten(0, frames.shape[:2]) for values in encoded)
        states, belief, turn = self.follow(points, bounded(spreads), [features], packed, state, keep)
        return states, Detection(belief, heat, turn)

    def look(self, frame: Tensor, packed: Tensor, state: Tensor, side: Tensor | None) -> Tensor:
        """The next state. It names all as blue does, whatever its `side`."""
        return self(frame[None], packed[None], state, state.new_ones(1))[0][0]

    def miss(self, detection: Detection, packed: Tensor, position: Tensor) -> Tensor:
        """`Encoder.miss`, for true positions in the robot's frame."""
        looks = detection.heat, EgoMotion.unpack(packed).level(), position @ detection.turn.detach().mT
        return self.encoder.miss(*(values.flatten(0, 1) for values in looks)).unflatten(0, packed.shape[:2])


def displacement(move: Tensor) -> tuple[Tensor, Tensor]:
    """For a robot that has moved forward, left and round by `[..., 3]`: (points − first) @ second follows it."""
    shift, angle = move.split([2, 1], -1)
    return shift[..., None, :], axes(torch.cat([angle.cos(), angle.sin()], -1))


def bounded(log_spread: Tensor) -> Tensor:
    return FINEST + WIDEST * (log_spread - 1).sigmoid()
