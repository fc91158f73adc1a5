"""A board on a page, true to scale."""

from itertools import pairwise
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import PathPatch
from matplotlib.path import Path as Outline

from rondo_calibration.boards import Board
from rondo_core.atomic import replacing
from rondo_core.errors import RondoError
from rondo_core.settings import suggest

PAPERS = {
    "a4": (297.0, 210.0),
    "letter": (279.4, 215.9),
    "legal": (355.6, 215.9),
    "a3": (420.0, 297.0),
    "tabloid": (431.8, 279.4),
    "a2": (594.0, 420.0),
    "a1": (841.0, 594.0),
    "a0": (1189.0, 841.0),
}
"""Landscape, in millimetres, as is every length here."""
MARGINS = (10, 17)
"""Beside the board, and above and below it. They hold the captions, and the 5 mm that a printer cannot reach."""
RULER = 100
INCH = 25.4
MAX_PIXELS = 3_000


def write_printout(path: Path, board: Board, paper: str | None = None) -> str:
    """Write a PDF with the board at the page's centre, and return the paper: by default the smallest A size."""
    paper = _choose_paper(board, paper)
    width, height = _page(board, paper)
    figure = Figure(figsize=(width / INCH, height / INCH))
    axes = figure.add_axes((0, 0, 1, 1), xlim=(-width / 2, width / 2), ylim=(-height / 2, height / 2))
    axes.set_axis_off()
    axes.add_patch(PathPatch(_ink(board), facecolor="black", linewidth=0, snap=False))
    _draw_captions(axes, board, width, height)
    with replacing(path) as draft:
        figure.savefig(draft, format="pdf", metadata={"Title": str(board), "CreationDate": None})
    return paper


def _page(board: Board, paper: str) -> tuple[float, float]:
    long, short = PAPERS[paper]
    return (long, short) if board.columns >= board.rows else (short, long)


def _choose_paper(board: Board, paper: str | None) -> str:
    if paper and paper not in PAPERS:
        raise RondoError(f"unknown paper '{paper}'; {suggest(paper, PAPERS)}")
    size = 1000 * np.array(board.size)
    fitting = [name for name in PAPERS if (size + 2 * np.array(MARGINS) <= _page(board, name)).all()]
    if not fitting or (paper and paper not in fitting):
        mend = f"use --paper {fitting[0]}, or smaller squares" if fitting else "use smaller squares"
        raise RondoError(f"{board} is {size[0]:g} × {size[1]:g} mm, too large for {paper or 'a0'} with margins; {mend}")
    return paper or next(name for name in fitting if name.startswith("a"))


def _ink(board: Board) -> Outline:
    """The black of the board as rectangles, since viewers and printers smooth a picture's edges."""
    black = board.picture(MAX_PIXELS / max(board.size)) < 128
    pixel = 1000 * board.size[0] / black.shape[1]
    changes = [0, *(np.flatnonzero((black[1:] != black[:-1]).any(1)) + 1), len(black)]
    rectangles = [
        [(left, top), (right, top), (right, bottom), (left, bottom), (left, top)]
        for top, bottom in pairwise(changes)
        for left, right in np.flatnonzero(np.diff(black[top], prepend=False, append=False)).reshape(-1, 2)
    ]
    corners = (np.array(rectangles) - np.array(black.shape[::-1]) / 2) * (pixel, -pixel)
    # One path, so that no seam shows between rectangles that touch.
    return Outline.make_compound_path(*(Outline(rectangle, closed=True) for rectangle in corners))


def _draw_captions(axes: Axes, board: Board, width: float, height: float) -> None:
    left, bottom, top = 12 - width / 2, 7 - height / 2, height / 2 - 9
    ticks = np.arange(0, RULER + 1, 10)
    axes.vlines(left + ticks, bottom, bottom + np.where(ticks % 50, 2, 3.5), color="black", linewidth=0.5)
    axes.hlines(bottom, left, left + RULER, color="black", linewidth=0.5)
    axes.text(left + RULER + 3, bottom, f"Print at 100%: this ruler must measure {RULER} mm.", size=8)
    axes.text(left, top, f"--board {board}", size=9, family="monospace", va="center")

    x, y = width / 2 - 30, top - 3
    arrow = {"arrowstyle": "-|>", "color": "black", "linewidth": 0.8, "shrinkA": 0, "shrinkB": 0}
    for tip in ((x + 12, y), (x, y + 7)):
        axes.annotate("", tip, (x, y), arrowprops=arrow)
    axes.text(x + 13, y, "+x", size=9, va="center")
    axes.text(x - 2, y + 5, "+y", size=9, va="center", ha="right")
