import json

import numpy as np
import pytest

from rondo_core.arena import Arena
from rondo_core.games.tracking import TrackingRules
from rondo_core.log.format import Entrant, Event, MatchInfo
from rondo_core.log.writer import LogWriter
from rondo_replay.drawing.colours import FLOOR, GRID
from rondo_replay.drawing.frames import match_frames
from rondo_replay.games.tracking.view import TrackingView
from rondo_replay.match.beliefs import Beliefs
from rondo_replay.match.match import load_match
from tests.replay.outputs import Page, decode, points

PLACES = {"blue1": -15 - 15j, "red1": -15 - 10j, "red2": 10 + 10j, "red3": 15 - 15j}


def watch(path, beliefs=True):
    """For 2 s, blue faces +y and sees red1. Red2's belief is long along x = y, and red3 is lost.

    Their log dets are -4 less the step, 2 and 8.
    """
    robots = [Entrant(name=name, team=int("red" in name), radius=0.25, holonomic="red" in name) for name in PLACES]
    game, arena = TrackingRules(seconds=2), Arena(size=(50, 50), obstacles=0)
    with LogWriter(path, MatchInfo(source="simulation", game=game, arena=arena, robots=robots, control_rate=2)) as log:
        log.event(0, Event(kind="start"))
        for step in range(5):
            for name, place in PLACES.items():
                log.pose(name, step * 5 * 10**8, place.real, place.imag, np.pi / 2)
            rows = [
                [-15, -10, 0.01, 0, 0.01, -4 - step, 1],
                [10, 10, 2.125, 1.875, 2.125, 2, 0],
                [0, 0, 900, 0, 900, 8, 0],
            ]
            if beliefs:
                log.beliefs(step * 5 * 10**8, np.array(rows))
        log.event(2 * 10**9, Event(kind="end", winner="red"))
    return path


def test_figures_are_those_of_the_beliefs(tmp_path, replay):
    result = json.loads(replay(log := watch(tmp_path / "watch.mcap"), "--json")[1])
    assert [robot["mean_log_det"] for robot in result["robots"]] == [None, -6.5, 2, 8]
    assert (result["mean_log_det"], result["seen_share"], result["episodes"][0]["lost"]) == (1.167, 0.333, 1)
    page = Page(log)
    assert "won by red after 2.0 s, 1 target lost, mean log det 1.17" in page.texts
    assert len(page.find("circle", "capture")) == 1
    heights = 1 - points(page.find("path", "aim")[0])[[0, -1], 1] / 70
    assert 2 * heights == pytest.approx([2, 2 / 3], abs=0.01), "on a scale from 0 to 2"


def test_ellipses_are_those_of_the_covariance():
    roots = np.random.default_rng(0).normal(size=(20, 2, 2))
    covariance, values = roots @ roots.transpose(0, 2, 1), np.zeros((1, 20, 7))
    values[0, :, 2:5] = covariance.reshape(20, 4)[:, [0, 1, 3]]
    axes = np.stack(Beliefs(np.zeros(1), values).axes, -1)[0]
    columns = np.stack([axes.real, axes.imag], 1)
    np.testing.assert_allclose(columns @ columns.transpose(0, 2, 1), covariance, atol=1e-9)
    np.testing.assert_allclose(abs(axes) ** 2, np.linalg.eigvalsh(covariance)[:, ::-1], atol=1e-9)


def test_the_video_shows_the_field_of_view_and_the_beliefs(tmp_path):
    match = load_match([watch(tmp_path / "watch.mcap")])
    view = TrackingView(match, (532, 532))
    picture = np.asarray(view.draw(next(match_frames(match, 25, 0))))

    def marked(place):
        x, y = round(266 + 10 * place.real), round(266 - 10 * place.imag)
        return bool((picture[y - 1 : y + 2, x - 1 : x + 2, 2] > max(FLOOR[2], GRID[2]) + 8).any())

    bearings = np.exp(1j * np.radians([0, 40, 50, 130, 140, 270]))
    assert [marked(PLACES["blue1"] + 8 * each) for each in bearings] == [False, False, True, True, False, False]
    assert not marked(PLACES["blue1"] + 10.6j)
    # Two standard deviations are 4 m along x = y, and 1 m across.
    along = np.exp(0.25j * np.pi)
    assert [marked(PLACES["red2"] + each * along) for each in (4, -4, 1j, 2, 4j)] == [True, True, True, False, False]
    assert [count.number for count in view.counts()] == [1, 1, 1, 1]


def test_a_log_without_beliefs_gives_the_rest(tmp_path, replay):
    flags = ["--json", "--report", tmp_path / "watch.html", "--video", tmp_path / "watch.mp4"]
    _, output, errors = replay(watch(tmp_path / "watch.mcap", beliefs=False), *flags)
    assert json.loads(output)["mean_log_det"] is None
    assert "no beliefs were logged" in errors
    assert len(decode(tmp_path / "watch.mp4")) == 91
