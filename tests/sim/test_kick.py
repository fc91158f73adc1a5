import math

import pytest
import torch

from rondo_sim.backends import Compute
from rondo_sim.env.environment import Environment
from rondo_sim.env.scenario import Scenario
from rondo_sim.players.simple import Idle


def kick(robot, worlds, seconds=0.3):
    values = {
        "game": {"name": "kick", "seconds": seconds},
        "robot": {"name": robot},
        "randomisation": {"push_speed": 0},
    }
    return Environment(Scenario.model_validate(values), worlds, 0, Compute())


def hold(env, steps):
    return [env.step(*(Idle(env, team).act() for team in (0, 1))) for _ in range(steps)]


@pytest.mark.parametrize(("robot", "radius"), [("op3", 0.07), ("t1", 0.11)])
def test_a_football_of_its_size_lies_clear_of_the_feet_and_standing_by_loses(robot, radius):
    env = kick(robot, 32)
    assert env.scenario.game.ball_radius == radius
    ahead = ((env.state.position[:, 1] - env.state.position[:, 0]) * env.state.heading[:, 0].conj()).real
    assert ahead.min() > radius + 0.3 * env.robot.legs.height
    outcomes = hold(env, env.max_steps)
    assert (outcomes[-1].result == -1).all() and env.task.figures(outcomes[-1].ended)["kick_speed"][0].max() < 0.02


@pytest.mark.parametrize("seen", [True, False])
def test_only_speed_along_the_aim_is_paid_only_once_and_not_for_a_blind_swing(seen):
    env = kick("op3", 3, seconds=0.9)
    hold(env, waited := 25 * seen)
    aim = torch.view_as_complex(env.truth(0)["aim"][:, 0].contiguous()) * env.state.heading[:, 0]
    velocity = 2 * aim * torch.tensor([1, complex(0.5, math.sqrt(0.75)), 1j])
    env.simulation.put_object("ball", torch.ones_like(env.fresh), 5 * aim, velocity)
    outcomes = hold(env, env.max_steps - waited)
    paid = sum(outcome.terms[env.term_names.index("kick"), :, 0] for outcome in outcomes)
    assert torch.allclose(paid, seen * 2 * torch.tensor([4, (1 - math.sqrt(0.75)) ** 2, 0]) / (9.81 * 0.253), atol=0.08)
    assert outcomes[-1].result.tolist() == [1, -1, -1]
    assert torch.allclose(env.task.figures(outcomes[-1].ended)["kick_speed"][0], torch.tensor(2.0), atol=0.03)


def test_the_ball_is_first_sensed_at_any_time_within_a_cycle_of_the_gait_clock():
    env, shares = kick("op3", 64, seconds=1), []
    for _ in range(22):
        shares.append(env.readings(0)["ball"][:, 0, 0, 4].mean().item())
        hold(env, 1)
    assert shares[0] < 0.1 and 0.3 < shares[10] < 0.7 and shares[-1] == 1
    ahead = ((env.state.position[:, 1] - env.state.position[:, 0]) * env.state.heading[:, 0].conj()).real
    assert torch.allclose(env.readings(0)["ball"][:, 0, 0, 0], ahead, atol=0.015)


def test_soccer_takes_the_same_football_when_asked_and_a_key_still_wins():
    def soccer(**more):
        return Scenario.model_validate({"game": {"name": "soccer"}, "robot": {"name": "t1"}, **more})

    real = soccer(football=True)
    assert real.game.ball_radius == 0.11 and real.randomisation.ball_mass[0] < 0.43 < real.randomisation.ball_mass[1]
    assert soccer().randomisation.ball_mass == (0.03, 0.12)
    assert soccer(football=True, game={"name": "soccer", "ball_radius": 0.1}).game.ball_radius == 0.1
    with pytest.raises(ValueError, match="football is for soccer"):
        soccer(football=True, game={"name": "walk"})
