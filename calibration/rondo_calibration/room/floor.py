"""The printed board, which is in the photos but not on the floor that robots play on."""

import cv2
import numpy as np

from rondo_calibration.boards import Board

PAPER = 0.07
"""How far past its squares the board shows in a bake, in metres: the paper's margin, and blur."""
FEATHER = 0.08


def beyond_board(points: np.ndarray, board: Board) -> np.ndarray:
    """How far points `[..., 2]` of the floor lie outside the paper; negative on it."""
    return (np.abs(points) - np.divide(board.size, 2) - PAPER).max(-1)


def without_board(floor: np.ndarray, half: tuple[float, float], board: Board) -> np.ndarray:
    """Cover it with the piece of floor that best fits its surroundings. Inpainting would leave a blur to steer by."""
    x, y = (np.linspace(-side, side, count) for side, count in zip(half, floor.shape[1::-1], strict=True))
    beyond = beyond_board(np.stack(np.meshgrid(x, y), -1), board)
    left, top, width, height = cv2.boundingRect((beyond < FEATHER).astype(np.uint8))
    hole = np.s_[top : top + height, left : left + width]
    picture, rim = floor.astype(np.float32), (beyond[hole] > 0).astype(np.uint8)
    misfit = cv2.matchTemplate(picture, picture[hole], cv2.TM_SQDIFF, mask=rim)
    misfit[max(0, top - height) : top + height, max(0, left - width) : left + width] = np.inf
    if not np.isfinite(misfit).any():  # The board covers most of the floor.
        return cv2.inpaint(floor, (beyond < 0).astype(np.uint8), 3, cv2.INPAINT_TELEA)
    row, column = np.unravel_index(misfit.argmin(), misfit.shape)
    kept = (beyond[hole] / FEATHER).clip(0, 1)[..., None]
    picture[hole] = kept * picture[hole] + (1 - kept) * picture[row : row + height, column : column + width]
    return picture.round().astype(np.uint8)
