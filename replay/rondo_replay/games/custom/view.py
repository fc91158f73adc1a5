"""Its video: blue's targets, gold where they are worth something and red where they cost."""

from rondo_core.rules import RED
from rondo_replay.drawing.colours import GOLD, TEAMS
from rondo_replay.drawing.frames import Frame
from rondo_replay.drawing.open_floor import OpenFloor
from rondo_replay.drawing.topdown import OVERSAMPLING, Canvas, xy
from rondo_replay.games.custom.rulings import rulings
from rondo_replay.match.match import Match

TARGET_RADIUS = 5 * OVERSAMPLING


class TaskView(OpenFloor):
    hold_seconds = 1.2

    def __init__(self, match: Match, size: tuple[int, int], span: float | None = None) -> None:
        super().__init__(match, size, span)
        self.close_up = 40 * max(robot.radius for robot in match.info.robots)

    def verdict(self, frame: Frame) -> str:
        word = {"blue": "Blue wins", "red": "Red wins", "draw": "Drawn", "nobody": "Lost"}.get(frame.winner or "")
        return word or f"Episode {frame.episode}"


class CustomView(TaskView):
    def verdict(self, frame: Frame) -> str:
        ruled = rulings(self._match)[self._match.episodes[frame.episode - 1]]
        return f"{super().verdict(frame)}, score {ruled.scores[ruled.step(frame.time)]:.2f}"

    def _draw_glows(self, canvas: Canvas, frame: Frame) -> None:
        ruled = rulings(self._match)[self._episode]
        x, y, worth = ruled.targets[ruled.step(frame.time)].T
        pixels = self._pixels(x + 1j * y)
        shown = (abs(worth) > 0) & self._in_view(pixels)
        for pixel, each in zip(pixels[shown].tolist(), worth[shown].clip(-1, 1).tolist(), strict=True):
            colour = (*(GOLD if each > 0 else TEAMS[RED]), round(60 + 160 * abs(each)))
            canvas.pen.circle(xy(pixel), TARGET_RADIUS, colour)
