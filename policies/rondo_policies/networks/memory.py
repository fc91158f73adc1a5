"""A GRU that can forget in mid-sequence, which `nn.GRU` cannot, so that episodes need no cutting and padding."""

import torch
from torch import Tensor, nn
from torch.nn.functional import normalize


class MaskedGRU(nn.Module):
    """A GRU over the robot's own readings, and the latent of unit length that it makes of them."""

    def __init__(self, inputs: int, width: int, latent: int) -> None:
        super().__init__()
        self.from_input, self.from_state = nn.Linear(inputs, 3 * width), nn.Linear(width, 3 * width, bias=False)
        self.width = width
        self.head = nn.Linear(width, latent)

    def forward(self, inputs: Tensor, state: Tensor, keep: Tensor) -> tuple[Tensor, Tensor]:
        """Latents for `inputs` `[time, robot, feature]`, and the last state. Where `keep` is 0, it forgets first."""
        parts, states = [2 * self.width, self.width], []
        for gates, fresh, kept in zip(*self.from_input(inputs).split(parts, -1), keep, strict=True):
            before = state * kept
            to_gates, recalled = self.from_state(before).split(parts, -1)
            reset, update = (gates + to_gates).sigmoid().chunk(2, -1)
            state = torch.lerp(torch.addcmul(fresh, reset, recalled).tanh(), before, update)
            states.append(state)
        return normalize(self.head(torch.stack(states)), dim=-1), state
