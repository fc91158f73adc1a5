"""How long a robot takes to do as it is told: the shift in time that best lays its commands over its motion."""

import numpy as np

from rondo_core.controller import JOINT_ANGLES
from rondo_core.log.format import Entrant
from rondo_core.log.steps import COMMAND
from rondo_replay.match.match import Match

EARLIEST, LATEST = -0.1, 0.6
"""The shifts that are tried, in seconds. A best one at either end is no answer."""
LEAST_WINDOWS, MOST_WINDOWS = 30, 4000
LEAST_CORRELATION = 0.5
WIDENING = 5
"""Motion is averaged over so many samples. Over one, the answer would depend on where the samples fall in a step."""

Trajectory = tuple[np.ndarray, np.ndarray, np.ndarray]
"""The starts and the ends of windows of time, and the robot's mean motion in each, in its command's columns."""


def response_delay(match: Match, robot: Entrant) -> float | None:
    """None if its commands hardly change, or its motion does not follow them."""
    time, commands = match.decisions[robot.name].series(COMMAND, (len(robot.joints) or 2,))
    if len(time) < LEAST_WINDOWS:
        return None
    start, end, moved = _widened(*_motion(match, robot))
    # Between the episodes, and across missing steps, it is not known what the robot was doing.
    gaps = np.diff(time) > 2.5 / match.info.control_rate
    edges = [time[0], *time[:-1][gaps], *time[1:][gaps], time[-1], *(episode.start for episode in match.episodes)]
    breaks = np.sort(edges)
    unbroken = np.searchsorted(breaks, start - LATEST) == np.searchsorted(breaks, end - EARLIEST)
    stepping = np.append(~gaps, False)[np.searchsorted(time, start) - 1]
    usable = np.flatnonzero(unbroken & stepping & np.isfinite(moved).all(1))
    if len(usable := usable[:: 1 + len(usable) // MOST_WINDOWS]) < LEAST_WINDOWS:
        return None
    start, end, moved = start[usable], end[usable], moved[usable] - moved[usable].mean(0)
    commands = np.nan_to_num(commands, posinf=0, neginf=0)
    totals = np.vstack([0 * commands[:1], np.cumsum(commands[:-1] * np.diff(time)[:, None], 0)])

    def total(until: np.ndarray) -> np.ndarray:
        step = (np.searchsorted(time, until, "right") - 1).clip(min=0)
        return totals[step] + commands[step] * (until - time[step])[:, None]

    def correlation(shift: float) -> float:
        told = (total(end - shift) - total(start - shift)) / (end - start)[:, None]
        told -= told.mean(0)
        varied = (told.std(0) > 1e-4) & (moved.std(0) > 1e-6)
        each = (told * moved).mean(0)[varied] / (told.std(0) * moved.std(0))[varied]
        return float(each.mean()) if varied.any() else 0.0

    rough = max(np.linspace(EARLIEST, LATEST, 29), key=correlation)
    if rough in (EARLIEST, LATEST):
        return None
    best = max(rough + np.arange(-20, 21, 2) / 1000, key=correlation)
    return float(best) if correlation(best) >= LEAST_CORRELATION else None


def _widened(start: np.ndarray, end: np.ndarray, moved: np.ndarray) -> Trajectory:
    count = max(len(start) - WIDENING + 1, 0)
    parts = [slice(first, first + count) for first in range(WIDENING)]
    seconds = (end - start)[:, None]
    mean = np.sum([moved[part] * seconds[part] for part in parts], 0) / np.sum([seconds[part] for part in parts], 0)
    return start[parts[0]], end[parts[-1]], mean


def _motion(match: Match, robot: Entrant) -> Trajectory:
    """From its poses if it has wheels or flies, and failing those from what it senses of itself."""
    period, steps, joints = 1 / match.info.control_rate, match.decisions[robot.name], match.joints[robot.name]
    if not robot.joints and len(track := match.tracks[robot.name].thinned(period)) > LEAST_WINDOWS:
        turn = np.angle(track.heading[1:] / track.heading[:-1])
        way = np.diff(track.position) / (track.heading[:-1] * np.exp(0.5j * turn))
        seconds = np.where(track.driven, np.diff(track.time), np.nan)
        moved = np.column_stack([way.real, way.imag if robot.holonomic else turn]) / seconds[:, None]
        return track.time[:-1], track.time[1:], moved
    if robot.joints and joints.names == robot.joints:
        time, sensed = joints.rows[:, 0], joints.rows[:, 1:]
    else:
        time, sensed = steps.series(JOINT_ANGLES if robot.joints else "odometry", (len(robot.joints) or 2,))
    return time - period / 2, time + period / 2, sensed
