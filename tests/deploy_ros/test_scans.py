"""Reading any LaserScan, against a room whose walls are known."""

import math

import numpy as np
import pytest

from rondo_core.profile import ScanTopic
from rondo_ros.inputs.blind_zone import BlindZone
from rondo_ros.inputs.dead_reckoning import DeadReckoning
from rondo_ros.inputs.rotations import about, product
from rondo_ros.inputs.scan_stream import ScanStream
from rondo_ros.inputs.transform_tree import TransformTree
from tests.deploy_ros.messages import scan, transforms

HALF = 2 + 1.2j
"""From the room's centre to a corner."""
CENTRED = (0, 0, 0)


def to_the_walls(origin, angles):
    with np.errstate(divide="ignore"):
        along = (np.copysign(HALF.real, np.cos(angles)) - np.real(origin)) / np.cos(angles)
        return np.minimum(along, (np.copysign(HALF.imag, np.sin(angles)) - np.imag(origin)) / np.sin(angles))


def off_the_walls(points):
    return abs(np.maximum(abs(points.real) - HALF.real, abs(points.imag) - HALF.imag)).max()


def stream_of(tree=None, odometry=None, **settings):
    return ScanStream("/scan", ScanTopic(**settings), tree or TransformTree(), odometry or DeadReckoning(False))


@pytest.mark.parametrize("nothing", [0, math.nan, math.inf, 0.05, 11])
@pytest.mark.parametrize(("first", "step", "beams"), [(0, 1, 360), (-135, 0.25, 1081), (180, -1.57, 229), (721, 5, 9)])
@pytest.mark.parametrize("upside_down", [False, True])
def test_any_angles_and_mounting_give_the_same_walls(nothing, first, step, beams, upside_down):
    tree, flip = TransformTree(), about((math.pi * upside_down, 0, 0))
    tree.hear(transforms(0, {"tb/base_link": ((0, 0, 0.01), (1, 0, 0, 0))}, "tb/base_footprint"))
    tree.hear(transforms(0, {"tb/mast": ((0.1, 0, 0.1), about((0, 0, math.pi / 2)))}, "tb/base_link"))
    tree.hear(transforms(0, {"tb/laser": ((0.05, 0, 0.05), product(about((0, 0, 0.3)), flip))}, "tb/mast"))
    angles = np.radians(first + step * np.arange(beams))
    ranges = to_the_walls(0.1 + 0.05j, math.pi / 2 + 0.3 + (-angles if upside_down else angles))
    ranges[::3] = nothing
    stream = stream_of(tree, mount=CENTRED)
    assert stream.receive(scan(1, ranges, math.radians(first), math.radians(step), "/tb/laser"), 1)
    assert len(stream.returns(1)) == beams * 2 // 3 and off_the_walls(stream.returns(1)) < 1e-5


@pytest.mark.parametrize("stamp", ["first", "last"])
@pytest.mark.parametrize("backwards", [False, True])
def test_the_scan_of_a_robot_on_an_arc_is_straightened_and_brought_up_to_date(stamp, backwards):
    speed, turn_rate, odometry = 0.2, 2.5, DeadReckoning(False)

    def pose(time):
        return speed / turn_rate * 1j * (1 - np.exp(1j * turn_rate * time)), turn_rate * time

    stream = stream_of(None, odometry, mount=(-0.03, 0, 0), stamp=stamp, reversed=backwards)
    for time in np.arange(0, 1.16, 0.05):
        odometry.add(np.array([speed, turn_rate]), time)
    times = 1 + np.arange(360)[:: -1 if backwards else 1] / 1800
    places, yaws = pose(times)
    ranges = to_the_walls(places - 0.03 * np.exp(1j * yaws), yaws + np.radians(np.arange(360)))
    assert stream.receive(scan(times.min() if stamp == "first" else times.max(), ranges, time_increment=1 / 1800), 1.2)
    place, yaw = pose(1.25)
    assert off_the_walls(place + np.exp(1j * yaw) * stream.returns(1.25)) < 0.003
    assert stream.age(1.5) == pytest.approx(0.1, abs=0.001)


def test_a_tilted_lidar_does_not_take_the_floor_for_a_wall():
    tree, angles = TransformTree(), np.radians(np.arange(-30, 31))
    tree.hear(transforms(0, {"base_scan": ((0, 0, 0.2), about((0, 0.2, 0)))}, "base_footprint"))
    ranges = 0.2 / (math.sin(0.2) * np.cos(angles))
    ranges[30] = 0.5
    stream = stream_of(tree)
    stream.receive(scan(1, ranges, angles[0], math.radians(1)), 1)
    assert stream.returns(1) == pytest.approx([0.5 * math.cos(0.2)])


