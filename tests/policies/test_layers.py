"""Rondo's own layers, against torch's and against geometry."""

import torch
from torch import nn

from rondo_policies.adapters.features import BODIES
from rondo_policies.adapters.histogram import histogram
from rondo_policies.networks.memory import MaskedGRU
from rondo_policies.networks.precision import MLP
from rondo_policies.networks.sector_scorer import SectorScorer
from rondo_sim.robots.loading import RobotChoice, load_robot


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


def test_the_sector_scorers_course_turns_with_the_scene():
    torch.manual_seed(0)
    robot, scorer = load_robot(RobotChoice(name="crazyflie")), SectorScorer(24, 16)
    nn.init.normal_(scorer.score.weight)
    walls = torch.tensor([[1.0, 0, 1], [0, 1, 0.4], [-1, 0, 2], [0, -1, 2.6]]).expand(5, 4, 3)
    bodies = {name: torch.cat([torch.randn(5, 2, 4), torch.ones(5, 2, 1)], -1) for name in BODIES}
    targets, worth, odometry = torch.randn(5, 9, 2), torch.rand(5, 9, 1), torch.randn(5, 2)

    def course(turn):
        around = {name: torch.cat([rows[..., :2] @ turn, rows[..., 2:]], -1) for name, rows in bodies.items()}
        around |= {"walls": torch.cat([walls[..., :2] @ turn, walls[..., 2:]], -1), "odometry": odometry @ turn}
        return scorer(histogram(around, torch.eye(2).expand(5, 2, 2), targets @ turn, [worth, worth / 2], robot))

    straight = course(torch.eye(2))
    assert straight.norm(dim=1).min() > 0.3
    for turn in ([[0.0, 1], [-1, 0]], [[-1.0, 0], [0, -1]], [[1.0, 0], [0, -1]]):
        torch.testing.assert_close(course(torch.tensor(turn)), straight @ torch.tensor(turn), atol=1e-4, rtol=0)


def test_in_mixed_precision_an_mlp_is_within_a_hundredth_and_gives_float32():
    torch.manual_seed(0)
    mlp, inputs = MLP(40, 3, [64, 64], "relu"), torch.randn(500, 40)
    exact = torch.nn.Sequential.forward(mlp, inputs)
    assert mlp(inputs).equal(exact)
    with torch.autocast("cpu", torch.bfloat16):
        rounded = mlp(inputs)
    assert rounded.dtype == torch.float32 and 0 < (rounded - exact).abs().max() < 0.01 * exact.abs().max()
    gradients = [torch.autograd.grad(each.square().sum(), mlp[0].weight)[0].flatten() for each in (exact, rounded)]
    assert torch.cosine_similarity(*gradients, 0) > 0.99
