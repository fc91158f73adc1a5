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
        ("camera_matrix:", "camera_matrix: !!opencv-matrix", "is an OpenCV FileStorage file; name a ROS camera_info"),
        (OST, "cam0:\n  distortion_coeffs: [0, 0, 0, 0]", "is a Kalibr camchain"),
        (OST, "# oST version 5.0 parameters\n[image]\nwidth\n640", "older INI format"),
        ("501.25   ,   0. ", "501.25, 30", "skew of 30"),
    ],
)
def test_a_wrong_file_is_refused(tmp_path, old, new, message):
    with pytest.raises(RondoError, match=message):
        read(tmp_path, old, new)


def with_model(tmp_path, lines, coefficients):
    return read(
        tmp_path, OST[OST.index("distortion_model") :], f"{lines}\ndistortion_coefficients: {{data: {coefficients}}}"
    )


@pytest.mark.parametrize(
    "lines",
    [
        "camera_model: fisheye",
        "camera_model: equidistant",
        "camera_model: pinhole\ndistortion_model: equi",
        "model_type: KANNALA_BRANDT",
        "fisheye_model: 1",
        "is_fisheye: true\ndistortion_model: ''",
        "distortion_model: Equidistant\ncamera_model: IMX219",
    ],
)
def test_a_fisheye_is_one_under_any_name(tmp_path, lines):
    angle = 0.6
    column, _ = with_model(tmp_path, lines, [0.1, 0.02, 0, 0]).project(np.array([np.tan(angle), 0, 1]))
    assert column == pytest.approx(322.5 + 501.25 * (angle + 0.1 * angle**3 + 0.02 * angle**5))


@pytest.mark.parametrize(
    ("lines", "count", "model"),
    [
        ("camera_model: plumb_bob", 5, "plumb_bob"),
        ("camera_model: rational_polynomial", 8, "rational_polynomial"),
        ("distortion_model: radtan", 4, "plumb_bob"),
        ("fisheye_model: 0", 4, "plumb_bob"),
        ("camera_model: pinhole", 5, "plumb_bob"),
        ("", 8, "rational_polynomial"),
        ("", 0, "plumb_bob"),
    ],
)
def test_a_pinhole_is_known_by_its_name_or_its_count(tmp_path, lines, count, model):
    assert with_model(tmp_path, lines, [0.01] * count).model == model


@pytest.mark.parametrize(
    ("lines", "count", "message"),
    [
        ("", 4, "names no lens model"),
        ("camera_model: pinhole", 4, "names no lens model"),
        ("distortion_model: plumb_bob\ncamera_model: fisheye", 4, "line 11: .* contradicts 'distortion_model: plumb"),
        ("distortion_model: equidistant\nfisheye: false", 4, "contradicts"),
        ("distortion_model: radtan\ncamera_model: omni", 4, "camera_model: 'omni' is no lens model"),
        ("distortion_model: plumb_bob\nxi: 1.4", 4, "omnidirectional"),
        ("distortion_model: inverse_brown_conrady", 5, "is no lens model"),
        ("lens_model: stereographic", 5, "is no lens model"),
        ("camera_model: fisheye", 5, "equidistant has 4 coefficients"),
        ("", 12, "has 8 coefficients, not 12"),
    ],
)
def test_no_model_is_taken_for_another(tmp_path, lines, count, message):
    with pytest.raises(RondoError, match=message):
        with_model(tmp_path, lines, [0.01] * count)


@pytest.mark.parametrize(("degrees", "k1", "sideways"), [(88, 0, False), (92, 0, True), (92, -0.3, False)])
def test_a_fisheye_that_sees_behind_itself_is_told_from_one_that_folds_back(degrees, k1, sideways):
    focal = 500 / np.radians(degrees)
    lens = Lens(width=801, height=601, fx=focal, fy=focal, cx=400, cy=300, model="equidistant", distortion=(k1,))
    assert lens.looks_sideways() == sideways


@pytest.mark.parametrize("model", ["plumb_bob", "equidistant"])
def test_rays_follow_the_formula_at_any_size(model):
    lens = Lens(width=640, height=480, fx=400, fy=400, cx=319.5, cy=239.5, model=model, distortion=(-0.1,))
    x, y, z = np.moveaxis(lens.resized(40, 30).rays(), -1, 0)
    true = np.arccos(z) if model == "equidistant" else np.hypot(x, y) / z
    columns = 319.5 + 400 * true * (1 - 0.1 * true**2) * x / np.hypot(x, y)
    assert np.abs(columns - (16 * np.arange(40) + 7.5)).max() < 1e-3
