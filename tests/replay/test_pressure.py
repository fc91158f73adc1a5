"""Encirclement and near misses. The evader stands at the centre, and the capture radius is 0.3 m."""

import numpy as np
import pytest

from rondo_core.log.format import Event
from rondo_core.log.writer import LogWriter
from rondo_replay.match.match import load_match
from rondo_replay.report.statistics import match_statistics


@pytest.fixture
def press(chase, tmp_path):
    """Each pursuer goes straight between its places, which are 1 s apart."""

    def figures(*pursuers, winner="red", failed=None):
        names, seconds = [f"blue{number + 1}" for number in range(len(pursuers))], max(np.size(pursuers[0]) - 1, 1)
        with LogWriter(path := tmp_path / "press.mcap", chase.info(names=(*names, "red1"))) as log:
            log.event(0, Event(kind="start"))
            for step in range(10 * seconds + 1):
                for name, places in zip([*names, "red1"], [*pursuers, 0], strict=True):
                    place = np.interp(step / 10, range(np.size(places)), np.atleast_1d(places))
                    log.pose(name, step * 10**8, place.real, place.imag, 0.0)
            if failed:
                log.event(10**7, Event(kind="failure", robots=(failed,)))
            if winner == "blue":
                log.event(seconds * 10**9, Event(kind="capture", robots=("blue1", "red1")))
            log.event(seconds * 10**9, Event(kind="end", winner=winner))
        return match_statistics(load_match([path]))

    return figures


@pytest.mark.parametrize(
    ("pursuers", "encirclement"),
    [
        ([1], 0),
        ([-1 + 1j, -1 - 1j], 0.25),
        (np.exp(2j * np.pi * np.arange(3) / 3), 0.667),
        ([*np.exp(2j * np.pi * np.arange(8) / 8)], 0.875),
        ([1.9, -1.9j, *np.exp(1j * np.linspace(np.pi / 2, np.pi, 8))], 0.25),
    ],
)
def test_encirclement(press, pursuers, encirclement):
    result = press(*pursuers)
    assert (result["encirclement"], result["surrounded_share"]) == (encirclement, encirclement > 0.5)


def test_a_failed_pursuer_closes_no_gap(press):
    assert press([1, 0.3], 1j, -1, -1j, winner="blue", failed="blue4")["encirclement_at_capture"] == 0.5


@pytest.mark.parametrize(("winner", "times"), [("blue", [1, 5]), (None, [1, 5]), ("red", [1, 5, 9])])
def test_a_near_miss_is_an_approach_that_the_evader_outlasts(press, winner, times):
    result = press([1, 0.4, 1, 0.44, 0.55, 0.35, 0.7, 0.5, 0.7, 0.31], -1.5, winner=winner)
    misses = [event for event in result["events"] if event["kind"] == "near miss"]
    assert [each["time"] for each in misses] == times
    assert (misses[1]["robot"], misses[1]["detail"]) == ("blue1", "0.35 m from red1")
    assert [robot["near_misses"] for robot in result["robots"]] == [len(times), 0, len(times)]
