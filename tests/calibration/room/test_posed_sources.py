import json
from pathlib import Path

import numpy as np
import pycolmap
import pytest
from PIL import Image

from rondo_calibration.room.colmap import FISHEYES, PINHOLES
from rondo_calibration.room.sources import read_source
from rondo_calibration.room.transforms import read_transforms
from rondo_core.errors import RondoError
from tests.calibration.room import cellar

SPOT = np.array([0.3, -0.4, 0.2])
REAL = Path(__file__).parents[4] / "shared/data/room/transforms.json"


@pytest.mark.parametrize("written", ["./images/{}", r".\images\{}", r"C:\Users\ana\lab\images\{}", "/gone/images/{}"])
def test_transforms_from_any_machine(views, photos, tmp_path, written, capsys):
    path = cellar.write_transforms(tmp_path / "transforms.json", views, written)
    (photos / "00.jpg").rename(photos / "00.JPG")
    (photos / "01.jpg").unlink()
    Image.open(photos / "02.jpg").resize((200, 150)).save(photos / "02.jpg")
    Image.open(photos / "03.jpg").resize((200, 200)).save(photos / "03.jpg")

    read = read_source(path, tmp_path / "copies")

    warnings = capsys.readouterr().err
    assert len(read) == 10 and "01.jpg: missing" in warnings and "03.jpg: not the shape" in warnings
    seen = (cellar.ELSEWHERE(SPOT) - read[0].position) @ read[0].rotation
    assert read[0].lens.project(seen) == pytest.approx(cellar.pixel(views[0], SPOT))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"frames": 3}, "no list of 'frames'"),
        ({"frames": [{"file_path": "a.jpg"}]}, "frame 1 has no 'transform_matrix'"),
        ({"frames": [{"file_path": "a.jpg", "transform_matrix": np.ones((4, 4)).tolist()}]}, "a rotation"),
        ({"fl_x": -1}, "fx"),
        ({"w": None}, "wrong kind"),
        ({"k4": 0.1}, "k4"),
        ({"camera_model": "EQUIRECTANGULAR"}, "EQUIRECTANGULAR"),
        ({"camera_model": "OPENCV", "is_fisheye": True}, "is_fisheye contradicts"),
        ({"latlong": True}, "not one with 'latlong'"),
        ({}, "0 of its 12 photos"),
    ],
)
def test_bad_transforms(tmp_path, change, message):
    path = cellar.write_transforms(tmp_path / "transforms.json", cellar.walk())
    path.write_text(json.dumps(json.loads(path.read_text()) | change))
    with pytest.raises(RondoError, match=message):
        read_source(path, tmp_path / "copies")


def test_transforms_with_no_size_outlive_bad_photos(views, photos, tmp_path, capsys):
    path = cellar.write_transforms(tmp_path / "transforms.json", views)
    path.write_text(
        json.dumps({"camera_angle_x": 2 * np.arctan(2 / 3), "frames": json.loads(path.read_text())["frames"]})
    )
    (photos / "00.jpg").unlink()
    (photos / "01.jpg").write_text("not a photo")
    read = read_source(path, tmp_path / "copies")
    assert len(read) == 10 and read[0].lens.matrix == pytest.approx(cellar.LENS.matrix)
    assert "00.jpg: missing" in capsys.readouterr().err


@pytest.mark.skipif(not REAL.exists(), reason="needs ../shared/data/room")
def test_transforms_of_instant_ngp():
    read = read_transforms(REAL)
    assert len(read) == 35 and all(view.path.is_file() for view in read)
    # Its world has z up, and the photos were taken upright.
    assert all(view.rotation[2, 1] < -0.7 for view in read)


@pytest.mark.parametrize("model", PINHOLES + FISHEYES)
def test_colmap_model_projects_as_colmap_does(views, photos, tmp_path, model):
    camera = pycolmap.Camera.create_from_model_name(1, model, 300, 400, 300)
    camera.params = camera.params + 0.01 * np.arange(len(camera.params))
    sparse = cellar.write_colmap(tmp_path / "sparse/0", views[7::-1], model, camera.params)

    view = read_source(sparse, tmp_path / "copies")[0]

    expected = camera.img_from_cam(((SPOT - views[0].position) @ views[0].rotation)[None])[0] - 0.5
    assert view.lens.project((SPOT - view.position) @ view.rotation) == pytest.approx(expected, abs=1e-3)


def test_half_a_colmap_model(tmp_path):
    (tmp_path / "cameras.txt").touch()
    with pytest.raises(RondoError, match="not a whole COLMAP model"):
        read_source(tmp_path, tmp_path / "copies")
