"""A logged scan is drawn where its robot saw it."""

import math

import numpy as np
import pytest

from rondo_core.arena import Arena
from rondo_core.controller import Decision
from rondo_core.games.pursuit import PursuitRules
from rondo_core.log.format import Entrant, Event, MatchInfo
from rondo_core.log.writer import LogWriter
from rondo_replay.drawing.frames import match_frames
from rondo_replay.games import game_of
from rondo_replay.match.match import load_match
from tests.replay.test_viewer import Recording, own_environment  # noqa: F401

SCAN = np.array([[0.8, 0, 1], [0, 0.3, 0], [-0.4, -0.5, 1]], np.float32)


@pytest.fixture
def log(tmp_path):
    """blue1 stands at (0.5, 0) and faces along y, so its returns lie at (0.5, 0.8) and (1, -0.4)."""
    robots = Entrant(name="blue1", team=0, radius=0.1), Entrant(name="red1", team=1, radius=0.1)
    info = MatchInfo(source="ros", game=PursuitRules(), arena=Arena(obstacles=0), robots=robots, control_rate=10)
    with LogWriter(path := tmp_path / "match.mcap", info) as writer:
        writer.event(0, Event(kind="start"))
        for time in range(0, 10**9, 10**8):
            writer.pose("blue1", time, 0.5, 0, math.pi / 2)
            writer.pose("red1", time, -1, -1, 0)
            writer.decision("blue1", time, Decision({"scan": SCAN}, np.zeros(2)))
    return path


def test_in_a_video(log):
    match = load_match([log])
    view = game_of(match).view(match, (400, 400))
    picture = view.draw([*match_frames(match, 10, 0)][4])
    pixels = [view.pixel(place) for place in (0.5 + 0.8j, 1 - 0.4j, 0.2 + 0j)]
    assert [picture.getpixel((int(each.real), int(each.imag)))[2] > 200 for each in pixels] == [True, True, False]


def test_in_the_viewer(log):
    recording, entity = Recording(log), "/arena/robots/blue1/scan"
    place, turn = recording.pose(0.5, entity)
    points = place + turn.apply(recording.at(0.5, entity, "Points3D:positions"))
    assert points[:, :2] == pytest.approx(np.array([[0.5, 0.8], [1, -0.4]]), abs=1e-5)
