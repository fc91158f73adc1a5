"""Hide-and-seek in a log."""

import json

import numpy as np
import pytest

from rondo_launch.cli import main
from rondo_launch.recipes.recipe import load_recipe
from rondo_replay.games.hide_and_seek.sightings import sightings
from rondo_replay.games.hide_and_seek.view import HideAndSeekView
from rondo_replay.match.match import load_match
from rondo_sim.backends import Compute
from rondo_sim.run.match import play


@pytest.fixture(scope="module")
def log(tmp_path_factory):
    path, recipe = tmp_path_factory.mktemp("hiding") / "match.mcap", load_recipe("hide-and-seek", ["arena.size=[3,3]"])
    play(recipe, "scripted", "none", 40, 0, Compute("planar"), path)
    return path


def test_replay_finds_the_sightings_that_ended_each_episode_and_none_sooner(log):
    match = load_match([log])
    won = [episode for episode in match.episodes if episode.winner == "blue"]
    assert won and match.info.arena.walls
    for episode in won:
        times = np.linspace(episode.start, episode.end, round(10 * episode.seconds) + 1)
        witnesses = sightings(match, episode, times).sum(1)[:, 0]
        assert witnesses[-1] >= 2 > witnesses[:-1].max()


def test_the_figures_and_the_report_are_made(log, capsys, tmp_path):
    report = tmp_path / "report.html"
    main(["replay", str(log), "--json", "--report", str(report)])
    figures = json.loads(capsys.readouterr().out)
    assert 0 < figures["mean_seconds_to_sighting"] < figures["mean_seconds_to_capture"]
    assert "mean time to a first sighting" in report.read_text()


def test_the_video_lights_the_ground_that_a_seeker_sees_and_none_behind_a_wall(log):
    match = load_match([log])
    view, (x, y, length, width) = HideAndSeekView(match, (200, 200)), match.info.arena.walls[0]
    view._episode, across = match.episodes[0], 1 if length < width else 1j
    [outline] = view._in_sight(np.array([seeker := complex(x, y) - 0.2 * across]), np.zeros(1))
    reach = abs(outline - seeker)
    assert reach[0 if across == 1 else len(reach) // 4] == pytest.approx(0.2 - min(length, width) / 2, abs=0.02)
    assert 0.9 < reach.max() <= 1
