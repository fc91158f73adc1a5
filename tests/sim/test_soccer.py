import numpy as np
import pytest
import torch
from pydantic import ValidationError

from rondo_core.arena import Arena
from rondo_core.errors import RondoError
from rondo_core.games.soccer import Pitch, SoccerRules, StuckClock
from rondo_core.log.reader import read_log
from rondo_core.rules import BLUE, RED
from rondo_sim.backends import Compute
from rondo_sim.env.environment import Environment
from rondo_sim.env.scenario import Scenario
from rondo_sim.players.lineup import steering
from rondo_sim.run.evaluation import evaluate
from rondo_sim.run.match import play

ASIDE = [-0.9 + 0.7j]


def soccer(teams=(1, 1), **values):
    return Scenario.model_validate({"game": {"name": "soccer"}, "teams": teams} | values)


def ball(env):
    return complex(env.state.position[0, -1])


def until_the_end(env, hold, most):
    for _ in range(most):
        if (outcome := hold(env, 1)).ended:
            break
    return outcome


@pytest.mark.parametrize(("end", "scorer"), [(1, "blue"), (-1, "red")])
def test_a_goal_needs_the_whole_ball_over_the_line(kickabout, hold, end, scorer):
    on_the_line = kickabout(ASIDE, [0.7j], ball=end * 1.24)
    assert not until_the_end(on_the_line, hold, 5).ended

    env = kickabout(ASIDE, [0.7j], ball=end * 1.0 + 0.25j, rolling=end * 0.4)
    outcome = until_the_end(env, hold, 20)
    assert outcome.result == end and outcome.terminated.all() and outcome.reward.tolist() == [[end, -end]]
    assert 1.25 < abs(ball(env).real) < 1.3
    assert [(event.kind, event.team) for event in env.task.events(0)] == [("goal", scorer)]
    hold(env, 1)
    assert env.fresh and ball(env) == 0


def test_the_side_netting_keeps_a_ball_out(kickabout, hold):
    env = kickabout(ASIDE, ball=1.35 + 0.6j, rolling=-0.8j)
    assert not until_the_end(env, hold, 30).ended


@pytest.mark.parametrize("rolling", [0.6j, -1.5j, 0.7 + 0.45j, -0.9 - 0.6j])
def test_the_border_returns_the_ball(kickabout, hold, rolling):
    env, furthest = kickabout(ASIDE, rolling=rolling, ball_rolling=[0.025, 0.025], game={"stuck_seconds": 99}), 0

    def beyond():
        return max(abs(ball(env).real) - 1.2, abs(ball(env).imag) - 0.8)

    for _ in range(120):
        hold(env, 1)
        furthest = max(furthest, beyond())
    assert furthest > 0.08 and beyond() < 0.051


@pytest.mark.parametrize(("resistance", "size", "mass"), [(0.008, 0.85, 0.03), (0.025, 1.15, 0.12)])
def test_a_ball_rolls_straight_and_as_far_as_a_thin_shell_would(kickabout, hold, resistance, size, mass):
    drawn = {"ball_rolling": [resistance] * 2, "ball_size": [size] * 2, "ball_mass": [mass] * 2}
    env = kickabout(ASIDE, ball=-0.5, rolling=0.288 + 0.084j, **drawn)
    hold(env, 70)
    assert ball(env) + 0.5 == pytest.approx((0.96 + 0.28j) * 0.3**2 / (2 * resistance * 9.81 * 3 / 5), rel=0.05)


def test_every_world_has_its_own_ball():
    env = Environment(soccer(), 64, 0, Compute())
    batch, model = env.simulation.backend.batch, env.simulation.scene.model
    for _ in range(3):
        env.step(torch.zeros(64, 1, 2), torch.zeros(64, 1, 2))
    height, mass = batch.qpos[:, -5], batch.expand("body_mass")[:, model.body("ball").id]
    assert 0.0424 < height.min() < 0.044 and 0.056 < height.max() < 0.0576
    assert 0.03 <= mass.min() < 0.04 and 0.11 < mass.max() <= 0.12


