"""Delay, missed steps and dropped readings, of a robot that does just as it was told some time before."""

import numpy as np
import pytest

from rondo_core.controller import Decision
from rondo_core.log.format import Entrant
from rondo_core.log.writer import LogWriter
from rondo_replay.match.match import load_match
from rondo_replay.report.statistics import match_statistics


@pytest.fixture
def obey(chase, tmp_path):
    """For 10 s, integrated by the millisecond. The sets name the steps at which each thing goes wrong."""

    def figures(delay=0, joints=(), lag=0, phase=0, deaf=False, unposed=(), missed=(), frozen=(), stale=()):
        random = np.random.default_rng(0)
        commands = random.uniform([0, -2], [0.2, 2], (101, 2))
        done = np.repeat(random.permutation(commands) if deaf else commands, 100, 0)
        done = np.vstack([np.zeros((delay, 2)), done])
        if lag:
            done = np.column_stack([np.convolve(each, np.exp(-np.arange(600) / lag) / lag) for each in done.T])
        yaw = np.append(0, np.cumsum(done[:, 1])) / 1000
        place = np.append(0, np.cumsum(done[:, 0] * np.exp(1j * yaw[1:]))) / 1000
        robots = [Entrant(name="blue1", team=0, radius=0.1, joints=joints), Entrant(name="red1", team=1, radius=0.1)]
        with LogWriter(path := tmp_path / "obey.mcap", chase.info(source="ros", robots=robots)) as log:
            for step in (step for step in range(101) if step not in missed):
                time, now = step * 10**8, 100 * step
                if step not in unposed:
                    log.pose(
                        "blue1",
                        time + phase * 10**6,
                        place[now + phase].real,
                        place[now + phase].imag,
                        yaw[now + phase],
                    )
                if joints:
                    log.joints("blue1", time, joints, done[max(now - 50, 0) : now + 50].mean(0))
                frame = np.full((16, 16, 3), step - (step in frozen), np.uint8)
                fault = "odometry is stale" if step in stale else "watchdog is stale" if step == 99 else None
                log.decision("blue1", time, Decision({"image": frame}, commands[step], step, fault))
        return match_statistics(load_match([path], pixels=False))["robots"][0]

    return figures


@pytest.mark.parametrize(("delay", "joints"), [(0, ()), (37, ()), (240, ()), (80, ("hip", "knee"))])
def test_the_delay_is_found_within_a_step(obey, delay, joints):
    assert obey(delay, joints)["delay"] == pytest.approx(delay / 1000, abs=0.003)


@pytest.mark.parametrize("phase", [0, 50])
def test_the_motors_lag_is_part_of_it_wherever_the_poses_fall_in_a_step(obey, phase):
    half_done, mean = 0.03 + 0.05 * np.log(2), 0.03 + 0.05
    assert half_done <= obey(30, lag=50, phase=phase)["delay"] <= mean


def test_motion_that_does_not_follow_the_commands_has_no_delay(obey):
    assert obey(deaf=True)["delay"] is None


def test_each_way_to_lose_a_reading_counts_once(obey):
    robot = obey(50, unposed={10, 11, 12, 30}, frozen={20, 30}, stale={12, 40}, missed={60, 61, 62})
    assert (robot["dropped_readings"], robot["missed_steps"], robot["control_rate"]) == (6, 3, 9.7)
    assert robot["delay"] == pytest.approx(0.05, abs=0.003)
