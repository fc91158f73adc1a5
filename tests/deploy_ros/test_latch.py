"""The emergency stop's latch, on disks that work, refuse and stall."""

import os
import threading
from pathlib import Path

import pytest

from rondo_ros.control.latch import Latch, latch_paths


@pytest.fixture(autouse=True)
def folders(tmp_path, monkeypatch):
    monkeypatch.setenv("ROS_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("TMPDIR", str(tmp_path / "temporary"))
    monkeypatch.delenv("ROS_DOMAIN_ID", raising=False)


def start(name="blue1", simulated=False):
    return Latch(*latch_paths(name, simulated))


def change(latched):
    latch = start()
    latch.set(latched)
    latch.close()
    return latch


def test_it_holds_for_one_robot_in_one_domain_until_it_is_released(monkeypatch):
    assert not start().latched
    assert change(True).problem is None
    assert (start().latched, start("blue2").latched, start(simulated=True).latched) == (True, False, False)
    monkeypatch.setenv("ROS_DOMAIN_ID", "7")
    assert not start().latched
    change(False)
    monkeypatch.setenv("ROS_DOMAIN_ID", "0")
    assert start().latched
    change(False)
    assert not start().latched


def test_it_says_what_would_lose_a_latch_that_it_cannot_store(tmp_path):
    (tmp_path / "home").write_text("no folder")
    assert change(True).problem.startswith("a reboot would release the emergency stop: cannot write")
    assert start().latched
    assert change(False).problem is None and not start().latched


def test_with_nowhere_to_write_it_still_latches(tmp_path):
    for name in ("home", "temporary"):
        (tmp_path / name).write_text("no folder")
    latch = change(True)
    assert latch.latched and latch.problem.startswith("a restart would release")


def test_a_release_that_cannot_be_stored_is_reported(monkeypatch):
    def refuse(*_, **__):
        raise OSError(30, "Read-only file system")

    change(True)
    monkeypatch.setattr(Path, "unlink", refuse)
    latch = change(False)
    assert not latch.latched and "would latch the emergency stop again" in latch.problem and start().latched


def test_it_does_not_wait_for_a_disk_that_stalls(monkeypatch):
    recovered, latch = threading.Event(), start()
    monkeypatch.setattr(os, "fsync", lambda _: recovered.wait())
    for latched in (True, False, True):
        latch.set(latched)
        latch.wait(0.01)
        assert latch.latched == latched
    recovered.set()
    latch.close()
    assert start().latched
