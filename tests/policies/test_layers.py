"""Rondo's own layers, against torch's and rsl-rl's."""

import torch
from torch import nn

from rondo_policies.networks.memory import MaskedGRU


def assert_same_with_gradients(ours, theirs, our_inputs, their_inputs):
    torch.testing.assert_close(ours, theirs)
    weights = torch.randn_like(ours)
    torch.testing.assert_close(
        torch.autograd.grad(ours, our_inputs, weights), torch.autograd.grad(theirs, their_inputs, weights)
    )


def test_the_memory_has_the_gradients_of_a_gru_cell_that_is_cleared_between_episodes():
    torch.manual_seed(0)
    memory, cell = MaskedGRU(5, 8, 3), nn.GRUCell(5, 8)
    cell.weight_ih, cell.bias_ih = memory.from_input.weight, memory.from_input.bias
    cell.weight_hh, cell.bias_hh = memory.from_state.weight, nn.Parameter(torch.zeros(24))
    inputs, keep = torch.randn(7, 4, 5, requires_grad=True), (torch.rand(7, 4, 1) > 0.25).float()
    states = [torch.randn(4, 8)]
    for seen, kept in zip(inputs, keep, strict=True):
        states.append(cell(seen, states[-1] * kept))
    expected = nn.functional.normalize(memory.head(torch.stack(states[1:])), dim=-1)
    learned = [inputs, *memory.parameters()]
    assert_same_with_gradients(memory(inputs, states[0], keep)[0], expected, learned, learned)
