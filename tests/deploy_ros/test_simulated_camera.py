"""The simulator node's camera errs as the roster says that the real one does, and the policy node undoes that."""

import cv2
import numpy as np
import pytest

from tests.deploy_ros.drivers import supervise
from tests.deploy_ros.messages import image
from tests.deploy_ros.toy_policy import CAMERA, write_toy_policy

LENS = """
image_width: 640
image_height: 480
camera_matrix: {rows: 3, cols: 3, data: [330, 0, 320, 0, 330, 240, 0, 0, 1]}
distortion_model: equidistant
distortion_coefficients: {rows: 1, cols: 4, data: [0, 0, 0, 0]}
"""
COLOUR = "gamma: 1.2\nmatrix: [[1.25, 0, 0], [0, 1.1, 0.1], [0, 0, 1]]\noffset: [0, 0, 0]\n"


@pytest.fixture
def deployment(deploy, policy):
    write_toy_policy(policy, game="soccer", camera=CAMERA)
    policy.with_name("lens.yaml").write_text(LENS)
    policy.with_name("colour.yaml").write_text(COLOUR)
    return deploy("lens: lens.yaml\ncolour: colour.yaml\nswap_red_blue: true\nblue: [blue1]")


def test_a_red_spot_is_where_a_fisheye_has_it_and_as_the_camera_has_red(deployment):
    frame = np.zeros((30, 40, 3), np.uint8)
    frame[14:16, 35:37, 0] = 255
    picture = deployment.simulated_camera("blue1").picture(frame)
    rows, columns = np.nonzero(picture.any(-1))
    # The spot is 16 of the frame's pixels right of its middle, and each of those is 16 of the trained lens's.
    expected = 320 + 330 * np.arctan(16 * 16 / 530)
    assert (columns.mean() + 0.5) * 640 / picture.shape[1] - 0.5 == pytest.approx(expected, abs=2)
    assert picture[rows[0], columns[0]] == pytest.approx([0, 0, 255 * 0.8 ** (1 / 1.2)], abs=1)


def test_the_policy_gets_the_frame_of_training_back(deployment):
    frame = cv2.resize(np.random.default_rng(0).integers(40, 220, (8, 10, 3), np.uint8), (40, 30))
    picture = deployment.simulated_camera("blue1").picture(frame)
    camera = supervise(deployment, "blue1").camera
    camera.receive(image(1.0, picture), 1.0)
    assert abs(camera.reading().astype(int) - frame).mean() < 2
