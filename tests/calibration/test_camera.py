import json
from functools import cache
from pathlib import Path

import cv2
import numpy as np
import pytest
from PIL import Image

from rondo_calibration import images
from rondo_calibration.boards import Board
from rondo_core.lens import Lens, read_camera_info, write_camera_info
from rondo_launch.cli import main

DATA = Path(__file__).parents[3] / "shared" / "data"
needs_data = pytest.mark.skipif(not DATA.is_dir(), reason="the outside photos in ../shared/data are absent")
CHESSBOARD, CHARUCO = "chessboard:7x4:0.03", "charuco:7x5:0.035"
LENSES = {"pinhole": (400, -0.15), "fisheye": (230, -0.03)}
CENTRE = (243.0, 176.0)


@cache
def photos(spec, model, tilt=0.5):
    """Twelve of 480×360, traced through the model's formula rather than through OpenCV's."""
    (focal, k1), board = LENSES[model], Board.parse(spec)
    x, y = (np.stack(np.meshgrid(np.arange(960), np.arange(720))) / 2 - 0.25 - np.reshape(CENTRE, (2, 1, 1))) / focal
    radius, true = np.hypot(x, y), np.linspace(0, 1.45, 2000)
    undone = np.interp(radius, true * (1 + k1 * true**2), true)
    stretch = (np.tan(undone) if model == "fisheye" else undone) / radius
    rays = np.stack([x * stretch, y * stretch, np.ones_like(x)], -1).astype(np.float32)
    page = np.pad(board.picture(2000), 60, constant_values=255)
    to_page = np.array([[2000, 0, (page.shape[1] - 1) / 2], [0, 2000, (page.shape[0] - 1) / 2], [0, 0, 1]])
    result = []
    for index, angle in enumerate(np.arange(12) * np.pi / 6):
        aim = np.array([0.22 * np.cos(angle), 0.15 * np.sin(angle), 1]) * [*[(400 / focal) ** 1.5] * 2, 1]
        axes = cv2.Rodrigues(tilt * np.array([np.cos(2.4 * index), np.sin(2.4 * index), 0]))[0]
        place = aim * 0.42 * (focal / 400) ** 1.1
        hit = cv2.transform(rays, to_page @ np.linalg.inv(np.c_[axes[:, :2], place]))
        fine = cv2.remap(page, hit[..., :2] / hit[..., 2:].clip(min=1e-6), None, cv2.INTER_LINEAR, borderValue=150)
        result.append(cv2.resize(cv2.GaussianBlur(fine, (0, 0), 1), (480, 360), interpolation=cv2.INTER_AREA))
    return result


def save(folder, pictures):
    folder.mkdir(exist_ok=True)
    for index, picture in enumerate(pictures):
        Image.fromarray(picture).save(folder / f"{index:02}.pgm")
    return folder


@pytest.fixture
def calibrate(tmp_path, capsys):
    """The command's JSON, or its message where it refuses."""

    def run(source, spec, *options):
        out = tmp_path / "camera.yaml"
        code = main(["calibrate", "camera", str(source), "--board", spec, "-o", str(out), "--json", *map(str, options)])
        printed = capsys.readouterr()
        if code == 0:
            return json.loads(printed.out)
        assert (code, printed.out, printed.err.count("\n"), out.exists()) == (2, "", 1, False)
        return printed.err

    return run


@pytest.mark.parametrize(("spec", "model"), [(CHESSBOARD, "pinhole"), (CHARUCO, "pinhole"), (CHESSBOARD, "fisheye")])
def test_a_known_lens_is_recovered(tmp_path, calibrate, spec, model):
    figures = calibrate(save(tmp_path / "in", photos(spec, model)), spec, "--model", model)
    lens, (focal, k1) = read_camera_info(tmp_path / "camera.yaml"), LENSES[model]
    assert (lens.fx, lens.fy) == pytest.approx((focal, focal), rel=0.005)
    assert (lens.cx, lens.cy) == pytest.approx(CENTRE, abs=2)
    angle = np.linspace(0, 0.5 * 400 / focal, 9)
    true = angle if model == "fisheye" else np.tan(angle)
    projected = lens.project(np.c_[np.sin(angle), 0 * angle, np.cos(angle)])[:, 0] - lens.cx
    assert projected == pytest.approx(focal * true * (1 + k1 * true**2), abs=1)
    assert len(figures["views"]) >= 10
    assert max(view["error"] for view in figures["views"]) < 0.3


