from pathlib import Path

import numpy as np

from rondo_calibration.room.capture import View
from rondo_core.lens import Lens


def test_a_direction_through_a_wide_lens_projects_back_onto_its_pixel():
    lens = Lens(width=1920, height=1080, fx=900, fy=900, cx=959.5, cy=539.5, distortion=(-0.3, 0.1, 0, 0, 0))
    view = View("wide", Path("wide.jpg"), lens, position=np.zeros(3), rotation=np.eye(3), landmarks=np.zeros((0, 3)))
    pixels = np.random.default_rng(0).uniform(0, [1919, 1079], (200, 2))
    np.testing.assert_allclose(lens.project(view.direction(pixels)), pixels, atol=1e-3)
