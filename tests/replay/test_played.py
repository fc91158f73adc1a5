"""What `rondo play` logs of swarms, drones and trackers, held against what the simulator itself knew."""

import numpy as np
import pytest

from rondo_core.rules import BLUE
from rondo_launch.recipes.recipe import load_recipe
from rondo_replay.match.match import load_match
from rondo_replay.report.statistics import match_statistics
from rondo_sim.backends import Compute
from rondo_sim.run.match import play
from rondo_sim.tasks.tracking.task import Tracking


def played(tmp_path, recipe, seconds, *settings):
    scenario, path = load_recipe(recipe, [f"game.seconds={seconds}", *settings]), tmp_path / "match.mcap"
    play(scenario, "scripted", "scripted", seconds, 0, Compute.choose("mujoco", "cpu"), path)
    return load_match([path])


def test_a_swarm_is_logged_whole_in_few_bytes(tmp_path):
    match = played(
        tmp_path, "pursuit-swarm", 6, "teams=[60,20]", "failures=0.25", "game.capture_radius=0.6", "opponent_speed=0.2"
    )
    (episode,) = match.episodes
    assert match.warnings == []
    assert (tmp_path / "match.mcap").stat().st_size < 25 * 80 * 61
    assert len(episode.failed_at()) == len(episode.failures) == 15
    tracks = [match.tracks[robot.name] for robot in match.team(BLUE)]
    steps = np.array([np.diff(track.position) / track.heading[1:] for track in tracks])[:, -30:]
    failed = np.array([robot.name in episode.failed_at() for robot in match.team(BLUE)])
    assert np.median(abs(steps[failed])) < 0.001
    assert np.median(abs(steps[~failed].real)) > 5 * np.median(abs(steps[~failed].imag)), "wheels do not skid"
    assert episode.captures
    for capture in episode.captures:
        pursuer, evader = match.places(episode, dict.fromkeys((capture.pursuer, capture.evader), capture.time))
        assert abs(pursuer - evader) <= 0.601


def test_a_drone_that_fails_lands_and_is_no_longer_commanded(tmp_path):
    match = played(tmp_path, "pursuit-crazyflie", 2, "failures=0.34")
    (failure,) = match.episodes[0].failures
    for robot in match.info.robots:
        height, last = match.tracks[robot.name].attitude[-1, 0], match.decisions[robot.name][-1][0]
        assert match.flies(robot)
        if robot.name == failure.robot:
            assert height < 0.3
            assert last < failure.time
        else:
            assert (height, last) == pytest.approx((0.6, 1.9), abs=0.05)


def test_tracking_figures_are_the_games_own(tmp_path, monkeypatch):
    judge, known = Tracking.step, []

    def judging(game, state):
        verdict, fresh = judge(game, state), game.world.fresh
        if not fresh[0]:
            known.append({name: float(values[0]) for name, (values, _) in game.figures(fresh).items()})
        return verdict

    monkeypatch.setattr(Tracking, "step", judging)
    figures = match_statistics(played(tmp_path, "tracking", 15, "teams=[2,12]", "game.sensor_range=2"))
    assert figures["mean_log_det"] == pytest.approx(np.mean([each["mean_log_det"] for each in known]), abs=1e-3)
    assert 0 < figures["episodes"][0]["lost"] == round(12 * (1 - known[-1]["tracked_fraction"]))
