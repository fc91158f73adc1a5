"""A driver's truncation, clamps and rejections are told from the motion, and not left to the fit."""

from functools import partial
from types import SimpleNamespace

import numpy as np
import pytest

from rondo_calibration.dynamics.calibration import calibrate_dynamics
from rondo_calibration.dynamics.drivers import Driver, find_driver, wheel_goals
from rondo_calibration.dynamics.records import Series, robots_of
from rondo_core.log.reader import read_log
from rondo_sim.robots.loading import RobotChoice, load_robot
from tests.calibration.plants import burgers_goals, write_cart

DRIVERS = {
    Driver.SPECIFIED: burgers_goals,
    Driver.CLAMPING: partial(burgers_goals, rejecting=False),
    Driver.EXACT: lambda twists: (twists @ [[1, 1], [-0.08, 0.08]]).clip(-0.22, 0.22),
}


@pytest.fixture(scope="module")
def drive():
    return load_robot(RobotChoice(name="turtlebot3")).drive


@pytest.mark.parametrize("kind", Driver)
def test_the_goals_are_those_that_the_servos_hold(drive, kind):
    twists = np.vstack([[0.22, 0], np.random.default_rng(0).uniform([-0.25, -3], [0.25, 3], (300, 2))])
    goals = wheel_goals(drive, Series(np.arange(301.0), twists), kind)
    np.testing.assert_allclose(goals.values, DRIVERS[kind](twists), atol=1e-6)


@pytest.mark.parametrize(
    ("kind", "cart"),
    [
        *((kind, {"fastest": 0.24}) for kind in Driver),
        (Driver.SPECIFIED, {"fastest": 0.1}),
        (Driver.EXACT, {"fastest": 0.1}),
        (Driver.SPECIFIED, {"fastest": 0.1, "odometry": False}),
        (Driver.SPECIFIED, {"fastest": 0.24, "odometry": False}),
    ],
)
def test_the_driver_is_told_whatever_the_plant(drive, tmp_path, kind, cart):
    _, [record] = robots_of([read_log(write_cart(tmp_path / "cart.mcap", driver=DRIVERS[kind], **cart))], ())
    assert find_driver(drive, record) is kind


def test_short_and_noisy_logs_do_not_overrule_the_spec_by_chance(drive):
    for seed in range(30):
        rng, times = np.random.default_rng(seed), np.arange(160) / 10
        twists = np.array([0.17, 0]) + rng.uniform(-1, 1, (160, 2)) * (0.01, 0.3)
        left, right = rng.normal(np.roll(burgers_goals(twists), 1, 0), 0.01).T
        odometry = times, np.column_stack([(left + right) / 2, (right - left) / 0.16])
        log = SimpleNamespace(decisions={"blue1": SimpleNamespace(series=lambda *_, odometry=odometry: odometry)})
        sent = Series(times, twists)
        record = SimpleNamespace(name="blue1", log=log, commands=lambda _, sent=sent: sent)
        assert find_driver(drive, record) is Driver.SPECIFIED


def test_noisy_poses_alone_show_that_no_goal_was_rejected(drive, tmp_path):
    log = write_cart(tmp_path / "cart.mcap", odometry=False, fastest=0.24, driver=DRIVERS[Driver.EXACT])
    assert find_driver(drive, robots_of([read_log(log)], ())[1][0]) is not Driver.SPECIFIED


def test_logs_of_unlike_drivers_give_the_one_motor_that_they_share(tmp_path):
    usual = {"command_delay": 0.03, "sensor_delay": 0.04, "wheel_radius": 0.033, "wheel_separation": 0.16}
    cart = partial(write_cart, seconds=30, fastest=0.24, motor_gain=1, dead_band=0, **usual)
    logs = [
        read_log(cart(tmp_path / f"{kind.name}.mcap", seed=seed, driver=DRIVERS[kind]))
        for seed, kind in enumerate([Driver.SPECIFIED, Driver.EXACT])
    ]
    found = calibrate_dynamics(logs, hold=["wheel_separation", "motor_strength", "ball_rolling"])
    values = {name: estimate.value for name, estimate in found.dynamics.estimates.items()}
    assert (values["motor_gain"], values["wheel_radius"]) == pytest.approx((1, 0.033), rel=0.015)
    assert values["dead_band"] < 0.001
    [warning] = [line for line in found.warnings if "moves as if" in line]
    assert "EXACT.mcap, blue1 moves as if its driver neither truncated" in warning
