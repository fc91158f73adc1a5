import json

import numpy as np
import pytest
from PIL import Image

from rondo_core.arena import Arena
from rondo_core.errors import RondoError
from rondo_core.log.format import Entrant, Event
from rondo_core.log.writer import LogWriter
from rondo_replay.match.match import load_match
from rondo_replay.match.object_track import ObjectTrack
from rondo_replay.report.statistics import match_statistics
from rondo_replay.video.video import write_video
from tests.replay.outputs import Page, decode, points

BLUE, RED, GOLD, WHITE = (77, 163, 255), (255, 99, 99), (255, 209, 102), (240, 244, 250)


def places(picture, colour, around=0j, within=9.0):
    """Where the picture has this colour, x + iy in metres, in a 4 m square with 16 px around it."""
    height, width, _ = picture.shape
    rows, columns = np.nonzero(abs(picture[height - width :] - np.array(colour)).max(2) < 45)
    found = (columns + 0.5 - width / 2 + 1j * (width / 2 - rows - 0.5)) * 4 / (width - 32)
    return found[abs(found - around) < within]


def test_figures_and_summary(kickabout, replay):
    code, output, errors = replay(log := kickabout.write(), "--json")
    result = json.loads(output)
    assert (code, errors) == (0, "")
    assert (result["score"], result["draws"], result["restarts"]) == ({"blue": 1, "red": 1}, 1, 1)
    assert result["goals"] == [
        {"time": 1, "team": "blue", "episode": 1, "seconds": 1, "robot": None, "own_goal": None},
        {"time": 4.2, "team": "red", "episode": 3, "seconds": 1, "robot": None, "own_goal": None},
    ]
    assert result["episodes"][1]["restarts"] == [{"seconds": 1, "spot": [0.75, 0.75]}]
    seconds, x, y = np.transpose(result["episodes"][2]["ball"])
    assert (x, y, seconds[-1]) == (pytest.approx(-1.6 * seconds), pytest.approx(0), 1)
    assert [robot["number"] for robot in result["robots"]] == [1, 2, 1]
    assert replay(log)[1].splitlines()[1:5] == [
        "Drawn 1–1; 1 draw, 1 restart; mean time to a goal 1.0 s",
        "  episode 1: goal for blue at 1.0 s, after 1.0 s",
        "  episode 2: drawn after 2.0 s, 1 restart",
        "  episode 3: goal for red at 4.2 s, after 1.0 s",
    ]
    assert "Drawn 0–0" in replay(kickabout.write(winners=["draw"]))[1]


def test_a_goal_counts_though_the_log_stops_before_the_end(kickabout):
    assert match_statistics(load_match([kickabout.write(winners=["red"], ends=False)]))["score"]["red"] == 1


def test_goals_and_restarts_in_two_logs_count_once(kickabout):
    whole, late = (
        kickabout.write(source="ros"),
        kickabout.write("late.mcap", source="ros", origin=3 * 10**7, ball=False),
    )
    merged, alone = (match_statistics(load_match(logs)) for logs in ([whole, late], [whole]))
    assert (merged["goals"], merged["episodes"], merged["warnings"]) == (alone["goals"], alone["episodes"], [])


@pytest.mark.parametrize(
    ("xs", "legs"),
    [
        ([0, 0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7], [[0, 0], [0.5, 0.6, 0.7]]),  # Carried to the spot by hand.
        ([0, 0, 0, -0.1, -0.7, -1.3], [[0, 0], [0, -0.1, -0.7, -1.3]]),  # Left where it was, then kicked at 6 m/s.
    ],
)
def test_a_carried_ball_leaves_no_path_and_a_kicked_one_does(kickabout, tmp_path, xs, legs):
    with LogWriter(path := tmp_path / "floor.mcap", kickabout.info()) as log:
        log.pose("blue1", 0, 1.0, 1.0, 0.0)
        log.event(15 * 10**7, Event(kind="restart", spot=(0.5, 0)))
        for tick, x in enumerate(xs):
            log.pose("ball", tick * 10**8, float(x), 0.0, 0.0)
    match = load_match([path])
    ball = ObjectTrack(match, match.episodes[0], "ball")
    assert [leg.position.tolist() for leg in ball.legs if len(leg) > 1] == legs


