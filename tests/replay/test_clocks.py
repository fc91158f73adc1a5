"""Clocks that differ or jump, and times with nothing logged."""

import cmath

import numpy as np
import pytest

from rondo_core.controller import Decision
from rondo_core.errors import RondoError
from rondo_core.log.format import Event
from rondo_core.log.writer import LogWriter
from rondo_replay.match.match import load_match
from rondo_replay.report.statistics import match_statistics
from rondo_replay.report.summary import describe_match

EPOCH = 1_798_000_000


@pytest.fixture
def wander(chase, tmp_path):
    """Writes 6 s in which blue1 spirals outwards. `clock` gives the log's time, and `own` the steps'."""

    def write(name, clock=lambda t: t, own=None, robot="blue1", phase=0.0, poses=True, events=True, skip=(), turn=0.7):
        noise, own = np.random.default_rng(len(name)), own or clock
        with LogWriter(tmp_path / name, chase.info(source="ros")) as log:
            for step in (step for step in range(61) if step not in skip):
                when = step / 10 + phase
                place = cmath.rect(0.3 + when / 20, turn * when) + complex(*noise.normal(0, 0.0003, 2))
                time = round((EPOCH + clock(when)) * 1e9)
                for body, at in (("blue1", place), ("blue2", 1j), ("red1", 1), ("obstacle1", -1)) if poses else ():
                    log.pose(body, time, at.real, at.imag, 0.0)
                if events and step in (0, 60):
                    capture, end = Event(kind="capture", robots=("blue1", "red1")), Event(kind="end", winner="blue")
                    for event in (capture, end) if step else (Event(kind="start"),):
                        log.event(time, event)
                log.decision(robot, round((EPOCH + own(when)) * 1e9), Decision({}, np.zeros(2), step))
        return tmp_path / name

    return write


def figures(*paths):
    return match_statistics(load_match(list(paths)))


@pytest.mark.parametrize("offset", [0, 0.123, -2.5, 86_400.037])
def test_an_offset_is_found_from_other_samples_of_the_same_motion(wander, offset):
    other = wander("second.mcap", lambda t: t + offset, robot="blue2", phase=0.04, events=False)
    result = match_statistics(match := load_match([wander("first.mcap"), other]))
    assert [log["clock_basis"] for log in result["logs"]] == ["reference", "poses"]
    assert result["logs"][1]["clock_offset"] == pytest.approx(offset, abs=0.003)
    assert result["seconds"] == pytest.approx(6.04, abs=0.005)
    assert len(result["warnings"]) == bool(offset)
    assert ("s behind, by the shared poses" in describe_match(match)) == (offset < 0)


def test_a_log_without_poses_is_set_by_its_events(wander):
    result = figures(wander("blind.mcap", lambda t: t - 300, robot="blue2", poses=False), wander("first.mcap"))
    assert [result["logs"][0][key] for key in ("clock_offset", "clock_basis")] == [-300, "events"]
    assert (result["score"]["blue"], result["robots"][1]["control_rate"]) == (1, 10)


def test_another_match_is_not_bent_to_fit(wander):
    with pytest.raises(RondoError, match="different matches"):
        figures(wander("first.mcap"), wander("second.mcap", lambda t: t + 100, turn=-0.7))


def test_a_robot_whose_clock_is_not_the_referees(wander):
    result = figures(wander("first.mcap", own=lambda t: t + 55))
    assert (result["logs"][0]["robot_clocks"], result["seconds"]) == ([{"robot": "blue1", "offset": 55}], 6)
    assert "the clock of 'blue1' is 55.000 s ahead" in result["warnings"][0]


@pytest.mark.parametrize("size", [-2, 30, 10**8])
@pytest.mark.parametrize("only_the_robots", [False, True])
def test_a_jump_is_named_and_taken_out(wander, size, only_the_robots):
    def jumping(time):
        return time + size * (time > 2.95)

    result = figures(wander("other.mcap", own=jumping) if only_the_robots else wander("other.mcap", jumping))
    whole = figures(wander("whole.mcap"))
    assert result["logs"][0]["clock_jumps"] == [{"time": 3, "seconds": size}]
    assert f"its clock jumps {'back' if size < 0 else 'forward'}" in result["warnings"][0]
    assert (result["episodes"], result["robots"]) == (whole["episodes"], whole["robots"])


def test_a_gap_is_named_and_another_log_fills_it(wander):
    holed = wander("holed.mcap", skip=range(20, 45))
    result = figures(holed)
    assert result["warnings"] == [
        "a gap in the poses of 'blue1', 'blue2', 'red1' from 1.9 s to 4.5 s",
        "a gap in the steps of 'blue1' from 1.9 s to 4.5 s",
    ]
    assert (result["seconds"], result["robots"][0]["missed_steps"]) == (6, 25)
    result = figures(holed, wander("other.mcap", skip=[*range(10), *range(46, 61)], events=False))
    assert (result["warnings"], result["robots"][0]["missed_steps"]) == ([], 0)
