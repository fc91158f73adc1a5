"""Printed calibration boards: their text form, their picture, and where their corners are in a photo."""

import math
import re
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import cv2
import numpy as np

from rondo_core.errors import RondoError
from rondo_core.settings import suggest

MAX_SQUARES = 40
MIN_CORNERS = 4
MIN_SIDE = 20
SEARCH_SIDE = 1280
MARKER_SHARE = 0.7
"""Of a square. Larger markers crowd the corners, which are then placed less well from afar."""
DICTIONARIES = {
    name.removeprefix("DICT_").lower(): getattr(cv2.aruco, name) for name in dir(cv2.aruco) if name.startswith("DICT_")
}
FORMS = "chessboard:9x6:0.025 (inner corners, metres) or charuco:5x7:0.04[:MARKER[:DICTIONARY]] (squares, metres)"


@dataclass(frozen=True)
class Board:
    """Its frame has the origin at the centre, +x to the right of the page, +y up it and +z out of the paper.

    A chessboard has no marks that tell its top from its bottom, so its frame may come out turned about z.
    """

    kind: Literal["chessboard", "charuco"]
    columns: int
    """Squares across, as `rows` is squares down. A chessboard's text counts inner corners, which are one fewer."""
    rows: int
    square: float
    """The side of a square in metres, as `marker` is that of a ChArUco marker."""
    marker: float = 0.0
    dictionary: str = ""

    @classmethod
    def parse(cls, text: str) -> "Board":
        form = r"(chessboard|charuco):(\d{1,4})[x×](\d{1,4}):([^:]+)(?::([^:]*)(?::(?:dict_)?(\w+))?)?"
        match = re.fullmatch(form, text.strip().lower())
        if not match or (match[1] == "chessboard" and match[5] is not None):
            raise RondoError(f"'{text}' is not a board; write {FORMS}")
        extra = int(match[1] == "chessboard")
        columns, rows, square = int(match[2]) + extra, int(match[3]) + extra, _metres(match[4], text)
        if min(columns, rows) < 3 + extra or max(columns, rows) > MAX_SQUARES + extra:
            raise RondoError(f"board {text}: each side counts from 3 to {MAX_SQUARES}")
        if extra:
            return cls("chessboard", columns, rows, square)

        marker = _metres(match[5], text) if match[5] else round(MARKER_SHARE * square, 9)
        if marker >= square:
            raise RondoError(f"board {text}: the marker must be smaller than its square")
        # OpenCV's smaller dictionaries are the first markers of its larger ones, and tell them apart more surely.
        needed = columns * rows // 2
        dictionary = match[6] or f"4x4_{next(size for size in (50, 100, 250, 1000) if size >= needed)}"
        if dictionary not in DICTIONARIES:
            raise RondoError(f"board {text}: unknown dictionary '{dictionary}'; {suggest(dictionary, DICTIONARIES)}")
        if len(cv2.aruco.getPredefinedDictionary(DICTIONARIES[dictionary]).bytesList) < needed:
            raise RondoError(f"board {text} needs {needed} markers, more than {dictionary} has; name a larger one")
        return cls("charuco", columns, rows, square, marker, dictionary)

    def __str__(self) -> str:
        if self.kind == "chessboard":
            return f"chessboard:{self.columns - 1}x{self.rows - 1}:{self.square:g}"
        return f"charuco:{self.columns}x{self.rows}:{self.square:g}:{self.marker:g}:{self.dictionary}"

    @property
    def size(self) -> tuple[float, float]:
        """Width and height in metres."""
        return self.columns * self.square, self.rows * self.square

    @property
    def corners(self) -> np.ndarray:
        """The inner corners `[n, 3]` in metres, in reading order."""
        x, y = np.meshgrid(np.arange(1, self.columns) - self.columns / 2, self.rows / 2 - np.arange(1, self.rows))
        return np.stack([x.ravel(), y.ravel(), np.zeros(x.size)], -1) * self.square

    def picture(self, pixels_per_metre: float) -> np.ndarray:
        """Grey uint8 `[row, column]` that covers `size` exactly, without the white margin that detection needs.

        A square is the nearest whole number of pixels wide.
        """
        side = max(1, round(self.square * pixels_per_metre))
        if self.kind == "charuco":
            return self._charuco.generateImage((self.columns * side, self.rows * side))
        white = np.indices((self.rows, self.columns)).sum(0) % 2
        return (255 * white).astype(np.uint8).repeat(side, 0).repeat(side, 1)

    def detect(self, image: np.ndarray) -> tuple[np.ndarray, np.ndarray] | None:
        """Corners `[n, 3]` in metres and their pixels `[n, 2]`, in a grey or RGB uint8 image; None if too few show.

        The centre of the top left pixel is (0, 0). A chessboard must be wholly in view, and a ChArUco board need not.
        """
        grey = cv2.cvtColor(image, cv2.COLOR_RGB2GRAY) if image.ndim == 3 else image
        if min(grey.shape) < MIN_SIDE:
            return None
        return self._detect_charuco(grey) if self.kind == "charuco" else self._detect_chessboard(grey)

    def _detect_charuco(self, grey: np.ndarray) -> tuple[np.ndarray, np.ndarray] | None:
        pixels, ids, _, _ = cv2.aruco.CharucoDetector(self._charuco).detectBoard(grey)
        if ids is None or len(ids) < MIN_CORNERS:
            return None
        points = self.corners[ids.ravel().astype(int)]
        # A pose needs four corners with no three in a line, so no one corner may be all that is off the line.
        for left_out in range(len(points)):
            rest = np.delete(points, left_out, 0)
            if np.linalg.matrix_rank(rest - rest[0], tol=1e-3 * self.square) < 2:
                return None
        return points, pixels.reshape(-1, 2).astype(float)

    def _detect_chessboard(self, grey: np.ndarray) -> tuple[np.ndarray, np.ndarray] | None:
        # The search is slow and unsure on large photos, so only the refinement sees every pixel.
        scale = min(1, SEARCH_SIDE / max(grey.shape))
        small = cv2.resize(grey, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
        found, pixels = cv2.findChessboardCorners(small, (self.columns - 1, self.rows - 1))
        if not found:
            return None
        grid = (pixels.reshape(self.rows - 1, self.columns - 1, 2) + 0.5) / scale - 0.5
        # A window that reaches the next corner, or the board's edge, pulls the estimate off.
        reach = max(2, int(min(np.linalg.norm(np.diff(grid, axis=axis), axis=-1).min() for axis in (0, 1)) / 3))
        until = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 40, 1e-3)
        pixels = cv2.cornerSubPix(grey, grid.reshape(-1, 1, 2).astype(np.float32), (reach, reach), (-1, -1), until)
        return self.corners, pixels.reshape(-1, 2).astype(float)

    @cached_property
    def _charuco(self) -> cv2.aruco.CharucoBoard:
        dictionary = cv2.aruco.getPredefinedDictionary(DICTIONARIES[self.dictionary])
        return cv2.aruco.CharucoBoard((self.columns, self.rows), self.square, self.marker, dictionary)


def _metres(word: str, text: str) -> float:
    try:
        length = float(word)
    except ValueError:
        length = math.nan
    if not 0.001 <= length <= 1:
        raise RondoError(f"board {text}: '{word}' should be a length in metres from 0.001 to 1, as 0.025 is for 25 mm")
    return length


FLOOR_BOARD = Board.parse("charuco:5x3:0.075")
"""Aligns a room. It fits A3 and tabloid paper, with squares as large as they allow, to be read from standing height."""
