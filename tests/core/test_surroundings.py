import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from rondo_core.arena import Arena, PlayingArea
from rondo_core.surroundings import Senses, Viewpoint, hidden, surroundings
from rondo_core.tracking import Tracks

ARENA = Arena(size=(6, 4))


def points(rng, *shape):
    return rng.uniform(-2, 2, shape) + 1j * rng.uniform(-2, 2, shape)


def sense(seed, senses):
    rng = np.random.default_rng(seed)
    yaw = rng.uniform(-np.pi, np.pi, (1, 9))
    bodies = points(rng, 1, 9), np.exp(1j * yaw), points(rng, 1, 9), np.zeros((1, 9))
    present, viewpoint = np.arange(9)[None] != 2, Viewpoint(0, np.arange(6), np.arange(6, 9))
    readings = surroundings(Tracks(*bodies), present, points(rng, 1, 4), viewpoint, PlayingArea(ARENA), senses)
    return readings, bodies[0][0], yaw[0], bodies[2][0]


@pytest.mark.parametrize("seed", range(5))
def test_teammates_are_the_nearest_present_ones_in_range_in_the_robots_frame(seed):
    readings, position, yaw, velocity = sense(seed, Senses(range=2.5, neighbours=3))
    into_frame = Rotation.from_euler("z", yaw[0]).inv().as_matrix()[:2, :2]
    offsets = position - position[0]
    mates = sorted((i for i in (1, 3, 4, 5) if abs(offsets[i]) <= 2.5), key=lambda i: abs(offsets[i]))[:3]
    expected = np.zeros((3, 5))
    for row, i in enumerate(mates):
        planar = [into_frame @ [vector.real, vector.imag] for vector in (offsets[i], velocity[i])]
        expected[row] = [*planar[0], *planar[1], 1]
    np.testing.assert_allclose(readings["teammates"], expected, atol=1e-9)


def test_following_a_wall_reading_ends_on_that_wall():
    readings, position, yaw, _ = sense(0, Senses())
    x, y, distance = readings["walls"].T
    ends = position[0] + (x + 1j * y) * distance * np.exp(1j * yaw[0])
    np.testing.assert_allclose([ends[0].real, ends[1].imag, ends[2].real, ends[3].imag], [3, 2, -3, -2])


def test_sight_lines_agree_with_walking_along_them():
    rng = np.random.default_rng(0)
    targets, discs = points(rng, 500), points(rng, 6)
    discs = discs[abs(discs) > 0.3]
    targets = targets[(abs(targets[:, None] - discs) > 0.3).all(1)]
    walk = np.linspace(0, 1, 5000)[:, None, None] * targets[:, None]
    expected = (abs(walk - discs) < 0.3).any((0, 2))
    assert 0.05 < expected.mean() < 0.9
    np.testing.assert_array_equal(hidden(targets, discs, 0.3), expected)


def track(poses):
    tracks = Tracks(np.zeros(1, complex), np.ones(1, complex), np.zeros(1, complex), np.full(1, -np.inf))
    for stamp, position in poses:
        tracks = tracks.update(np.array([position], complex), np.ones(1, complex), np.array([stamp]))
    return tracks


def test_a_steady_velocity_is_found_from_uneven_stamps():
    stamps = 1.7e9 + np.random.default_rng(0).uniform(0.05, 0.25, 20).cumsum()
    tracks = track((stamp, (0.2 - 0.1j) * (stamp - 1.7e9)) for stamp in stamps)
    assert tracks.velocity[0] == pytest.approx(0.2 - 0.1j, abs=1e-5)


@pytest.mark.parametrize("bad", [(0.15, 9), (0.2, 9), (0.3, np.nan), (np.nan, 9), (0.3, np.inf)])
def test_a_late_or_broken_pose_changes_nothing(bad):
    good = [(0.1, 0.0), (0.2, 0.02)]
    np.testing.assert_equal(vars(track([*good, bad])), vars(track(good)))


def test_a_body_that_reappears_elsewhere_has_not_flown_there():
    assert track([(0.1, 0), (0.2, 0.02), (5.0, 3)]).velocity[0] == 0
