"""Rondo's own layers, against torch's and rsl-rl's."""

import torch
from rsl_rl.modules.distribution import GaussianDistribution
from torch import nn

from rondo_policies.algorithms.exploration import Exploration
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


def test_exploration_is_rsl_rls_gaussian():
    torch.manual_seed(0)
    ours, theirs = Exploration(3, 0.4), GaussianDistribution(3, 0.4, (0.05, 2.0), std_type="log")
    ours.log_std_param = theirs.log_std_param = nn.Parameter(torch.tensor([-1.0, 0.3, -9.0]))
    mean, actions, old = torch.randn(6, 3, requires_grad=True), torch.randn(6, 3), torch.rand(3) + 0.1
    ours.update(mean)
    theirs.update(mean)
    torch.testing.assert_close(ours.params, theirs.params)
    torch.testing.assert_close(ours.divergence(actions, old), theirs.kl_divergence((actions, old), theirs.params))
    learned = [mean, ours.log_std_param]
    assert_same_with_gradients(*(each.log_prob(actions) + each.entropy for each in (ours, theirs)), learned, learned)