def test_stuck_play_restarts_on_the_nearest_free_spot(kickabout, hold):
    env = kickabout([0.6 + 0.4j], [-0.5], ball=0.9 + 0.35j, game={"stuck_seconds": 2})
    hold(env, 20)
    assert not env.task.events(0)
    hold(env, 1)
    assert [(event.kind, event.spot) for event in env.task.events(0)] == [("restart", (0.6, 0))]
    outcome = hold(env, 1)
    assert ball(env) == pytest.approx(0.6) and not outcome.ended
    assert env.readings(BLUE)["ball"][0, 0, 0].tolist() == pytest.approx([0, -0.4, 0, 0, 1], abs=0.01)


def test_a_moving_ball_is_never_stuck_and_no_goal_in_time_is_a_draw(kickabout, hold):
    env = kickabout([-0.9], [0.7j], ball=-0.7, game={"stuck_seconds": 2, "seconds": 4})
    for _ in range(40):
        outcome = hold(env, 1, blue=(0.15, 0))
        assert not env.task.events(0)
    assert outcome.ended and outcome.result == 0 and not outcome.terminated.any()


def test_a_robot_is_charged_for_near_teammates_and_not_for_opponents(kickabout, hold):
    half = 3.5 * 0.105
    env = kickabout([-0.5, -0.5 + half * 1j, 0.8], [-0.5 - half * 1j], 0.5j, rewards={"grouping": 3})
    charged = -hold(env, 2).reward[0] * env.max_steps
    assert charged.tolist() == pytest.approx([1.5, 1.5, 0, 0], abs=0.01)


@pytest.mark.parametrize("end", [1, -1])
def test_a_kick_pays_the_team_that_attacks_that_way_once_by_the_cube_of_its_speed(kickabout, hold, end):
    env = kickabout(ASIDE, [0.7j], rewards={"kick": 2})
    hold(env, 2)
    env.simulation.put_object("ball", ~env.fresh, torch.tensor([0j]), torch.tensor([end * 0.5 + 0j]))
    paid = hold(env, 1).reward[0]
    speed = abs(complex(env.state.velocity[0, -1]))
    assert speed > 0.25 and paid.tolist()[::end] == pytest.approx([2 * speed**3, 0], abs=1e-4)
    assert not hold(env, 3).reward.any()


def test_both_sides_see_and_are_paid_for_the_same_game(kickabout, hold):
    ours, theirs, facing = [-0.3 + 0.1j, -0.8 - 0.4j], [0.5 + 0.5j, 0.2 - 0.6j], [1, 1j, -1, 0.6 + 0.8j]
    env = kickabout(ours, theirs, -0.1 + 0.12j, 0.1j, facing)
    turned = kickabout(
        [-p for p in theirs], [-p for p in ours], 0.1 - 0.12j, -0.1j, [-h for h in facing[2:] + facing[:2]]
    )
    hold(env, 2), hold(turned, 2)  # Rounding decides which tyre touches down first.
    for _ in range(8):
        outcome, mirrored = hold(env, 1, (0.2, 0.1), (0.1, -1)), hold(turned, 1, (0.1, -1), (0.2, 0.1))
    for team in (BLUE, RED):
        torch.testing.assert_close(env.readings(team), turned.readings(1 - team), atol=0.005, rtol=0)
        moves = steering("scripted", env, team).act(), steering("scripted", turned, 1 - team).act()
        torch.testing.assert_close(*moves, atol=0.05, rtol=0)
    torch.testing.assert_close(outcome.shaping, mirrored.shaping.roll(2, 1), atol=1e-4, rtol=0)
    assert outcome.shaping.abs().min() > 5e-4


def test_goals_are_read_as_the_one_to_attack_and_then_ones_own(kickabout, hold):
    env = kickabout([-0.2], [0.5j], ball=0.4, headings=[1, 1j])
    hold(env, 1)
    np.testing.assert_allclose(env.readings(BLUE)["goals"][0, 0], [[1.4, 0, 0.7], [-1, 0, 0.7]], atol=0.01)
    np.testing.assert_allclose(env.readings(RED)["goals"][0, 0], [[-0.5, 1.2, 0.7], [-0.5, -1.2, 0.7]], atol=0.01)


