import json

import numpy as np
import pytest

from rondo_calibration.boards import Board
from rondo_calibration.room.alignment import Points, align
from rondo_core.errors import RondoError
from tests.calibration.room import cellar

SPOTS = [(0.3, 0.2, 0), (-0.5, 0.1, 0), (-0.4, -0.6, 0), (0.1, -0.3, 0)]


def by_points(tmp_path, views, change=lambda points: None):
    points = [{"arena": spot, "pixels": {v.name.upper(): cellar.pixel(v, spot) for v in views[::5]}} for spot in SPOTS]
    change(points)
    (tmp_path / "points.yaml").write_text(json.dumps({"format_version": 1, "points": points}))
    return align([view.moved(cellar.ELSEWHERE) for view in views], Points.read(tmp_path / "points.yaml"))


def test_board_undoes_colmaps_frame(views):
    alignment = align([view.moved(cellar.ELSEWHERE) for view in views], cellar.BOARD)
    assert alignment.to_arena.matrix @ cellar.ELSEWHERE.matrix == pytest.approx(np.eye(4), abs=0.01)


def test_points_undo_colmaps_frame(views, tmp_path):
    assert by_points(tmp_path, views).to_arena.matrix @ cellar.ELSEWHERE.matrix == pytest.approx(np.eye(4), abs=1e-6)


def test_no_board_in_sight(views):
    with pytest.raises(RondoError, match=r"no board in sight.* 0 of 3 photos.*--points"):
        align(views[:3], Board.parse("charuco:5x3:0.15:0.1:6x6_50"))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (
            lambda points: [p.update(arena=np.multiply(p["arena"], (1, -1, 1)).tolist()) for p in points],
            "under the floor",
        ),
        (lambda points: [p.update(arena=[p["arena"][0], 0, 0]) for p in points], "on one line"),
        (lambda points: points[1].update(arena=[-5, 0.1, 0]), "from where they should be"),
        (lambda points: points[2]["pixels"].update({"00.JPG": [20, 20]}), "point 3: its pixels do not show one spot"),
        (lambda points: points[0]["pixels"].update({"00.JPG": [20, 390]}), "outside 00.JPG"),
        (lambda points: points[0]["pixels"].update({"1.jpg": [1, 1]}), "1.jpg is not among the photos"),
        (lambda points: points[0].update(pixels={"00.jpg": [1, 1]}), "at least 2"),
        (lambda points: points[0].update(pixel=1), "did you mean 'pixels'"),
    ],
)
def test_bad_points(views, tmp_path, change, message):
    with pytest.raises(RondoError, match=message):
        by_points(tmp_path, views, change)