def nearest_returns(legs, background=True):
    """A leg stands at each of these ranges for one scan a second. At 0 it has no return, and at None it has left."""
    odometry = DeadReckoning(False)
    stream = stream_of(None, odometry, mount=CENTRED, range_min=0.16)
    zone, room, nearest = BlindZone(stream, odometry), to_the_walls(0, np.radians(np.arange(360))), []
    for time, leg in enumerate(legs, 1):
        ranges = room + time * 1e-6
        ranges[:180] *= background
        ranges[:30] = ranges[:30] if leg is None else leg
        assert stream.receive(scan(time, ranges), time)
        zone.follow()
        nearest.append(abs(zone.returns(time)).min())
    return pytest.approx(nearest, abs=1e-4)


def test_what_comes_too_near_to_be_seen_is_kept_until_a_beam_passes_through_it():
    assert nearest_returns([0.2, 0, 0.01, 0, 0, None]) == [0.2] * 5 + [1.2]


def test_what_vanishes_further_off_is_soon_forgotten_only_in_the_open():
    assert nearest_returns([0.25, 0, 0, 0]) == [0.25] * 4
    assert nearest_returns([0.25, None, None], background=False) == [0.25, 0.25, 1.2]


def test_a_lidar_that_dies_in_mid_revolution_or_keeps_a_stray_return_is_found_out():
    stream, room = stream_of(mount=CENTRED), np.arange(1, 361) / 100
    news = [stream.receive(scan(time, room * (room < most)), time) for time, most in enumerate([4, 0.6, 0.12, 0], 1)]
    assert news == [True, True, False, False]
    stream.expect_anything()
    assert stream.receive(scan(5, 0 * room), 5)


def test_a_robots_own_transforms_come_before_those_that_all_share():
    shared = TransformTree()
    shared.hear(transforms(0, {"base_scan": ((0.5, 0, 0.1), (1, 0, 0, 0))}, "base_link"))
    stream = stream_of(shared)
    stream.own_transforms.hear(transforms(0, {"base_scan": ((0.2, 0, 0.1), (1, 0, 0, 0))}, "base_link"))
    stream.receive(scan(1, [1]), 1)
    assert stream.returns(1) == pytest.approx([1.2])


def test_minus_infinity_is_something_too_near_to_measure():
    stream = stream_of(mount=CENTRED)
    stream.receive(scan(1, [math.inf, -math.inf, math.nan, 2]), 1)
    assert stream.returns(1) == pytest.approx([0.1j, -2j])


@pytest.mark.parametrize(
    ("second", "complaint"),
    [
        (scan(2, [1, 2, 3, math.nan]), "repeats one scan exactly"),
        (scan(2, [0, 0, 0, 0]), "has lost nearly all its returns"),
        (scan(2, [], step=1), "has 0 beams"),
        (scan(2, [1] * 20_001), "has 20,001 beams"),
        (scan(2, [1, 2], step=math.nan), "no usable angle_min"),
        (scan(2, [1, 2], range_max=0.0), "has a range_max of 0 m"),
    ],
)
def test_a_scan_that_tells_nothing_is_no_news(second, complaint):
    stream = stream_of(mount=CENTRED)
    assert stream.receive(scan(1, [1, 2, 3, math.nan]), 1) and not stream.receive(second, 2)
    assert complaint in stream.complaint and stream.age(2) == pytest.approx(0.8)


@pytest.mark.parametrize(("ranges", "noiseless"), [([math.inf] * 4, False), ([1, 2, 3, 4], True)])
def test_an_open_floor_and_a_noiseless_lidar_may_repeat_themselves(ranges, noiseless):
    stream = stream_of(mount=CENTRED, noiseless=noiseless)
    assert stream.receive(scan(1, ranges), 1) and stream.receive(scan(2, ranges), 2)


def test_a_lidar_whose_place_is_unknown_is_not_guessed_at():
    stream = stream_of()
    assert not stream.receive(scan(1, [1, 2], frame="laser"), 1)
    assert "'laser', and nothing tells where that is on the robot" in stream.complaint
    assert stream.receive(scan(2, [1, 2], frame="base_link"), 2)