@pytest.mark.parametrize("teams", [(1, 1), (2, 2), (3, 1), (11, 11)])
def test_a_kick_off_is_legal_and_fair(teams):
    env = Environment(soccer(teams), 1, 0, Compute())
    pitch, position = env.scenario.area, env.task.reset(300).position
    blue, red, centre = position.split([*teams, 1], 1)
    assert not centre.any() and blue.real.max() < 0 < red.real.min()
    assert position[:, :-1].abs().min() > pitch.circle + 0.105
    assert position.real.abs().max() < pitch.goal_line and position.imag.abs().max() < pitch.touchline
    torch.testing.assert_close(blue.abs()[:, : teams[1]], red.abs())
    for layout in (position, env.task.scatter(300).position):
        assert ((layout[:, :, None] - layout[:, None]).abs() + torch.eye(layout.shape[1])).min() > 0.21


def test_the_pitch_grows_with_the_teams_unless_it_is_given():
    def area(teams):
        pitch = soccer(teams).area
        return 4 * pitch.goal_line * pitch.touchline

    assert area((1, 1)) == area((2, 2)) == pytest.approx(2.4 * 1.6)
    assert area((8, 3)) == pytest.approx(4 * 2.4 * 1.6)
    assert soccer((8, 8), arena={"size": [9, 6]}).arena.size == (9, 6)
    with pytest.raises(RondoError, match="room for 18 a side"):
        Environment(soccer((30, 30), arena={"size": [3.1, 2.3]}), 1, 0, Compute())
    with pytest.raises(ValidationError, match=r"must be over 1\.4 m"):
        soccer(arena={"size": [3, 1.2]})


def test_the_striker_scores_in_an_empty_goal():
    assert evaluate(soccer(), "scripted", "none", 40, 0, Compute()).win_rate >= 0.9


def test_the_striker_gets_behind_a_ball_that_it_starts_ahead_of(kickabout):
    env = kickabout([0.1], ball=-0.6 + 0.02j, headings=[-1])
    striker, nobody = steering("scripted", env, BLUE), torch.zeros(1, 0, 2)
    outcomes = (env.step(striker.act(), nobody) for _ in range(300))
    assert next(outcome for outcome in outcomes if outcome.ended).result == 1


def test_the_keeper_stops_a_shot_that_would_have_gone_in(kickabout, hold):
    def shot():
        return kickabout([0.6 + 0.3j, -1.0 - 0.1j], [0.9j], ball=0.1 + 0.3j, rolling=-0.55 - 0.03j)

    assert until_the_end(shot(), hold, 50).result == -1
    env = shot()
    team = steering("scripted", env, BLUE)
    assert not any(env.step(team.act(), torch.zeros(1, 1, 2)).ended for _ in range(60))


def test_a_logged_match_has_the_ball_and_each_goal(tmp_path):
    endings = play(soccer(), "scripted", "none", 20, 0, Compute(), tmp_path / "match.mcap")
    log = read_log(tmp_path / "match.mcap")
    assert [event.kind for _, event in log.events][:4] == ["start", "goal", "end", "start"]
    assert endings[0].winner == "blue" and [robot.name for robot in log.info.robots] == ["blue1"]
    times, x = log.poses["ball"][:, :2].T
    assert x[times == log.events[1][0]] > 1.25


def test_a_ball_that_is_carried_along_the_border_is_stuck():
    pitch = Pitch(SoccerRules(stuck_seconds=2), Arena(size=(3.1, 2.3), obstacles=0))
    lanes = np.array([0.84j, 0.86j, -1.1j])  # The touchline is at 0.8 m, and the ball's radius is 0.05.
    clock = StuckClock(pitch, lanes)
    stuck = np.array([clock.tick(lanes + 0.02 * step, 0.1) for step in range(25)])
    assert [np.flatnonzero(lane).tolist() for lane in stuck.T] == [[], [19], [19]]
