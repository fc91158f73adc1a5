"""Possession, passes and shots, in plays that are laid out by hand. The goals are 1 m wide, at x = ±1.5."""

import numpy as np
import pytest

from rondo_core.log.format import Event
from rondo_core.log.writer import LogWriter
from rondo_replay.match.match import load_match
from rondo_replay.report.statistics import match_statistics

AWAY = {"blue1": -1 - 1.5j, "blue2": -1.5j, "red1": 1 - 1.5j}


@pytest.fixture(params=[False, True], ids=["", "changed ends"])
def play(kickabout, tmp_path, request):
    """The ball and the robots go straight between places that are 1 s apart. One place stands for all."""

    def figures(ball, winner=None, mirrored=False, **robots):
        paths = AWAY | robots | {"ball": ball}
        sign = (1 - 2 * mirrored) * figures.forwards
        swap = {"blue": "red", "red": "blue"} if mirrored else {}
        with LogWriter(path := tmp_path / "play.mcap", kickabout.info(teams=(1, 2) if mirrored else (2, 1))) as log:
            log.event(0, Event(kind="start", changed_ends=request.param))
            for step in range(10 * len(ball) - 9):
                for body, places in paths.items():
                    place = np.interp(step / 10, range(np.size(places)), np.atleast_1d(places)) * sign
                    log.pose(swap.get(body[:-1], body[:-1]) + body[-1], step * 10**8, place.real, place.imag, 0.0)
            log.event(step * 10**8, Event(kind="end", winner=swap.get(winner, winner)))
        return match_statistics(load_match([path]))

    figures.forwards = 1 - 2 * request.param
    return figures


@pytest.mark.parametrize(("mirrored", "team"), [(False, "blue"), (True, "red")])
def test_a_pass_and_a_goal(play, mirrored, team):
    robots = {"blue1": -0.5 + 1.2j, "blue2": -0.7 - 0.05j}
    result = play([-0.5 + 1j, -0.5 + 1j, -0.5, -0.5, 0.5, 1.6], "blue", mirrored, **robots)
    ones = dict.fromkeys(("possession", "passes", "shots", "shots_on_target", "shots_scored"), 1)
    assert result["play"][team] == ones | {"touches": 2}
    (made,), (shot,) = result["passes"], result["shots"]
    assert (made["robot"], made["receiver"], made["time"]) == (f"{team}1", f"{team}2", 1.1)
    assert (shot["robot"], shot["time"], shot["speed"]) == (f"{team}2", 3.1, 1)
    assert (result["goals"][0]["robot"], result["goals"][0]["own_goal"]) == (f"{team}2", False)
    assert [event["kind"] for event in result["events"]] == ["start", "pass", "shot", "goal", "end"]


@pytest.mark.parametrize(("mirrored", "team"), [(False, "blue"), (True, "red")])
@pytest.mark.parametrize(("place", "role"), [(-1.3, "keeper"), (-0.6 + 0.5j, "defender"), (1 + 1j, "forward")])
def test_roles_follow_from_where_the_robots_stand(play, mirrored, team, place, role):
    robots = {each["name"]: each for each in play([0, 0, 0], None, mirrored, blue1=-0.3, blue2=place)["robots"]}
    assert robots.pop(f"{team}1")["striker_share"] == robots.pop(f"{team}2")[f"{role}_share"] == 1
    assert [alone["striker_share"] for alone in robots.values()] == [None]


def test_a_save_turns_the_ball_over(play):
    """Blue has it until it comes within red's reach at 1.9 s, and red for the other 2.1 s."""
    result = play([0, 0, 1, 1, 1], blue1=-0.2, red1=1.2)
    assert [result["play"][team]["possession"] for team in ("blue", "red")] == [0.475, 0.525]
    assert [(shot["on_target"], shot["scored"]) for shot in result["shots"]] == [(True, False)]
    assert result["passes"] == []


@pytest.mark.parametrize(
    ("ball", "on_target"),
    [([0, 1.5 + 0.45j], [True]), ([0, 1.5 + 0.7j], [False]), ([0, 1 + 1j], []), ([0, 0.4], []), ([0, -1.4], [])],
)
def test_what_counts_as_a_shot(play, ball, on_target):
    result = play([0, *ball], blue1=-0.2 * ball[1] / abs(ball[1]))
    assert [shot["on_target"] for shot in result["shots"]] == on_target


def test_a_dribble_is_no_shot_or_pass_until_it_scores(play):
    ball, robot = [0, 0, 0.7, 0.7, 1.15, 1.6], [-0.2, -0.2, -0.2, 0.5, 0.95, 1.4]
    result = play(ball[:5], blue1=robot)
    assert (result["play"]["blue"]["touches"], result["shots"], result["passes"]) == (2, [], [])
    (shot,) = play(ball, "blue", blue1=robot)["shots"]
    assert (shot["scored"], shot["time"], shot["place"]) == (True, 4.7, [1.465 * play.forwards, 0])


def test_an_own_goal_is_nobodys_shot(play):
    result = play([0, 0, 1.6], "blue", red1=-0.2)
    assert (result["goals"][0]["robot"], result["goals"][0]["own_goal"], result["shots"]) == ("red1", True, [])


def test_without_the_ball_nothing_is_claimed(kickabout):
    assert set(match_statistics(load_match([kickabout.write(ball=False)]))["play"]["blue"].values()) == {None}
