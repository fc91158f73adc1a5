"""A GRU that can forget in mid-sequence, which `nn.GRU` cannot, so that episodes need no cutting and padding."""

from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

from rondo_policies.networks.layers.dense import dense
from rondo_policies.networks.layers.products import weight_gradient
from rondo_policies.networks.layers.unit import unit


class MaskedGRU(nn.Module):
    """A GRU over the robot's own readings, and the latent that it makes of them."""

    def __init__(self, inputs: int, width: int, latent: int) -> None:
        super().__init__()
        self.from_input, self.from_state = nn.Linear(inputs, 3 * width), nn.Linear(width, 3 * width, bias=False)
        self.width = width
        self.head = nn.Linear(width, latent)

    def forward(self, inputs: Tensor, state: Tensor, keep: Tensor) -> tuple[Tensor, Tensor]:
        """Latents for `inputs` `[time, robot, feature]`, and the last state. Where `keep` is 0, it forgets first.

        No gradient flows into the first `state`.
        """
        states = _Recurrence.apply(dense(self.from_input, inputs), self.from_state.weight, state, keep)
        return unit(dense(self.head, states)), states[-1]


class _Step(NamedTuple):
    before: Tensor
    reset: Tensor
    update: Tensor
    recalled: Tensor
    """The state's part in the candidate, before the reset gate."""
    candidate: Tensor


class _Recurrence(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, projected: Tensor, weight: Tensor, state: Tensor, keep: Tensor) -> Tensor:
        width, steps, states = weight.shape[1], [], []
        to_gates, to_candidate = weight.T.split([2 * width, width], 1)
        for gates, fresh, kept in zip(*projected.split([2 * width, width], -1), keep, strict=True):
            before = state * kept
            reset, update = torch.addmm(gates, before, to_gates).sigmoid_().chunk(2, -1)
            recalled = before @ to_candidate
            candidate = torch.addcmul(fresh, reset, recalled).tanh_()
            state = torch.lerp(candidate, before, update)
            steps.append(_Step(before, reset, update, recalled, candidate))
            states.append(state)
        context.steps, context.weight, context.keep = steps, weight, keep
        return torch.stack(states)

    @staticmethod
    def backward(context: Any, gradients: Tensor) -> tuple[Tensor | None, ...]:
        steps, width, sigmoid_backward = context.steps, gradients.shape[-1], torch.ops.aten.sigmoid_backward.grad_input
        # In this order, the gradients of what came from the state and of what came from the input are both slices.
        parts = gradients.new_empty(*gradients.shape[:2], 4 * width)
        to_recalled, to_reset, to_update, to_fresh = (part.unbind() for part in parts.split(width, -1))
        to_state, weight = parts[..., :-width], context.weight.roll(width, 0)
        carried = torch.zeros_like(gradients[0])
        for time, step in reversed(list(enumerate(steps))):
            gradient = carried.add_(gradients[time])
            carried = gradient * step.update
            to_candidate = gradient - carried
            torch.addcmul(to_candidate, to_candidate * step.candidate, step.candidate, value=-1, out=to_fresh[time])
            sigmoid_backward(gradient.mul_(step.before - step.candidate), step.update, grad_input=to_update[time])
            sigmoid_backward(to_fresh[time] * step.recalled, step.reset, grad_input=to_reset[time])
            torch.mul(to_fresh[time], step.reset, out=to_recalled[time])
            carried.addmm_(to_state[time], weight).mul_(context.keep[time])
        to_weight = weight_gradient(to_state.flatten(0, 1), torch.cat([step.before for step in steps]))
        return parts[..., width:], to_weight.roll(-width, 0), None, None
