"""Logs from a live match."""

import threading

import numpy as np
import pytest

from rondo_core.controller import Decision
from rondo_core.errors import RondoError
from rondo_core.log.format import Event
from rondo_core.log.reader import read_log
from rondo_core.log.writer import LogWriter
from rondo_ros.inputs.bodies import Pose
from rondo_ros.recording.backlog import MOST_WAITING
from rondo_ros.recording.recording import Recording, decode_decision, encode_decision
from rondo_ros.referee.state import MatchState

STOP = Decision({}, np.zeros(2), fault="a test")


def playing(number):
    return MatchState(number=number, phase="playing", events=((1.0, Event(kind="start")),))


def test_matches_in_one_second_do_not_overwrite_each_other(deploy, tmp_path, monkeypatch):
    monkeypatch.setattr("time.strftime", lambda _: "noon")
    (tmp_path / "noon-blue1.mcap").write_text("precious")
    recording = Recording(tmp_path, "blue1", deploy().match_info())
    for number in (1, 2):
        recording.follow(playing(number), 1.0, [Pose("red1", 1.0, number, 0.0, 0.0)])
    recording.close(playing(2), 2.0)
    assert (tmp_path / "noon-blue1.mcap").read_text() == "precious"
    logs = [read_log(tmp_path / f"noon-blue1-{attempt}.mcap") for attempt in (2, 3)]
    assert [(log.complete, log.poses["red1"][0, 1], len(log.events)) for log in logs] == [
        (True, 1, 2),
        (True, 2, 2),
    ]


def test_a_result_that_comes_just_before_the_end_is_logged(deploy, tmp_path):
    recording = Recording(tmp_path, "blue1", deploy().match_info())
    recording.follow(playing(1), 1.0, [])
    events = (*playing(1).events, (2.0, Event(kind="end", winner="red")))
    recording.close(MatchState(number=1, phase="over", events=events), 2.1)
    assert read_log(recording.path).events == list(events)


def test_a_disk_that_stalls_holds_nothing_up_and_fills_no_memory(deploy, tmp_path, monkeypatch):
    disk, written = threading.Event(), []
    monkeypatch.setattr(LogWriter, "decision", lambda *_: written.append(disk.wait()))
    recording = Recording(tmp_path, "blue1", deploy().match_info())
    recording.follow(playing(1), 1.0, [])
    for _ in range(3 * MOST_WAITING):
        recording.decision("blue1", 1.0, STOP)
    assert not written
    assert "too slow" in recording.problem
    disk.set()
    recording.close(playing(1), 2.0)
    assert len(written) <= MOST_WAITING + 1
    assert read_log(recording.path).complete


def test_a_decision_crosses_the_network_exactly():
    readings = {"odometry": np.float32([1 / 3, np.nan]), "teammates": np.zeros((0, 5), np.float32)}
    readings["image"] = np.arange(240, dtype=np.uint8).reshape(8, 10, 3)
    number, time, decision = decode_decision(encode_decision(7, 1.5, Decision(readings, np.array([0.1, -2]), 3)))
    assert (number, time, decision.step, decision.fault, *decision.command) == (7, 1.5, 3, None, 0.1, -2)
    for name, values in readings.items():
        np.testing.assert_array_equal(decision.readings[name], values)
        assert decision.readings[name].dtype == values.dtype
    with pytest.raises(RondoError, match="does not hold a decision"):
        decode_decision("[]")


def test_what_a_game_drew_is_logged_within_the_match_by_a_clock_that_is_behind(deploy, tmp_path):
    recording, match = Recording(tmp_path, "blue1", deploy().match_info()), playing(1)
    recording.follow(match.model_copy(update={"memory": (0.5, 1.0)}), 0.98, [])
    recording.close(MatchState(number=1, phase="over", events=match.events, memory=(0.5, 1.0)), 2.0)
    assert read_log(recording.path).events[:2] == [*match.events, (1.0, Event(kind="memory", values=(0.5, 1.0)))]
