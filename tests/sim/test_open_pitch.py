"""Soccer without walls: the ball goes out, and play restarts."""

import pytest
import torch

OPEN = {"walls": False}


def restart(env, hold, blue=(0, 0), red=(0, 0)):
    for _ in range(80):
        hold(env, 1, blue, red)
        if events := env.task.events(0):
            hold(env, 1)
            assert complex(env.state.position[0, -1]) == pytest.approx(complex(*events[0].spot), abs=1e-3)
            assert env.state.velocity[0, -1] == 0 and not env.task.events(0)
            return events[0].cause, complex(*events[0].spot)
    return None


@pytest.mark.parametrize("wing", [1, -1])
def test_over_the_touchline_it_is_put_where_it_left(kickabout, hold, wing):
    cause, spot = restart(kickabout([-0.9], [0.9], ball=0.3 + 0.6j * wing, rolling=0.5j * wing, game=OPEN), hold)
    assert (cause, spot) == ("throw-in", pytest.approx(0.3 + 0.8j * wing, abs=0.01))


@pytest.mark.parametrize(
    ("pusher", "end", "expected"),
    [
        ("blue", 1, ("goal kick", 0.96 - 0.35j)),
        ("red", 1, ("corner kick", 1.2 - 0.8j)),
        ("blue", -1, ("corner kick", -1.2 - 0.8j)),
        ("red", -1, ("goal kick", -0.96 - 0.35j)),
    ],
)
def test_over_the_goal_line_the_last_touch_decides(kickabout, hold, pusher, end, expected):
    places = {"blue": [0.5j], "red": [0.5j]} | {pusher: [0.62 * end - 0.55j]}
    env = kickabout(**places, ball=0.79 * end - 0.55j, game=OPEN)
    hold(env, 1)
    env.simulation.put_object("ball", ~env.fresh, env.state.position[:, -1], torch.tensor([0.6 * end + 0j]))
    assert restart(env, hold) == (expected[0], pytest.approx(expected[1], abs=1e-3))


def test_it_is_not_put_under_the_robot_that_pushed_it_out(kickabout, hold):
    env = kickabout([0.6j], [0.9], ball=0.78j, headings=[1j, 1], game=OPEN)
    cause, spot = restart(env, hold, blue=(0.15, 0))
    assert (cause, spot.imag) == ("throw-in", pytest.approx(0.8)) and 0.3 < abs(spot.real) < 0.4


def test_a_goal_still_counts_and_the_net_holds_the_ball(kickabout, hold):
    env = kickabout([-0.9], [0.7j], ball=1.0, rolling=1.0, game=OPEN)
    assert [int(hold(env, 1).result) for _ in range(3)] == [0, 0, 1]


def test_a_robot_that_leaves_the_arena_is_out_and_pays_for_it(kickabout, hold):
    env = kickabout([1.0j], [0.9], headings=[1j, 1], game=OPEN)
    outcomes = [(hold(env, 1, blue=(0.2, 0)), env.task.events(0)) for _ in range(25)]
    [(outcome, [event])] = [each for each in outcomes if each[1]]
    assert (event.kind, event.robots) == ("failure", ("blue1",))
    assert outcome.terminated.tolist() == [[True, False]] and outcome.reward[0, 0] + outcome.shaping[0, 0] < -2
    assert 1.07 < env.state.position[0, 0].imag < 1.14, "it stops at the geofence, 0.08 m short of the edge"
