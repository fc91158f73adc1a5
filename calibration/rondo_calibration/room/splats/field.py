"""Splats as a room's radiance field, scaled and levelled by the board or by known points."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from rondo_calibration.boards import Board
from rondo_calibration.room.alignment import Alignment, Points, fit_similarity
from rondo_calibration.room.capture import Similarity
from rondo_calibration.room.field import Field, Sight
from rondo_calibration.room.splats.board_search import find_board
from rondo_calibration.room.splats.cloud import Splats
from rondo_calibration.room.splats.files import read_splats
from rondo_calibration.room.splats.tracer import Tracer
from rondo_core.errors import RondoError

FURTHEST = 100.0
"""The depth of a ray that meets nothing, in metres."""
OFF_THE_FLOOR = 0.15


@dataclass(frozen=True)
class SplatField(Field):
    splats: Splats

    method, title = "splats", "scan"

    def look(self, origins: np.ndarray, directions: np.ndarray, device: str | None = None) -> Sight:
        rays = self.from_arena(origins), directions @ self.from_arena.rotation.T
        colour, *distances = Tracer(self.splats, device or "cpu")(*rays)
        depth, front = (np.minimum(each / self.from_arena.scale, FURTHEST) for each in distances)
        return Sight(colour, depth, front)


def load_scan(path: Path, by: Board | Points, arena: tuple[float, float]) -> SplatField:
    """A file of splats, which has no photos."""
    splats = read_splats(path)
    alignment = _by_board(splats, by, path) if isinstance(by, Board) else _by_points(by, path)
    heights = alignment.to_arena(splats.centres)[:, 2]
    if (heights < -OFF_THE_FLOOR).sum() > (heights > OFF_THE_FLOOR).sum():
        if isinstance(by, Board):
            raise RondoError(f"{path} is a mirror image, with the room under its board; export it right-handed")
        raise RondoError("the points put the room under the floor; seen from above, y must lie to the left of x")
    board = by if isinstance(by, Board) else None
    provenance = {"aligned_by": str(board or "points"), "splats": len(splats.centres)}
    provenance |= {"alignment_misfit": round(alignment.misfit, 5)}
    return SplatField(Similarity.of(np.linalg.inv(alignment.to_arena.matrix)), [], arena, board, provenance, splats)


def _by_board(splats: Splats, board: Board, path: Path) -> Alignment:
    if not (corners := find_board(splats, Tracer(splats), board)):
        raise RondoError(
            f"no board in sight: {board} cannot be read in {path}. Scan it from within half a metre, name the board "
            "that you printed with --board, or give --points"
        )
    return fit_similarity(*corners, f"is {board} the board, and did it lie flat?")


def _by_points(points: Points, path: Path) -> Alignment:
    for number, point in enumerate(points.points, 1):
        if point.scan is None:
            raise RondoError(f"point {number}: {path} has no photos; give the point's place in it as `scan: [x, y, z]`")
    found, known = (np.array([getattr(point, key) for point in points.points]) for key in ("scan", "arena"))
    return fit_similarity(found, known, "check their arena coordinates")
