"""The loss that turns a head."""

import math

import pytest
import torch

from rondo_policies.algorithms.curiosity import Curiosity
from rondo_policies.perception.percept import TRUE_PERCEPT, Percept
from rondo_policies.perception.pixel_feed import SIGHT_LINES
from rondo_sim.robots.loading import RobotChoice, load_robot
from tests.policies.kinds import small_run
from tests.policies.runs import train, weights

CAMERA = load_robot(RobotChoice(name="op3")).camera
UP, LEFT, UNDERFOOT = [0, 0, 1], [0, 1, 0], [math.cos(1.1), 0, -math.sin(1.1)]


@pytest.mark.parametrize(
    ("errors", "expected"),
    [([0, 0, 1, 0.1], (math.pi / 2, 0)), ([0, 0, 0.1, 1], (0, -1.1))],
)
def test_the_best_glance_is_at_what_the_memory_is_most_wrong_about(errors, expected):
    heads = torch.cartesian_prod(torch.linspace(-1.6, 1.6, 65), torch.linspace(-1.5, 1.5, 61))
    gains = Curiosity(CAMERA).gain(heads, torch.tensor([UP, UP, LEFT, UNDERFOOT]), torch.tensor(errors))
    assert heads[gains.argmax()].tolist() == pytest.approx(expected, abs=0.06)


def test_a_robot_that_is_lost_gains_most_with_the_horizon_in_view():
    heads, lines = torch.tensor([[0, -1.1], [0, 0]]), torch.tensor([UP, UP, LEFT, UNDERFOOT])
    down, level = Curiosity(CAMERA).gain(heads, lines, torch.tensor([1, 1, 0, 0.3]))
    assert level > 3 * down


@torch.no_grad()
def test_a_head_that_is_turned_along_the_balls_sight_line_has_it_in_the_middle_of_the_picture():
    env = small_run("pixels on legs", "training.worlds=24").runners[0].env
    env.env.steps[:] = 0
    for _ in range(30):
        x, y, z = env.get_observations()[SIGHT_LINES][:, -1].T
        actions, head = torch.zeros(24, env.num_actions), torch.stack([y.atan2(x), z.asin()], 1)
        actions[:, -2:] = 1.5 * (head / 1.5).clamp(-0.9, 0.9).atanh()
        env.step(actions)
    ball, ahead = Percept.unpack(env.get_observations()[TRUE_PERCEPT]), head[:, 0].abs() < 1.2
    assert ahead.sum() > 4 and ball.ray[ahead, -1, 1:].norm(dim=-1).median() < 0.12


def test_while_the_rest_only_copies_the_head_learns_by_curiosity_alone():
    for curiosity, moves in ((1, True), (0, False)):
        run = small_run("pixels on legs", f"training.sight.curiosity={curiosity}", "training.epochs=1")
        before = weights(neck := run.runners[0].policy.students[0].neck)
        train(run, 1)
        assert torch.equal(weights(neck), before) != moves
