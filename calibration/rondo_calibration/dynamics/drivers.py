"""What a robot's driver made of its commands before the wheels got them.

A log does not say which driver ran: a robot's firmware may differ from its spec's, and a simulator may have had none.
So each candidate's wheel goals are regressed on the motion that followed. The regression is free in delay, lag, gain
and dead band, so only the driver can tell the candidates apart, and none of its effect is left to the fit.
"""

from enum import Enum

import numpy as np

from rondo_calibration.dynamics.records import Record, Series
from rondo_core.robot.differential import DifferentialDrive
from rondo_core.wheels import wheel_speeds

LAGS = np.linspace(-1.0, 0.1, 12)
"""The edges of the windows, in seconds about a sample, whose mean goals explain it."""
KNEES = (0.08, 0.2, 1.0)
"""Goals are also clipped at these shares of the top speed, which lets the regression bend as a dead band does."""
DECISIVE, CHANCE = 0.05, 3.0
"""Another driver than the spec's must leave this much less unexplained, as a natural logarithm, and the second over
the root of the number of samples: in a short log, chance alone makes up to two thirds of that."""
LEAST_SAMPLES, MOST_SAMPLES = 150, 5000


class Driver(Enum):
    """Each value says how the robot then moves."""

    SPECIFIED = "as its spec's driver has it"
    CLAMPING = "as if its servos clamped the goals that its spec has them reject"
    EXACT = "as if its driver neither truncated nor limited commands, which its spec has it do"


def wheel_goals(drive: DifferentialDrive, twists: Series, kind: Driver) -> Series:
    """The rim speeds that the servos hold from each command on, left and right, in m/s."""
    if not (driver := drive.driver) or kind is Driver.EXACT:
        goals = wheel_speeds(twists.values, drive.wheel_separation)
        return Series(twists.times, goals.clip(-drive.max_speed, drive.max_speed))
    if kind is Driver.CLAMPING:
        driver = driver.model_copy(update={"wheel_clamp": driver.wheel_limit or driver.wheel_clamp})
    goals = np.pad(driver.goals(twists.values), ((1, 0), (0, 0)))
    accepted = np.where(driver.rejects(goals), 0, np.arange(len(goals))[:, None])
    return Series(twists.times, np.take_along_axis(goals, np.maximum.accumulate(accepted), 0)[1:])


def find_driver(drive: DifferentialDrive, record: Record) -> Driver:
    """The spec's, unless the robot's motion clearly follows another."""
    twists, motion = record.commands(2), _motion(record)
    if not drive.driver or not twists.times.size:
        return Driver.SPECIFIED
    if len(driven := np.flatnonzero(twists.held(motion.times).any(1))) < LEAST_SAMPLES:
        return Driver.SPECIFIED
    driven = driven[:: 1 + len(driven) // MOST_SAMPLES]
    motion = Series(motion.times[driven], motion.values[driven])
    misfits = {kind: _misfit(wheel_goals(drive, twists, kind), motion, drive) for kind in Driver}
    misfits[Driver.SPECIFIED] -= max(DECISIVE, CHANCE / len(driven) ** 0.5)
    return min(misfits, key=lambda kind: misfits[kind])


def _motion(record: Record) -> Series:
    """Its speed and turn rate, by its wheels or else by its poses."""
    motion = Series.of(*record.log.decisions[record.name].series("odometry", (2,)))
    if not motion.times.size and (poses := record.poses()).times.size:
        _, apart = np.unique(np.round(poses.times / record.period), return_index=True)
        times, (x, y, yaw, _) = poses.times[apart], poses.values[apart].T
        forwards = (np.diff(x + 1j * y) * np.exp(-0.5j * (yaw[1:] + yaw[:-1]))).real
        motion = Series(times[1:], np.column_stack([forwards, np.diff(yaw)]) / np.diff(times)[:, None])
    return motion


def _misfit(goals: Series, motion: Series, drive: DifferentialDrive) -> float:
    """The logarithm of the typical error that is left of each wheel's speed."""
    edges = motion.times[:, None] + LAGS
    reaches = drive.max_speed * np.array(KNEES)
    bent = (Series(goals.times, goals.values.clip(-reach, reach)).means(edges) for reach in reaches)
    features = np.concatenate([*bent], 1)
    errors = []
    for wheel, speed in enumerate(wheel_speeds(motion.values, drive.wheel_separation).T):
        weights = np.ones(len(speed))
        for _ in range(5):  # Reweighting makes it least absolute deviations, which pushes do not sway.
            terms = np.linalg.lstsq(features[..., wheel] * weights[:, None], speed * weights)[0]
            error = abs(features[..., wheel] @ terms - speed) + 1e-5
            weights = error**-0.5
        errors.append(error)
    return float(np.log(errors).mean())
