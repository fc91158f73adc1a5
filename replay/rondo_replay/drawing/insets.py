"""What each robot's camera gave its policy."""

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from rondo_core.camera import IMAGE
from rondo_core.log.format import Entrant
from rondo_core.log.steps import Steps
from rondo_replay.analysis.sight import FRESH_SECONDS
from rondo_replay.drawing.colours import BACKDROP, FLOOR, TEAMS
from rondo_replay.drawing.topdown import MARGIN
from rondo_replay.match.match import Match

WIDTHS = (160, 120, 80)
"""Of a view. The largest is taken at which all of them fit."""
LABEL = 22


class Insets:
    """Of as many robots with logged frames as fit in `width` pixels. With none, its `height` is 0."""

    def __init__(self, match: Match, width: int) -> None:
        filming = [robot for robot in match.info.robots if match.decisions[robot.name].has(IMAGE).any()]
        room = {side: (width - MARGIN) // (side + MARGIN) for side in WIDTHS}
        side = next((side for side in WIDTHS if len(filming) <= room[side]), WIDTHS[-1])
        self._side, self._width = side, width
        self._reels = [_Reel(robot, match.decisions[robot.name], side) for robot in filming[: room[side]]]
        self.height = max((reel.height + MARGIN // 2 for reel in self._reels), default=0)

    def draw(self, time: float) -> Image.Image:
        """As a strip."""
        strip = Image.new("RGB", (self._width, self.height), BACKDROP)
        pitch = self._side + MARGIN
        for place, reel in enumerate(self._reels):
            strip.paste(reel.draw(time), ((self._width + MARGIN + (2 * place - len(self._reels)) * pitch) // 2, 0))
        return strip

    def lay_over(self, picture: Image.Image, time: float) -> None:
        """In the top right corner."""
        for place, reel in enumerate(reversed(self._reels), 1):
            picture.paste(reel.draw(time), (picture.width - place * (self._side + MARGIN), MARGIN))


class _Reel:
    """One robot's frames, over its name."""

    def __init__(self, robot: Entrant, steps: Steps, width: int) -> None:
        steps = steps[steps.has(IMAGE)]
        rows, columns, _ = max(steps.shapes(IMAGE))
        height = min(width, 2 * max(1, round(width * rows / columns / 2)))  # A video's sides are even.
        self._steps, self._size = steps[np.argsort(steps.time, kind="stable")], (width, height)
        self.height = height + LABEL
        self._blank = Image.new("RGB", (width, self.height), BACKDROP)
        pen, name = ImageDraw.Draw(self._blank), robot.name[-(width // 8) :].replace("\n", " ")
        pen.rectangle((0, 0, width - 1, height - 1), FLOOR)
        pen.text((width / 2, height + LABEL - 6), name, TEAMS[robot.team], ImageFont.load_default(14), "ms")

    def draw(self, time: float) -> Image.Image:
        latest, card = int(np.searchsorted(self._steps.time, time + 1e-6, "right")) - 1, self._blank.copy()
        if latest >= 0 and time - self._steps.time[latest] <= FRESH_SECONDS:
            frame = Image.fromarray(self._steps[latest][1].readings[IMAGE])
            card.paste(frame.resize(self._size, Image.Resampling.NEAREST))
        return card
