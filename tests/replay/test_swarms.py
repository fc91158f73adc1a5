"""Failures, drones, and matches too large to give each robot its own topics."""

import json

import numpy as np
import pytest

from rondo_core.arena import Arena
from rondo_core.errors import RondoError
from rondo_core.games.pursuit import PursuitRules
from rondo_core.log.format import Entrant, Event, MatchInfo
from rondo_core.log.writer import LogWriter
from rondo_core.rules import robot_names
from rondo_replay.analysis.verification import verify
from rondo_replay.drawing.colours import TEAMS, WHITE
from rondo_replay.drawing.frames import match_frames
from rondo_replay.drawing.shots import busiest
from rondo_replay.games.pursuit.view import CAPTURED, ArenaView
from rondo_replay.match.match import load_match
from rondo_replay.video.overhead import Overhead
from rondo_replay.video.video import write_video
from tests.replay.outputs import Page, decode

SIDE = 60


def home(robot):
    return complex(robot % 20 * 2.5 - 24, robot // 20 * 5 - 24)


def march(path, size=100, z=0.0, **entry):
    """`size` a side on a grid, driving along +x at 0.2 m/s for 2 s.

    At 0.5 s the first two blue robots fail, and at 1 s the last quarter of red is captured.
    """
    names = robot_names((size, size))
    robots = [Entrant(name=name, team=int("red" in name), **{"radius": 0.1} | entry) for name in names]
    game, arena = PursuitRules(seconds=2, remove_captured=True), Arena(size=(SIDE, SIDE), obstacles=0)
    stops = np.array([5, 5, *[20] * (2 * size - 2 - size // 4), *[10] * (size // 4)])
    start = np.array([home(robot) for robot in range(2 * size)])
    with LogWriter(path, MatchInfo(source="simulation", game=game, arena=arena, robots=robots, control_rate=10)) as log:
        log.event(0, Event(kind="start"))
        for step in range(21):
            poses = np.tile([0, 0, z, 1.0, 0, 0, 0], (2 * size, 1))
            poses[:, 0], poses[:, 1] = start.real + 0.02 * np.minimum(step, stops), start.imag
            log.poses("robots", step * 10**8, poses)
            for name in np.array(names)[(stops == step) & (step < 20)].tolist():
                pair = ("capture", ("blue3", name)) if "red" in name else ("failure", (name,))
                log.event(step * 10**8, Event(kind=pair[0], robots=pair[1]))
        log.event(2 * 10**9, Event(kind="end", winner="red"))
    return path


def test_figures_count_only_the_time_in_play(tmp_path, replay):
    result = json.loads(replay(log := march(tmp_path / "swarm.mcap"), "--json")[1])
    robots = {robot["name"]: robot for robot in result["robots"]}
    assert (result["captured_fraction"], result["warnings"]) == (0.25, [])
    assert result["episodes"][0]["failures"] == [{"seconds": 0.5, "robot": name} for name in ("blue1", "blue2")]
    columns = ("failures", "captures", "distance", "mean_speed")
    assert [[robots[name][key] for key in columns] for name in ("blue1", "blue3", "red100")] == [
        [1, 0, 0.1, 0.2],
        [0, 25, 0.4, 0.2],
        [0, 0, 0.2, 0.2],
    ]
    assert "100 blue: on average 0.4 m at 0.20 m/s, 2 failures" in replay(log)[1]


def test_the_report_has_a_dot_for_each_robot_and_a_row_for_each_team(tmp_path):
    page = Page(march(tmp_path / "swarm.mcap"))
    kinds = ("dots blue", "dots red", "dots aim", "failures crowd")
    assert [page.find("path", kind)[0]["d"].count("M") for kind in kinds] == [98, 75, 25, 2]
    assert len(page.find("tr")) == 3 + 2
    assert "25.0%" in page.texts


def test_a_small_teams_report_names_who_failed(tmp_path):
    page = Page(march(tmp_path / "few.mcap", size=4))
    assert page.find("path", "failures")[0]["d"].count("M") == 2
    assert "Failures" in page.texts
    assert "won by red after 2.0 s, 1 capture, 2 failures" in page.texts


def test_every_robot_shows_in_its_place_and_its_state(tmp_path):
    match = load_match([march(tmp_path / "swarm.mcap")])
    view, frames = ArenaView(match, (932, 932)), list(match_frames(match, 25, 0.8))
    view.draw(frames[0])
    assert [count.number for count in view.counts()] == [100, 0, 100, 0]
    picture = np.asarray(view.draw(frames[50])).astype(int)
    assert {count.label: count.number for count in view.counts()} == {
        "pursuing": 98,
        "failed": 2,
        "free": 75,
        "captured": 25,
    }
    states = [(WHITE, 0.1)] * 2 + [(TEAMS[0], 0.4)] * 98 + [(TEAMS[1], 0.4)] * 75 + [(CAPTURED.colour, 0.2)] * 25
    for robot, (colour, driven) in enumerate(states):
        x, y = round(466 + 15 * (home(robot).real + driven)), round(466 - 15 * home(robot).imag)
        assert abs(picture[y - 3 : y + 4, x - 3 : x + 4] - colour).max(2).min() < 30, robot


def test_the_close_up_magnifies_where_captures_are(tmp_path):
    match = load_match([march(tmp_path / "swarm.mcap")])
    film = Overhead(match, ArenaView, 544)
    beside = np.asarray(film.draw(next(match_frames(match, 25, 0.8))))[:, 924:]
    blue, red = ((beside == colour).all(2).sum() for colour in TEAMS)
    assert blue == 0
    assert red > 100, "an evader, where a dot has 20 pixels"


def test_a_shot_holds_the_most_and_stays_in_the_arena():
    places = np.array([-20, -20.5, 29 + 9j, 29.5 + 10j, 28 + 11j, np.nan])
    assert busiest(places, np.ones(6), 6, (60, 60)) == pytest.approx(27 + 10j)
    assert busiest(places, np.array([2, 2, 1, 1, 1, 9]), 6, (60, 60)) == pytest.approx(-20.25)


def test_a_swarm_fits_a_gifs_palette(tmp_path):
    match = load_match([march(tmp_path / "swarm.mcap")])
    match.episodes[0].end, match.episodes[0].winner = 0.1, None
    write_video(match, tmp_path / "swarm.gif")
    picture = decode(tmp_path / "swarm.gif")[0]
    assert all((picture == colour).all(2).sum() > 300 for colour in TEAMS)


def test_a_soccer_swarm_keeps_its_pitch_and_ball(kickabout, replay):
    log = kickabout.write(teams=(40, 40), winners=["blue"])
    assert Page(log).find("path", "dots blue")[0]["d"].count("M") == 40
    assert json.loads(replay(log, "--json")[1])["episodes"][0]["ball"][-1] == [1, 1.6, 0]


def test_verifying_says_that_readings_were_not_logged(tmp_path):
    with pytest.raises(RondoError, match=r"swarm\.mcap has no readings.*over 64 robots, and this has 200"):
        verify(load_match([march(tmp_path / "swarm.mcap")]), policy=None)


@pytest.mark.parametrize(("z", "rotors"), [(0.6, True), (0.0, False)])
def test_a_drone_has_four_rotors_and_a_target_is_a_disc(tmp_path, z, rotors):
    match = load_match([march(tmp_path / "few.mcap", size=4, z=z, holonomic=True, radius=0.1)])
    view = ArenaView(match, (200, 200), span=0.4)
    view.look_at(home(2))
    body = np.asarray(view.draw(next(match_frames(match, 25, 0.8))))[..., 2] > 150
    corners, between = body[[78, 78, 122, 122], [78, 122, 78, 122]], body[[57, 143, 100], [100, 100, 57]]
    assert corners.all()
    assert between.tolist() == [not rotors] * 3
