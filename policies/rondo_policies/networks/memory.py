"""A GRU that can forget in mid-sequence, which `nn.GRU` cannot, so that episodes need no cutting and padding."""

import torch
from torch import Tensor, nn
from torch.nn.functional import normalize

from rondo_policies.networks.precision import in_float32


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
