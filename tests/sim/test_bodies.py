"""Teams whose robots differ."""

import pytest
import torch
from pydantic import ValidationError

from rondo_sim.backends import Compute
from rondo_sim.env.scenario import Scenario
from rondo_sim.run.evaluation import evaluate

BURGER, WAFFLE = "turtlebot3", "turtlebot3-waffle"
MIXED = {"bodies": {"blue": [BURGER, WAFFLE]}}
CATCH = {"game": {"capture_radius": 0.4}}


def test_each_body_keeps_to_its_own_top_speed(stage, hold):
    env = stage([-1.5 - 1j, -1.5, -1.5 + 1j, 1.5], **MIXED, **CATCH)
    hold(env, 20, blue=(1, 0))
    # A Burger's driver truncates its limit, 0.2097 m/s. The last name holds for the third robot too.
    assert env.state.velocity[0, :3].real.tolist() == pytest.approx([0.2, 0.26, 0.26], abs=0.005)


def test_each_body_turns_as_told_and_its_odometry_says_so(stage, hold):
    env = stage([-1 - 1j, -1 + 1j, 1], **MIXED, **CATCH)
    hold(env, 10, blue=(0.05, 1))
    before = env.state.heading
    hold(env, 10, blue=(0.05, 1))
    assert (env.state.heading / before).angle()[0, :2].tolist() == pytest.approx([1, 1], abs=0.03)
    torch.testing.assert_close(env.readings(0)["odometry"][0], torch.tensor([[0.05, 1]] * 2), atol=0.02, rtol=0)


def test_the_pitch_is_scaled_to_the_largest_body_and_scripted_players_score_on_it():
    mixed = Scenario.model_validate({"game": {"name": "soccer"}, "teams": [2, 0]} | MIXED)
    assert mixed.arena == Scenario.model_validate({"game": {"name": "soccer"}, "robot": {"name": WAFFLE}}).arena
    assert evaluate(mixed, "scripted", "none", 8, 0, Compute()).win_rate >= 0.75


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        ({"bodies": {"red": ["turtlebot3-wafle"]}}, "turtlebot3-waffle"),
        ({"bodies": {"blue": [BURGER, "op3"]}}, "only plain wheels, omni wheels or planar bodies mix"),
        (MIXED, "stay 0.325 m apart"),
        ({"robot": {"name": WAFFLE}}, "stay 0.44 m apart"),
        (MIXED | CATCH | {"camera": {}}, "a team with cameras has one body"),
    ],
)
def test_bodies_that_cannot_play_together_are_refused(values, cause):
    with pytest.raises(ValidationError, match=cause):
        Scenario.model_validate(values)
