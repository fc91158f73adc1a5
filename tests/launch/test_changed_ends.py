"""The simulator's blue attacks +x, so it takes a log from the other end turned half round."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from rondo_core.log.format import Entrant, Event, MatchInfo
from rondo_core.log.writer import LogWriter
from rondo_launch.matches.restart import start_at
from rondo_launch.recipes.recipe import load_recipe
from rondo_policies.training.logged import LoggedMoments
from rondo_replay.match.match import load_match
from rondo_sim.backends import Compute
from rondo_sim.env.environment import Environment

RECIPE = load_recipe("soccer-1v1")


@pytest.fixture
def halves(tmp_path):
    """The same play at either end."""
    robots = [Entrant(name=name, team=team, radius=0.1) for team, name in enumerate(("blue1", "red1"))]
    info = MatchInfo(source="ros", game=RECIPE.game, arena=RECIPE.arena, robots=robots, control_rate=10)
    paths = [tmp_path / "first.mcap", tmp_path / "second.mcap"]
    for changed, path in enumerate(paths):
        with LogWriter(path, info) as log:
            log.event(0, Event(kind="start", changed_ends=bool(changed)))
            for step in range(41):
                for name, place in {"blue1": -0.9 + step / 50 + 0.2j, "red1": 0.8 - 0.3j, "ball": step / 99j}.items():
                    place, yaw = place * (-1) ** changed, step / 20 + np.pi * changed
                    turn = tuple(Rotation.from_euler("ZYX", [yaw, 0.2, 0.1]).as_quat(scalar_first=True))
                    log.pose(name, step * 10**8, place.real, place.imag, yaw, z=0.01, orientation=turn)
    return paths


def test_play_goes_on_from_the_same_moment(halves):
    first, second = (start_at(load_match([path]), 2, RECIPE, ["scripted"] * 2) for path in halves)
    assert first.layout[0][0, 0] == pytest.approx(-0.5 + 0.2j)
    for ours, theirs in zip((*first.layout, first.spin), (*second.layout, second.spin), strict=True):
        np.testing.assert_allclose(ours, theirs, atol=1e-6)
    assert abs((first.attitude[:, 1:] * second.attitude[:, 1:]).sum(1)) == pytest.approx(1)


def test_training_starts_from_the_same_moments(halves):
    first, second = (LoggedMoments([str(path)], Environment(RECIPE, 2, 0, Compute())).draw(9) for path in halves)
    for name in ("position", "heading", "velocity"):
        np.testing.assert_allclose(getattr(first, name), getattr(second, name), atol=1e-6)
