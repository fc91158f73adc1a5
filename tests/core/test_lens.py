import numpy as np
import pytest

from rondo_core.errors import RondoError
from rondo_core.lens import Lens, read_camera_info, write_camera_info

# Laid out as ROS's camera_calibration does it: numpy's spacing, and numbers that end in a point.
OST = """image_width: 640
image_height: 480
camera_name: narrow_stereo
camera_matrix:
  rows: 3
  cols: 3
  data: [501.25   ,   0.     , 322.5    ,
           0.     , 502.     , 236.12345,
           0.     ,   0.     ,   1.     ]
distortion_model: plumb_bob
distortion_coefficients:
  rows: 1
  cols: 5
  data: [-0.200000, 0.050000, 0.001000, -0.000000, 0.000000]
"""


def read(tmp_path, old="", new=""):
    (tmp_path / "ost.yaml").write_text(OST.replace(old, new))
    return read_camera_info(tmp_path / "ost.yaml")


def test_what_ros_writes_is_read_and_survives_writing(tmp_path):
    lens = read(tmp_path)
    assert (lens.fx, lens.fy, lens.cx, lens.cy, lens.distortion[0]) == (501.25, 502, 322.5, 236.12345, -0.2)
    assert read(tmp_path, "distortion_model: plumb_bob\n") == lens
    assert read(tmp_path, "plumb_bob", "fisheye").model == "equidistant"
    write_camera_info(tmp_path / "again.yaml", lens)
    assert read_camera_info(tmp_path / "again.yaml") == lens


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("501.25", "0", "never calibrated"),
        ("0.     ,   0.     ,   1.", "322.5, 236.1, 1.", "row by row"),
        ("0.000000]", "0, 0.1, 0, 0]", "plumb_bob has 5 coefficients"),
        ("image_height: 480", "", "has no 'image_height'"),
        ("camera_matrix:", "camera_matrix: !!opencv-matrix", "name a ROS camera_info file"),
    ],
)
def test_a_wrong_file_is_refused(tmp_path, old, new, message):
    with pytest.raises(RondoError, match=message):
        read(tmp_path, old, new)


@pytest.mark.parametrize("model", ["plumb_bob", "equidistant"])
def test_rays_follow_the_formula_at_any_size(model):
    lens = Lens(width=640, height=480, fx=400, fy=400, cx=319.5, cy=239.5, model=model, distortion=(-0.1,))
    x, y, z = np.moveaxis(lens.resized(40, 30).rays(), -1, 0)
    true = np.arccos(z) if model == "equidistant" else np.hypot(x, y) / z
    columns = 319.5 + 400 * true * (1 - 0.1 * true**2) * x / np.hypot(x, y)
    assert np.abs(columns - (16 * np.arange(40) + 7.5)).max() < 1e-3
