"""Where a person holds the camera, photo after photo."""

import numpy as np
from numpy.random import Generator
from scipy.spatial.transform import Rotation

from rondo_calibration.labs.plans import CLEAR
from rondo_core.lens import FROM_OPTICAL

STAGES = np.array(
    [
        # Share of the walk, turns round the arena, radius, height, degrees below level.
        [0.00, 0.10, 0.55, 0.48, 32],  # Kneeling by the board,
        [0.11, 0.55, 0.85, 0.75, 28],
        [0.17, 0.72, 1.45, 1.50, 27],  # a loop standing,
        [0.55, 1.68, 1.45, 1.50, 22],
        [0.63, 1.86, 1.45, 0.27, 1],  # and a loop crouched.
        [1.00, 2.84, 1.45, 0.25, 0],
    ]
)


def walk(rng: Generator, photos: int) -> np.ndarray:
    """Camera-to-world poses `[photo, 4, 4]`, with OpenCV's camera axes (right, down, forward)."""
    share = np.linspace(0, 1, photos)
    turns, radius, height, dip = (np.interp(share, STAGES[:, 0], column) for column in STAGES[:, 1:].T)
    bearing = 2 * np.pi * (turns + rng.random()) + rng.normal(0, 0.015, photos)
    away = np.interp(share, STAGES[1:3, 0], [0, 1])
    # The loops bulge towards the arena's corners.
    radius *= (1 + 0.16 * away * np.sin(2 * bearing) ** 2) * rng.normal(1, 0.03, photos)
    xy = np.clip(radius * np.array([np.cos(bearing), np.sin(bearing)]), 0.05 - CLEAR, CLEAR - 0.05)
    height += rng.normal(0, 0.03, photos)

    # The gaze wanders, so that it takes in the tops of the walls and the floor at the edges too.
    yaw = bearing + np.pi + 0.16 * away * np.sin(4 * bearing) + rng.normal(0, 0.03, photos)
    dip = np.radians(dip * (1 + 0.4 * away * np.sin(7 * bearing)) + rng.normal(0, 1.5, photos))
    roll = rng.normal(0, 0.03, photos)

    poses = np.tile(np.eye(4), (photos, 1, 1))
    poses[:, :3, :3] = Rotation.from_euler("ZYX", np.column_stack([yaw, dip, roll])).as_matrix() @ FROM_OPTICAL
    poses[:, :3, 3] = np.column_stack([*xy, height])
    return poses