def test_the_report_is_to_scale_and_breaks_at_a_restart(kickabout):
    page = Page(kickabout.write())
    assert {"Drawn 1–1", "1–0", "blue at 1.0 s", "1–1", "red at 4.2 s"} <= set(page.texts)
    net = page.find("rect", "net red")[0]
    assert [float(net[key]) / 50 for key in ("x", "y", "width", "height")] == [3.5, 1.5, 0.5, 1]
    goal, draw, _ = page.find("path", "ball")
    np.testing.assert_allclose((points(goal)[[0, -1]] - 100) / 50, [[0, 0], [1.6, 0]])
    rolled, restarted = ((points({"d": leg}) - 100) / [50, -50] for leg in draw["d"].split("M")[1:])
    np.testing.assert_allclose([rolled[-1], restarted[0]], [[0.6, 0.6], [0.75, 0.75]])

    box, curve = page.find("rect", "floor")[0], points(page.find("path", "progress")[0])
    seconds, x = (curve / [float(box["width"]), -float(box["height"])] * [4.2, 4] + [0, 2]).T
    assert np.interp([0.5, 1.6, 3, 3.7], seconds, x) == pytest.approx([0.8, 0.55, 0.75, -0.8], abs=0.01)
    mark = page.find("circle", "goal red")[0]
    assert (float(mark["cx"]), mark["cy"]) == (float(box["width"]), page.find("path", "goal-line blue")[0]["d"][3:7])


def test_the_video(kickabout, tmp_path):
    write_video(load_match([kickabout.write(winners=["red", "draw"])]), tmp_path / "match.mp4")
    pictures = decode(tmp_path / "match.mp4")
    assert len(pictures) / 25 == pytest.approx(1 + 2 + 2 * 1.6, abs=0.1)
    rolling, goal, stuck, restarted = (pictures[number] for number in (10, 35, 66 + 20, 66 + 45))
    for colour, x in ((BLUE, -1.75), (RED, 1.75)):
        net = places(rolling, colour, x, 0.6)
        assert (abs(net.real).min(), abs(net.real).max(), net.imag.max()) == pytest.approx((1.5, 2, 0.5), abs=0.04)
    assert places(rolling, GOLD, -0.64, 0.07).size > 80 > places(rolling, GOLD, -0.8, 0.07).size
    row, trail, ahead = rolling.shape[0] - 272, 272 - round(0.3 * 128), 272 - round(1.0 * 128)
    assert rolling[row, trail, 0] > rolling[row, ahead, 0] + 80, "a trail behind the ball"

    assert places(rolling, WHITE, -1 - 0.9j, 0.03).size > places(rolling, WHITE, -0.9 - 1j, 0.03).size, "faces +y"
    one, two, red_one = (places(rolling, (13, 17, 26), x - 1.03j, 0.06).size for x in (-1, -0.5, 0))
    assert abs(one - red_one) < one - two, "a 2 takes more ink than a 1"

    def noted(picture):
        return [colour for colour in (BLUE, RED, GOLD, WHITE) if places(picture, colour, 1.85j, 0.5).size > 500]

    assert [noted(each) for each in (rolling, goal, stuck, restarted, pictures[-1])] == [[], [RED], [], [GOLD], [WHITE]]
    assert places(restarted, GOLD, 0.75 + 0.75j, 0.2).mean() == pytest.approx(0.75 + 0.75j, abs=0.02)
    assert restarted[row - round(0.675 * 128), 272 + round(0.675 * 128), 0] < 90, "no trail across the restart"


@pytest.mark.parametrize("teams", [(1, 0), (30, 25)])
def test_any_teams_and_no_ball(kickabout, replay, tmp_path, teams):
    log = kickabout.write(winners=["blue"], teams=teams, ball=False, arena=Arena(size=(40, 9), obstacles=0))
    code, output, errors = replay(log, "--video", tmp_path / "match.gif")
    assert (code, "Blue wins 1–0" in output, "no poses of 'ball'" in errors) == (0, True, True)
    assert "no path of the ball was logged" in Page(log).texts
    with Image.open(tmp_path / "match.gif") as clip:
        assert BLUE in {colour for _, colour in clip.convert("RGB").getcolors()}


def test_headers_that_make_no_sense(kickabout):
    with pytest.raises(RondoError, match="the name of another robot, an obstacle or the ball"):
        load_match([kickabout.write(robots=[Entrant(name="ball", team=0, radius=0.1)])])
    with pytest.raises(RondoError, match=r"soccer\.mcap describes a pitch that cannot be drawn: arena\.size"):
        Page(kickabout.write(arena=Arena(size=(1, 1), obstacles=0)))
