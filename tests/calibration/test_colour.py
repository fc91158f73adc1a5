import json

import cv2
import numpy as np
import pytest
from PIL import Image

from rondo_core.colour import read_colour
from rondo_launch.cli import main
from rondo_sim.sensors.camera.backdrop import room_colours
from rondo_sim.sensors.camera.room import Room, RoomInfo

MIXING = np.array([[0.85, 0.15, 0.03], [0.06, 0.72, 0.08], [0.02, 0.12, 0.55]])


def patchwork(seed):
    random = np.random.default_rng(seed)
    patches = (random.uniform(50, 200, (5, 4, 8, 1)) + random.normal(0, 30, (5, 4, 8, 3))).clip(0, 255)
    shells = np.pad(patches.repeat(4, 1).repeat(4, 2), [(0, 0)] * 3 + [(0, 1)], constant_values=255)[None]
    floor = np.array([90, 110, 130]) + random.normal(0, 8, (16, 16, 1))
    info = RoomInfo(clear=(1.5, 1.5, 1), margins=(1,), floor=(2.5, 2.5))
    return Room(info, floor.astype(np.uint8), shells.astype(np.uint8))


def views(room, seed, count, turn=2 * np.pi):
    """At 40×30, through the Burger's camera mounted a little askew."""
    random, result = np.random.default_rng(seed), []
    left, up = np.meshgrid((19.5 - np.arange(40)) / 33.2, (14.5 - np.arange(30)) / 33.2)
    rays = np.stack([np.ones_like(left), left, up], -1) @ cv2.Rodrigues(np.array([0.01, 0.23, 0]))[0].T
    for yaw in random.uniform(0, turn, count):
        place = np.array([*random.uniform(-1.2, 1.2, 2), 0.13])
        result.append(room_colours(room, place, rays @ cv2.Rodrigues(np.array([0, 0, yaw]))[0].T))
    return np.array(result)


def through_the_camera(colours):
    return np.rint(255 * (colours @ MIXING.T + 0.03).clip(0, 1) ** (1 / 1.3)).astype(np.uint8)


@pytest.fixture
def calibrate(tmp_path, capsys):
    def run(frames, room, *options):
        room.save(tmp_path / "lab.room")
        paths = [str(tmp_path / f"frame {index}.png") for index in range(len(frames))]
        for path, frame in zip(paths, frames, strict=True):
            Image.fromarray(frame).save(path)
        files = ["--room", str(tmp_path / "lab.room"), "-o", str(tmp_path / "colour.yaml")]
        code = main(["calibrate", "colour", *paths, *files, "--json", *options])
        printed = capsys.readouterr()
        assert code in (0, 2)
        return printed.err if code else json.loads(printed.out)

    return run


def test_a_known_distortion_is_undone_in_views_that_the_fit_never_saw(tmp_path, calibrate):
    room = patchwork(0)
    seen = views(room, 1, 20, turn=np.pi)
    seen[:, 9:11] = 0.85  # The arena's wall, and a ball: the room has neither.
    seen[::2, 18:26, 5:13] = (0.9, 0.45, 0.1)
    assert calibrate(through_the_camera(seen), room)["warnings"] == []

    fit, truth = read_colour(tmp_path / "colour.yaml"), views(room, 2, 20)
    frames = through_the_camera(truth)
    assert np.abs(frames - 255 * truth).mean() > 15
    assert np.abs(fit.apply(frames) - 255 * truth).mean() < 2
    assert (fit.gamma, fit.room) == (pytest.approx(1.3, abs=0.15), "lab")


def test_swapped_red_and_blue_are_named_and_undone(tmp_path, calibrate):
    room = patchwork(0)
    figures = calibrate(through_the_camera(views(room, 1, 20))[..., ::-1], room)
    (warning,) = figures["warnings"]
    assert figures["swap_red_blue"] and warning.startswith("red and blue are swapped")
    truth = np.concatenate([views(room, 2, 20).reshape(-1, 3), [(0.9, 0.45, 0.1)]])  # The last is a ball's orange.
    errors = np.abs(read_colour(tmp_path / "colour.yaml").apply(through_the_camera(truth)[..., ::-1]) - 255 * truth)
    assert errors.mean() < 2 and errors[-1].max() < 10


def test_frames_of_another_room_are_warned_of(calibrate):
    warnings = " ".join(calibrate(through_the_camera(views(patchwork(1), 1, 10)), patchwork(0))["warnings"])
    assert "do not look like this room" in warnings
    assert "only 10 frames" in warnings and "swapped" not in warnings


def test_what_cannot_give_a_fit_is_refused_with_its_cause(tmp_path, calibrate):
    room = patchwork(0)
    frames = through_the_camera(views(room, 1, 6))
    assert "2 of 2 frames are usable, and 5" in calibrate(frames[:2], room)
    assert "and 5 more: blank" in calibrate(0 * frames, room)
    assert "has no colour" in calibrate(frames[..., 0], room)
    assert "40×20 is not the shape" in calibrate(frames[:, :20], room)
    assert "--height should be in metres" in calibrate(frames, room, "--height", "12")
    assert "pitch" in calibrate(frames, room, "--pitch", "15")
    assert "the same from everywhere" in calibrate(frames, Room.plain())
    assert not (tmp_path / "colour.yaml").exists()
