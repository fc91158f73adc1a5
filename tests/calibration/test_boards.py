import cv2
import numpy as np
import pytest

from rondo_calibration.boards import FLOOR_BOARD, Board
from rondo_calibration.printout import write_printout
from rondo_core.errors import RondoError
from rondo_launch.cli import main


def test_a_chessboard_counts_corners_and_a_charuco_board_squares():
    assert Board.parse("chessboard:9x6:0.025").size == pytest.approx((0.25, 0.175))
    board = Board.parse(" ChArUco:5X7:0.04:0.02:DICT_6X6_250")
    assert board.size == pytest.approx((0.2, 0.28))
    assert str(board) == "charuco:5x7:0.04:0.02:6x6_250"
    assert Board.parse(str(FLOOR_BOARD)) == FLOOR_BOARD
    assert Board.parse("charuco:12x9:0.02").dictionary == "4x4_100"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("9x6", "is not a board"),
        ("chessboard:9x6:0.025:0.02", "is not a board"),
        ("chessboard:9x6:25", "in metres"),
        ("chessboard:9x6:0,025", "in metres"),
        ("chessboard:9x6:nan", "in metres"),
        ("chessboard:2x6:0.025", "from 3 to 40"),
        ("charuco:5x7:0.04:0.04", "smaller than its square"),
        ("charuco:5x7:0.04:0.02:6x6_25", "did you mean '6x6_250'"),
        ("charuco:20x20:0.04:0.02:4x4_50", "needs 200 markers"),
    ],
)
def test_a_wrong_board_is_named(text, message):
    with pytest.raises(RondoError, match=message):
        Board.parse(text)


@pytest.mark.parametrize("eye", [(0, -0.8, 0.7), (1.1, 0.4, 1.0), (-1.0, 1.0, 1.4)])
def test_the_floor_board_places_a_camera_up_to_two_metres_away(eye):
    forward = -np.array(eye) / np.linalg.norm(eye)
    right = np.cross(forward, (0, 0, 1)) / np.hypot(*forward[:2])
    axes, matrix = (
        np.stack([right, np.cross(forward, right), forward]),
        np.array([[750, 0, 480], [0, 750, 270], [0, 0, 1.0]]),
    )
    page = np.pad(FLOOR_BOARD.picture(1000), 25, constant_values=255)
    to_floor = np.array([[1, 0, -212], [0, -1, 137], [0, 0, 1000]])
    to_fine = np.array([[2, 0, 0.5], [0, 2, 0.5], [0, 0, 1]]) @ matrix @ np.c_[axes[:, :2], -axes @ eye] @ to_floor
    photo = cv2.resize(cv2.warpPerspective(page, to_fine, (1920, 1080), borderValue=120), (960, 540))
    _, turn, shift = cv2.solvePnP(*FLOOR_BOARD.detect(cv2.GaussianBlur(photo, (0, 0), 0.6)), matrix, None)
    assert -cv2.Rodrigues(turn)[0].T @ shift.ravel() == pytest.approx(eye, abs=0.02)


def test_no_board_and_one_row_of_corners_are_not_detections():
    picture = np.pad(Board.parse("charuco:7x5:0.04").picture(1500), 30, constant_values=255)
    assert Board.parse("charuco:7x5:0.04").detect(picture[:160]) is None
    for board in (FLOOR_BOARD, Board.parse("chessboard:9x6:0.025")):
        assert board.detect(np.zeros((60, 80, 3), np.uint8)) is None
        assert board.detect(np.zeros((1, 1), np.uint8)) is None


@pytest.mark.parametrize(
    ("spec", "paper", "page"),
    [(FLOOR_BOARD, "a3", (420, 297)), (FLOOR_BOARD, "tabloid", (431.8, 279.4)), ("charuco:6x8:0.03", None, (210, 297))],
)
def test_the_print_is_true_to_scale(tmp_path, spec, paper, page):
    pdfium = pytest.importorskip("pypdfium2", reason="pypdfium2 is needed to rasterise a PDF")
    board = Board.parse(str(spec))
    write_printout(tmp_path / "board.pdf", board, paper)
    sheet = pdfium.PdfDocument(tmp_path / "board.pdf")[0]
    assert np.array(sheet.get_size()) * 25.4 / 72 == pytest.approx(page)
    assert str(board) in sheet.get_textpage().get_text_range()

    image = sheet.render(5 * 25.4 / 72, grayscale=True).to_numpy().squeeze()
    points, pixels = board.detect(image)
    assert len(points) == (board.columns - 1) * (board.rows - 1)
    millimetres = ((pixels + 0.5) / image.shape[::-1] - 0.5) * page * (1, -1)
    assert millimetres == pytest.approx(1000 * points[:, :2], abs=0.1)
    ruler = np.flatnonzero(image[-40, : 5 * 114] < 160)
    assert np.ptp(ruler) / 5 == pytest.approx(100, abs=0.4)


def test_the_command_chooses_paper_or_says_which_fits(tmp_path, capsys):
    out = tmp_path / "my board.pdf"
    assert main(["calibrate", "board", "--paper", "A4", "-o", str(out)]) == 2
    assert "use --paper a3" in capsys.readouterr().err
    assert not out.exists()
    assert main(["calibrate", "board", "--board", "chessboard:9x6:0.025", "-o", str(out)]) == 0
    assert "on a4" in capsys.readouterr().err
    assert out.read_bytes().startswith(b"%PDF")
