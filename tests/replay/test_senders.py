"""Each sender in a bag has its own clock. The robot obeys after 0.1 s, whatever the clocks say."""

import json

import numpy as np
import pytest

from rondo_replay.match.bags.stamps import clock_offsets, sending_times, without_outliers
from tests.replay.bags import obedient, write_bag


def timed(stamps, arrivals):
    return sending_times(stamps, arrivals, clock_offsets(without_outliers(stamps, arrivals), arrivals))


def ahead(seconds):
    return lambda _: seconds


CASES = {
    "driver ahead": ({"driver": ahead(0.3)}, {"blue1": 0.3}),
    "driver behind": ({"driver": ahead(-3600), "commander": "zero"}, {"blue1": -3600}),
    "a little": ({"driver": ahead(-0.03), "commander": "none"}, {"blue1": -0.03}),
    "commander": ({"commander": ahead(-0.4)}, {"the commands to blue1": -0.4}),
    "onboard": ({"driver": ahead(2), "commander": ahead(2)}, {"blue1": 2}),
    "all": (
        {"driver": ahead(0.78), "commander": ahead(0.04), "mocap": ahead(-0.2)},
        {"blue1": 0.78, "the commands to blue1": 0.04, "motion capture": -0.2},
    ),
    "drift": ({"driver": lambda time: 0.5 + time / 2000}, {"blue1": 0.503}),
    "step": ({"mocap": lambda time: 0.4 * (time < 5)}, {}),
    "outliers": ({"driver": lambda time: 0.5 * (round(100 * time) % 400 == 202)}, {}),
    "a burst": ({"driver": lambda time: 2 + 0.3 * (3 < time < 3.5)}, {"blue1": 2}),
}


@pytest.mark.parametrize(("clocks", "offsets"), CASES.values(), ids=CASES)
def test_the_delay_does_not_depend_on_the_clocks(tmp_path, replay, clocks, offsets):
    bag = write_bag(tmp_path / "run", obedient(12, transit=0.04, **clocks))
    profile = "turtlebot3-twist" if clocks.get("commander") == "none" else "turtlebot3"
    result = json.loads(replay(bag, "--profile", profile, "--json")[1])
    assert result["robots"][0]["delay"] == pytest.approx(0.1, abs=0.006)
    found = {each["robot"]: each["offset"] for each in result["logs"][0]["robot_clocks"]}
    assert found == pytest.approx(offsets, abs=0.003)
    assert sum("it is corrected" in line for line in result["warnings"]) == sum(abs(x) > 0.05 for x in offsets.values())


@pytest.mark.parametrize("seed", range(5))
def test_a_clock_is_followed_for_an_hour_through_drift_steps_and_congestion(seed):
    rng, sent = np.random.default_rng(seed), np.arange(0, 3600, 0.05)
    error = rng.uniform(-5, 5) + rng.uniform(-2e-4, 2e-4) * sent + rng.uniform(-2, 2) * (sent > rng.uniform(60, 3500))
    congested = sent % 100 > 97
    arrivals = np.maximum.accumulate(sent + 0.001 + rng.exponential(0.005, len(sent)) + 0.3 * congested)
    times, astray = timed(sent + error, arrivals)
    assert np.quantile(abs(times - sent), 0.999) < 0.003
    assert not astray.any()


@pytest.mark.parametrize("size", [0.08, 0.5, 3600, -0.6])
def test_outliers_are_timed_by_their_arrival_and_move_no_other_message(size):
    rng, sent = np.random.default_rng(0), np.arange(0, 60, 0.02)
    arrivals, wrong = sent + rng.uniform(0, 0.008, len(sent)), np.zeros(len(sent), bool)
    wrong[[1, 150, 300, 301, *range(900, 920), 2200, 2999]] = True
    wrong[1] = size > 0
    times, astray = timed(sent + 7 + sent / 5000 + 0.3 * (sent > 30) + size * wrong, arrivals)
    assert np.array_equal(astray, wrong) and np.array_equal(times[wrong], arrivals[wrong])
    judged = ~wrong & (abs(sent - 30) > 0.1)  # At the step, too few messages tell of the clock.
    np.testing.assert_allclose(times[judged], sent[judged], atol=0.002)


def test_a_stamp_that_is_never_renewed_is_of_no_use():
    arrivals, stamps = np.arange(0, 30, 0.1), np.full(300, 7.0)
    np.testing.assert_allclose(timed(stamps, arrivals)[0], arrivals)
