"""Senses that lie, and fair play that looks like it, in the air."""

import cmath
import math

import numpy as np
import pytest

from tests.deploy_ros.test_drone import ALONE, Flight
from tests.deploy_ros.toy_drone import write_toy_drone


@pytest.mark.parametrize("noise", [0, 0.002])
@pytest.mark.parametrize("after", [0.9, 1.5, 4.0], ids=["on the floor", "climbing", "playing"])
def test_a_drone_whose_pose_freezes_lands_near_where_it_did(deploy, policy, after, noise):
    write_toy_drone(policy, speed=0.4)
    flight, rng = Flight(deploy(ALONE)), np.random.default_rng(0)
    flight.supervisor.arm(*flight.clocks)
    frozen_at = flight.run(after).drone.place.copy()
    for _ in range(10 + (after < 1)):
        x, y, z = rng.normal(frozen_at, noise)
        flight.others["blue1"] = (x, y, 0, z)
        flight.run(0.1)
    assert flight.supervisor.state == "landing" and "frozen" in flight.supervisor.fault
    flight.run(5).assert_landed()
    assert abs(complex(*(flight.drone.place - frozen_at)[:2])) < 0.45


@pytest.mark.parametrize(("seconds", "armed"), [(0.7, True), (1.5, False)])
def test_a_drone_may_bounce_off_another_but_not_press_on(deploy, policy, seconds, armed):
    write_toy_drone(policy, speed=0.4)
    flight, rng = Flight(deploy(ALONE)).take_off().run(1), np.random.default_rng(0)
    x, y, z = flight.drone.place
    flight.others["red1"] = (x + 0.14, y, 0, z)
    for _ in range(round(seconds / 0.02)):
        flight.drone.place[:2] = rng.normal([x, y], 0.002)
        flight.run(0.02)
    assert flight.run(0.5).supervisor.armed == armed


def test_drones_take_off_in_turn_so_that_one_with_anothers_pose_stays_down(deploy, policy):
    write_toy_drone(policy)
    flight = Flight(deploy("referee: false\nblue: [blue2, blue1]\nred: [red1]"))
    flight.supervisor.arm(*flight.clocks)
    flight.run(1)
    for tick in range(1, 10):
        flight.others["blue1"] = (0, 0, 0, 0.03 * tick)
        flight.run(0.1)
    assert "has risen before its turn" in flight.supervisor.fault and not flight.drone.streamed


def test_a_drone_whose_frame_is_a_quarter_turn_off_lands(deploy, policy):
    write_toy_drone(policy, speed=0.4)
    flight = Flight(deploy(ALONE))
    flight.supervisor.arm(*flight.clocks)
    for _ in range(50):
        place = complex(*flight.drone.place[:2]) * cmath.rect(1, math.pi / 2)
        flight.others["blue1"] = (place.real, place.imag, 0, flight.drone.place[2])
        flight.run(0.1)
    assert "does not follow its velocities" in flight.supervisor.fault and abs(place) < 0.45
