"""A textured box with a board on its floor, drawn exactly, to photograph and to stand in for a NeRF."""

import json
from functools import cache
from pathlib import Path

import cv2
import numpy as np
from PIL import Image
from scipy.spatial.transform import Rotation

from rondo_calibration.boards import Board
from rondo_calibration.room.capture import Similarity, View, hold_out
from rondo_calibration.room.field import Sight
from rondo_calibration.room.nerf import Nerf
from rondo_core.lens import Lens

BOARD = Board.parse("charuco:5x3:0.15")
LOW, HIGH = np.array([-2.2, -2.0, 0.0]), np.array([2.0, 2.4, 2.6])
LENS = Lens(width=400, height=300, fx=300, fy=300, cx=199.5, cy=149.5)
ELSEWHERE = Similarity(3.7, Rotation.from_rotvec([0.4, -1.1, 2.0]).as_matrix(), np.array([5.0, -2.0, 1.0]))
"""From the arena to a frame such as COLMAP would choose."""
DENSITY = 200


@cache
def wallpaper(fine, board):
    rng = np.random.default_rng(0)
    layers = [(10, 3, 45), (60, 1, 30), (170, 1, 25)] if fine else [(12, 3, 60)]
    walls = 128 + sum(
        strength
        * cv2.resize(rng.standard_normal((side, side, depth), np.float32), (1024, 1024)).reshape(1024, 1024, -1)
        for side, depth, strength in layers
    )
    floor = walls[::-1].copy()
    if board:
        page = np.pad(BOARD.picture(DENSITY), 7, constant_values=255)[::-1]
        top, left = 512 - page.shape[0] // 2, 512 - page.shape[1] // 2
        floor[top : top + page.shape[0], left : left + page.shape[1]] = page[..., None]
    return np.vstack([floor, walls]).clip(0, 255)


def trace(origins, directions, fine=True, board=True):
    """Colours from 0 to 1, and depths."""
    times = np.abs(np.where(directions > 0, HIGH, LOW) - origins) / np.maximum(np.abs(directions), 1e-12)
    axis, depth = times.argmin(-1), times.min(-1)
    x, y, z = np.moveaxis(origins + depth[..., None] * directions, -1, 0)
    # Each wall takes another part of the paper, so that no two look alike.
    u = np.choose(axis, [y, z - 1.3 + 0.55 * y, x])
    v = np.choose(axis, [z - 1.3 + 0.55 * x, x, y])
    where = np.stack([u * DENSITY + 511.5, v * DENSITY + 511.5 + 1024 * (z > 1e-6)], -1).reshape(-1, 2)
    padded = np.pad(where, ((0, -len(where) % 1000), (0, 0))).astype(np.float32).reshape(-1, 1000, 2)
    colours = cv2.remap(wallpaper(fine, board), padded, None, cv2.INTER_LINEAR).reshape(-1, 3)[: len(where)]
    return colours.reshape(*depth.shape, 3) / 255, depth


def walk(count=12, arc=1.5, height=1.2):
    """Views that look in and down from an arc round the board."""
    views = []
    for index, angle in enumerate(np.linspace(0, arc, count)):
        position = np.array([1.2 * np.cos(angle), 1.2 * np.sin(angle), height + 0.15 * np.sin(3 * index)])
        ahead = (0, 0, 0.45) - position
        right = np.cross(ahead, (0, 0, 1))
        axes = np.column_stack([right, np.cross(ahead, right), ahead])
        name = f"{index:02}.jpg"
        views.append(View(name, Path(name), LENS, position, axes / np.linalg.norm(axes, axis=0), np.zeros((0, 3))))
    return views


def photograph(folder, views, **look):
    folder.mkdir(parents=True, exist_ok=True)
    rays = LENS.rays()
    for view in views:
        colours, _ = trace(view.position, rays @ view.rotation.T, **look)
        Image.fromarray((255 * colours).round().astype(np.uint8)).save(folder / view.name, quality=95)
    return [View(**vars(view) | {"path": folder / view.name}) for view in views]


def pixel(view, point):
    x, y, z = (np.asarray(point) - view.position) @ view.rotation
    return [float(300 * x / z + 199.5), float(300 * y / z + 149.5)]


def write_transforms(path, views, file_path="images/{}"):
    frames = []
    for view in views:
        pose = np.eye(4)
        pose[:3, :3], pose[:3, 3] = ELSEWHERE.rotation @ view.rotation * (1, -1, -1), ELSEWHERE(view.position)
        frames.append({"file_path": file_path.format(view.name), "transform_matrix": pose.tolist()})
    path.write_text(json.dumps({"fl_x": 300, "fl_y": 300, "cx": 200, "cy": 150, "w": 400, "h": 300, "frames": frames}))
    return path


def write_colmap(sparse, views, model="PINHOLE", params=(300, 300, 200, 150)):
    sparse.mkdir(parents=True)
    (sparse / "cameras.txt").write_text(f"1 {model} 400 300 {' '.join(map(str, params))}\n")
    (sparse / "points3D.txt").touch()
    with (sparse / "images.txt").open("w") as file:
        for number, view in enumerate(views, 1):
            turn = Rotation.from_matrix(view.rotation.T).as_quat(scalar_first=True)
            print(number, *turn, *-view.position @ view.rotation, 1, view.name, end="\n\n", file=file)
    return sparse


class PerfectNerf(Nerf):
    def look(self, origins, directions, device=None):
        colour, depth = trace(origins, directions, fine=False)
        return Sight(colour, depth, depth)


def as_nerf(views, kind=PerfectNerf):
    return kind(ELSEWHERE, hold_out(views), (2.6, 2.6), BOARD, {}, {}, Path())
