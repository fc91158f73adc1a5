"""The referee's calls in soccer, on a made-up clock."""

import math

import pytest

from rondo_ros.referee.referee import Referee
from tests.deploy_ros.messages import point, pose


class Match:
    def __init__(self, deployment):
        self.referee, self.now = Referee(deployment), 100.0
        self.robots = {"blue1": (-0.9, 0.0), "red1": (0.9, 0.0)}

    def hold(self, ball, seconds=0.1):
        """Let time pass with the ball at one place, or lost if that is None."""
        for _ in range(round(seconds * 10)):
            self.now += 0.1
            for name, place in self.robots.items():
                self.referee.bodies.streams[name].receive(pose(self.now, *place), self.now)
            if ball:
                self.referee.bodies.streams["ball"].receive(point(self.now, *ball), self.now)
            self.referee.judge(self.now)
        return [event.kind for _, event in self.referee.state.events]

    def kick_off(self):
        self.referee.start(self.now)
        assert self.hold((0, 0), 1.1) == ["start"]

    def event(self, index):
        return self.referee.state.events[index][1]


@pytest.fixture
def match(deploy_soccer):
    return Match(deploy_soccer("blue: [blue1]\nred: [red1]\ngame: {seconds: 30, stuck_seconds: 4}"))


def test_goals_and_draws_add_up_over_matches(match):
    for end, team in ((1, "blue"), (-1, "red"), (1, "blue")):
        match.kick_off()
        assert match.hold((end * 1.3, 0.4), 0.3) == ["start"], "wide of the post"
        assert match.hold((end * 1.24, 0.3), 0.3) == ["start"], "not wholly over the line"
        assert match.hold((end * 1.26, 0.3)) == ["start", "goal", "end"]
        assert (match.event(1).team, match.event(2).winner) == (team, team)
    match.kick_off()
    match.hold((0, 0), 30.1)
    assert match.event(-1).winner == "draw"
    assert (match.referee.state.score, match.referee.state.draws) == ((2, 1), 1)


def test_after_a_change_of_ends_a_goal_at_plus_x_is_reds(match):
    match.kick_off()
    match.referee.change_ends(match.now)
    assert (match.event(-1).kind, match.event(-1).winner) == ("end", None)
    match.kick_off()
    match.hold((1.24, 0), 0.3)
    assert match.hold((1.26, 0)) == ["start", "goal", "end"]
    assert match.event(0).changed_ends and match.referee.state.score == (0, 1)


@pytest.mark.parametrize(
    ("ball", "concern"),
    [
        ((1.35, 0), "the ball is in red's goal; put it on the centre spot"),
        ((-1.35, 0), "the ball is in blue's goal; put it on the centre spot"),
        ((1.1, 0), "the ball is outside the centre circle; put it on the centre spot"),
        ((0, 0, 0.6), "no pose of ball"),
        (None, "no pose of ball"),
    ],
)
def test_the_kick_off_waits_for_the_ball(match, ball, concern):
    match.referee.start(match.now)
    assert match.hold(ball, 6) == []
    assert match.referee.concern == concern
    assert match.hold((0.1, 0.1), 3) == ["start"]


@pytest.mark.parametrize("unusable", [None, (math.nan, 0), (1.35, 0, 0.5)], ids=["silent", "nan", "carried"])
def test_a_lost_ball_brings_no_goal_and_no_restart(match, unusable):
    match.kick_off()
    for x in (0.4, 0.8, 1.2):
        match.hold((x, 0))
    assert match.hold((1.2, 0), 3.8) == ["start"]
    assert match.hold(unusable, 10) == ["start"]
    assert match.referee.concern == "no pose of ball"
    assert match.hold((1.2, 0)) == ["start"]
    assert match.hold((1.2, 0), 0.2) == ["start", "restart"], "the clock goes on from where it stood"


def test_one_reflection_in_the_goal_is_no_goal_but_a_ball_that_is_found_there_is(match):
    match.kick_off()
    assert match.hold((1.35, 0)) == match.hold(None, 0.3) == match.hold((0, 0)) == ["start"]
    match.hold(None, 2)
    assert match.hold((-1.35, 0), 0.2) == ["start", "goal", "end"]
    assert match.referee.state.score == (0, 1)


def test_stuck_play_asks_for_the_ball_on_the_nearest_free_spot(match):
    match.kick_off()
    match.robots["red1"] = (0.6, 0.45)
    assert match.hold((1.1, 0.7), 4) == ["start"]
    assert match.hold((1.1, 0.7), 1) == ["start", "restart"]
    assert match.event(1).spot == (0.6, 0)
    assert match.referee.concern == "play is stuck; put the ball at x = 0.60, y = 0.00"
    assert match.hold((0.6, 0), 3.5) == ["start", "restart"]
    assert match.referee.concern == ""


def test_without_walls_a_ball_that_is_out_counts_for_nothing_until_it_is_back(deploy_soccer):
    match = Match(deploy_soccer("blue: [blue1]\nred: [red1]\ngame: {walls: false}"))
    match.kick_off()
    for ball in [(0.4, 0), (0.75, 0.1), (1.0, 0.4)]:
        assert match.hold(ball) == ["start"]
    assert match.hold((1.3, 0.55), 0.2) == ["start", "restart"]
    assert (match.event(1).cause, match.event(1).spot) == ("corner kick", (1.2, 0.8))
    assert match.referee.concern == "the ball is out, for a corner kick; put the ball at x = 1.20, y = 0.80"
    assert match.hold((1.35, 0.2), 12) == ["start", "restart"], "carried through the goal"
    match.hold((1.15, 0.75), 0.8)
    assert not match.referee.state.plays("blue1"), "a hand may still be on it"
    match.hold((1.15, 0.75), 0.5)
    assert match.referee.concern == "" and match.referee.state.plays("blue1")
    assert match.hold((0.9, 0.9), 0.2) == ["start", "restart", "restart"]
    assert (match.event(2).cause, match.event(2).spot) == ("throw-in", (0.9, 0.8))


def test_without_walls_neither_a_bad_frame_nor_a_ball_put_elsewhere_ends_the_judging(deploy_soccer):
    match = Match(deploy_soccer("blue: [blue1]\nred: [red1]\ngame: {walls: false}"))
    match.kick_off()
    for y in (0.25, 0.5, 0.9, 0.45):
        assert match.hold((0, y)) == ["start"] and match.referee.state.plays("blue1")
    assert match.hold((0, 0.9), 3) == ["start", "restart"] and not match.referee.state.plays("blue1")
    for x in range(50):  # It is carried across the pitch.
        match.hold((x / 50, 0))
    assert not match.referee.state.plays("blue1")
    match.hold((1, 0), 4.2)
    assert match.hold((1.3, 0)) == ["start", "restart", "goal", "end"]


def test_a_referee_without_walls_and_a_robot_with_them_disagree(deploy_soccer):
    bare, walled = (
        deploy_soccer(f"blue: [blue1]\ngame: {{walls: {walls}}}").match_config for walls in ("false", "true")
    )
    assert walled.difference(bare) == ("game.walls", True, False)
    assert bare.difference(walled) == ("game.walls", False, True)