def test_an_untidy_folder_gives_the_same_lens_and_names_what_it_skipped(tmp_path, calibrate):
    good, folder = photos(CHESSBOARD, "pinhole"), tmp_path / "my photos é"
    save(folder, good[3:])
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.fromarray(good[0]).save(folder / "held upright.JPG", exif=exif, quality=95)
    Image.fromarray(good[1].astype(np.uint16) * 16).save(folder / "twelve bits.png")
    Image.fromarray(good[2]).convert("RGBA").save(folder / "alpha.png")
    Image.fromarray(np.rot90(good[3])).save(folder / "turned.png")
    Image.fromarray(cv2.GaussianBlur(good[4], (0, 0), 12)).save(folder / "blurred.png")
    rows, columns = np.indices((360, 480), np.float32)
    Image.fromarray(cv2.remap(good[5], columns + 4 * np.sin(rows / 15), rows, 1)).save(folder / "shaken.png")
    (folder / "cut.jpg").write_bytes((folder / "held upright.JPG").read_bytes()[:3000])
    for name in ("empty.png", "._00.jpg", "notes.txt"):
        (folder / name).touch()

    figures = calibrate(folder, CHESSBOARD)
    assert len(figures["views"]) == 12
    assert figures["fx"] == pytest.approx(400, rel=0.005)
    reasons = {Path(each["image"]).stem: each["reason"] for each in figures["skipped"]}
    causes = {
        "turned": "rotated",
        "blurred": "blurred",
        "shaken": "motion",
        "cut": "cut short",
        "empty": "not an image",
    }
    assert reasons.keys() == causes.keys()
    assert all(causes[name] in reasons[name] for name in causes)


def test_few_views_are_warned_of(tmp_path, calibrate):
    warnings = " ".join(calibrate(save(tmp_path / "in", photos(CHARUCO, "pinhole")[:3]), CHARUCO)["warnings"])
    assert "only 3 views" in warnings
    assert "at the edges" in warnings


def test_what_cannot_give_a_lens_is_refused_with_its_cause(tmp_path, calibrate, monkeypatch):
    good = photos(CHARUCO, "pinhole")
    assert "does not exist" in calibrate(tmp_path / "absent", CHARUCO)
    assert "holds no images" in calibrate(save(tmp_path / "none", []), CHARUCO)
    assert "usable in 2 of 2 images" in calibrate(save(tmp_path / "two", good[:2]), CHARUCO)
    assert "00.pgm and 1 more: no board in sight" in calibrate(tmp_path / "two", f"{CHARUCO}:0.02:6x6_250")
    mixed = save(tmp_path / "mixed", [*good[:2], *(cv2.resize(each, (640, 480)) for each in good[2:4])])
    assert "mixed sizes (01.pgm is 480×360, 03.pgm is 640×480)" in calibrate(mixed, CHARUCO)
    assert "tilt" in calibrate(save(tmp_path / "flat", photos(CHARUCO, "pinhole", 0)), CHARUCO)
    assert "tilt" in calibrate(save(tmp_path / "still", good[:1] * 12), CHARUCO)
    assert "should end in .yaml" in calibrate(mixed, CHARUCO, "-o", mixed / "00.pgm")
    monkeypatch.setattr(images, "MAX_PIXELS", 1000)
    assert "over the limit" in calibrate(mixed, CHARUCO)


def test_a_guess_gives_the_model_and_must_have_the_images_shape(tmp_path, calibrate):
    folder, guess = save(tmp_path / "in", photos(CHESSBOARD, "fisheye")), tmp_path / "guess.yaml"
    write_camera_info(guess, Lens(width=1280, height=720, fx=500, fy=500, cx=640, cy=360))
    assert "1280×720" in calibrate(folder, CHESSBOARD, "--guess", guess)
    write_camera_info(guess, Lens(width=960, height=720, fx=500, fy=500, cx=480, cy=360, model="equidistant"))
    figures = calibrate(folder, CHESSBOARD, "--guess", guess)
    assert (figures["model"], figures["fx"]) == ("equidistant", pytest.approx(230, rel=0.005))


@needs_data
def test_real_chessboard_photos_give_the_published_lens(calibrate):
    figures = calibrate(DATA / "chessboard", "chessboard:9x6:0.025")
    assert figures["fx"] == pytest.approx(535.9, rel=0.01)
    assert (figures["cx"], figures["cy"]) == pytest.approx((342.3, 235.6), abs=3)
    assert len(figures["views"]) == 13


@needs_data
def test_real_charuco_photos_give_the_published_lens_and_say_how_weakly(calibrate):
    figures = calibrate(DATA / "charuco", "charuco:5x7:0.04:0.02:6x6_250")
    assert figures["fx"] == pytest.approx(452.5, rel=0.02)
    assert all(word in " ".join(figures["warnings"]) for word in ("only 4 views", "tilt varies", "uncertain"))
