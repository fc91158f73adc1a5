"""GRUs that can forget in mid-sequence, which `nn.GRU` cannot, so that episodes need no cutting and padding."""

import math

import torch
from torch import Tensor, nn
from torch.nn.functional import normalize

from rondo_policies.networks.precision import in_float32

MOTION_SIZE = 6
LOG_SECONDS = 0.7, -3.3
"""The logs of the longest and of the shortest time for which a `TurningGRU` at first remembers."""
LARGEST = 2.0
"""The bound on a `TurningGRU`'s state, which its shifts could otherwise carry off."""


class MaskedGRU(nn.Module):
    """A GRU over the robot's own readings, and the latent of unit length that it makes of them."""

    def __init__(self, inputs: int, width: int, latent: int) -> None:
        super().__init__()
        self.from_input, self.from_state = nn.Linear(inputs, 3 * width), nn.Linear(width, 3 * width, bias=False)
        self.width = width
        self.head = nn.Linear(width, latent)

    def forward(self, inputs: Tensor, state: Tensor, keep: Tensor) -> tuple[Tensor, Tensor]:
        """Latents for `inputs` `[time, robot, feature]`, and the last state. Where `keep` is 0, it forgets first."""
        parts, states, projected = [2 * self.width, self.width], [], self.from_input(inputs).to(state.dtype)
        with in_float32(state):
            for gates, fresh, kept in zip(*projected.split(parts, -1), keep, strict=True):
                before = state * kept
                to_gates, recalled = self.from_state(before).split(parts, -1)
                reset, update = (gates + to_gates).sigmoid().chunk(2, -1)
                state = torch.lerp(torch.addcmul(fresh, reset, recalled).tanh(), before, update)
                states.append(state)
            return normalize(self.head(torch.stack(states)), dim=-1), state


class TurningGRU(nn.Module):
    """A GRU whose state is planar vectors, which the robot's own motion turns and shifts by learned amounts.

    Half of them begin by turning as a fixed point does for a robot that turns. A plain GRU is slow to learn that.
    """

    def __init__(self, inputs: int, width: int, latent: int, turn_rate: float, period: float) -> None:
        """`turn_rate` is in rad/s, for an input of 1, and `period` is a step's."""
        super().__init__()
        self.width, pairs = width, width // 2
        self.motion = nn.Linear(MOTION_SIZE, 3 * pairs, bias=False)
        self.from_input, self.from_state = nn.Linear(inputs, 5 * pairs), nn.Linear(width, 5 * pairs, bias=False)
        self.head = nn.Linear(width, latent)
        self._turn = turn_rate * period
        with torch.no_grad():
            self.motion.weight.zero_()
            self.motion.weight[: pairs // 2, 2] = -1
            self.from_input.bias[width : 3 * pairs] = torch.linspace(*LOG_SECONDS, pairs) - math.log(period)

    def forward(self, inputs: Tensor, state: Tensor, keep: Tensor) -> tuple[Tensor, Tensor]:
        """As `MaskedGRU.forward`. Inputs begin with the measured and the wanted twist; a latent with the state."""
        parts, states, projected = [3 * self.width // 2, self.width], [], self.from_input(inputs).to(state.dtype)
        with in_float32(state):
            moves = self._turn * self.motion(inputs[..., :MOTION_SIZE].float()).unflatten(-1, (3, -1))
            angles, shifts = moves.split([1, 2], -2)
            cosines, sines = angles.cos() * keep[..., None], torch.cat([-angles, angles], -2).sin() * keep[..., None]
            state = state.unflatten(-1, (2, -1))
            for gates, fresh, cos, sin, shift in zip(
                *projected.split(parts, -1), cosines, sines, shifts / 4, strict=True
            ):
                before = torch.addcmul(torch.addcmul(shift, cos, state), sin, state.flip(-2)).clamp(-LARGEST, LARGEST)
                to_gates, recalled = self.from_state(before.flatten(-2)).split(parts, -1)
                reset, update = (gates + to_gates).sigmoid().split([self.width, self.width // 2], -1)
                candidate = torch.addcmul(fresh, reset, recalled).tanh().unflatten(-1, (2, -1))
                state = torch.lerp(candidate, before, update[:, None])
                states.append(state)
            remembered = torch.stack(states).flatten(-2)
        return torch.cat([remembered, self.head(remembered).relu().to(state.dtype)], -1), state.flatten(-2)
