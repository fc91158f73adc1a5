"""The pitch in 3-D: its turf, boards along the arena's walls, and the goals."""

from dataclasses import dataclass
from itertools import pairwise

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from rondo_core.games.soccer import Pitch
from rondo_replay.drawing.broadcast.camera import NEAR, SUBPIXEL_BITS, Camera, fixed_point
from rondo_replay.drawing.broadcast.ground import BLURS, GRASS, MOWN, TEXELS_A_METRE, Ground, textured
from rondo_replay.drawing.broadcast.raster import Raster, blend
from rondo_replay.drawing.broadcast.solids import Solids
from rondo_replay.drawing.colours import STEEL, TEAMS, WHITE, Colour, mix

BOARD, VERGE, CHALK = (24, 36, 66), (46, 116, 60), (236, 243, 234)
LINE_WIDTH, STRIPES, MOST_TEXELS = 0.04, 10, 2000
BOARD_HEIGHT, BOARD_LENGTH, BOARD_TEXELS = 0.22, 1.2, 56
GOAL_HEIGHT, POST_RADIUS, MESH, MOST_MESHES = 0.6, 0.018, 0.055, 40
"""The simulated goal has no crossbar. This one is drawn high enough for a robot to walk under."""
UP = np.array([0.0, 0, 1])


@dataclass(frozen=True)
class Panel:
    """A rectangle that reaches from `corner` along the edges `across` and `down`."""

    corner: np.ndarray
    across: np.ndarray
    down: np.ndarray

    @property
    def corners(self) -> np.ndarray:
        return self.corner + np.array([[0, 0], [1, 0], [1, 1], [0, 1]]) @ [self.across, self.down]


class Boards:
    """Only their inner faces are drawn, so that none ever hides the play."""

    def __init__(self, size: tuple[float, float]) -> None:
        corners = np.array([[-1, -1, 0], [-1, 1, 0], [1, 1, 0], [1, -1, 0]]) * [*size, 0] / 2 + BOARD_HEIGHT * UP
        self._boards = []
        for (start, end), trim in zip(pairwise(corners), (TEAMS[0], STEEL, TEAMS[1]), strict=True):
            length = float(np.linalg.norm(end - start))
            count = int(np.clip(round(length / BOARD_LENGTH), 1, 20))
            face = _board_face(min(length / count / BOARD_HEIGHT, 12), trim)
            # A clear margin lets the edges blend.
            texture = cv2.copyMakeBorder(np.tile(face, (1, count, 1)), 2, 2, 0, 0, cv2.BORDER_CONSTANT)
            self._boards.append((Panel(start, end - start, -BOARD_HEIGHT * UP), cv2.GaussianBlur(texture, (0, 0), 0.8)))

    def draw(self, picture: np.ndarray, camera: Camera) -> None:
        for panel, texture in self._boards:
            inner = np.cross(panel.down, panel.across) @ (camera.position - panel.corner) > 0
            if not inner or (box := camera.box(camera.project(panel.corners), 2)) is None:
                continue
            under, down = picture[box], panel.down / BOARD_TEXELS
            to_pixels = camera.homography(panel.corner - 1.5 * down, panel.across / (texture.shape[1] - 1), down)
            in_box = np.array([[1, 0, -box[1].start], [0, 1, -box[0].start], [0, 0, 1]]) @ to_pixels
            blend(under, cv2.warpPerspective(texture, in_box, under.shape[1::-1]))


class Goal:
    def __init__(self, pitch: Pitch, team: int) -> None:
        """The one that `team` defends, with a net in its colour."""
        outwards = 2 * team - 1
        back, wide = np.array([outwards * pitch.rules.border, 0, 0]), np.array([0, 2 * (pitch.post + POST_RADIUS), 0])
        top, drop = np.array([outwards * pitch.goal_line, 0, GOAL_HEIGHT]) - wide / 2, -GOAL_HEIGHT * UP
        self.centre, self.radius = top + (back + wide + drop) / 2, float(np.linalg.norm(back + wide + drop))
        mouth = [(top, drop), (top + wide, drop), (top, wide)]
        stays = [(top + back, drop), (top + back + wide, drop), (top + back, wide), (top + back + drop, wide)]
        stays += [(top + side + level, back) for side in (0, wide) for level in (0, drop)]
        self._colour = mix(TEAMS[team], WHITE, 0.55)
        self.frame = [_bars(mouth, POST_RADIUS, WHITE), _bars(stays, POST_RADIUS / 3, TEAMS[team])]
        panels = (
            Panel(top, back, drop),
            Panel(top + wide, back, drop),
            Panel(top + back, wide, drop),
            Panel(top, back, wide),
        )
        self._nets = [(panel, _cords(panel)) for panel in panels]

    def draw_net(self, picture: np.ndarray, camera: Camera, raster: Raster) -> None:
        """Over all that `raster` holds behind it."""
        for panel, cords in self._nets:
            corners = panel.corners
            if camera.local(corners)[:, 2].min() < NEAR or (box := camera.box(camera.project(corners))) is None:
                continue
            under, normal = picture[box], np.cross(panel.across, panel.down)
            cover = np.zeros(under.shape[:2], np.uint8)
            cv2.polylines(
                cover, list(fixed_point(camera.project(cords), box)), False, 110, 1, cv2.LINE_AA, SUBPIXEL_BITS
            )
            slope = camera.rotation @ normal / (normal @ (panel.corner - camera.position) or 1e-9)
            rows, columns = (np.arange(each.start, each.stop) for each in box)
            across = ((columns - camera.centre[0]) * slope[0] / camera.focal).astype(np.float32)
            down = ((rows - camera.centre[1]) * slope[1] / camera.focal + slope[2]).astype(np.float32)
            nearness = across + down[:, None]
            cover *= nearness > raster.nearness(box)
            blend(under, cv2.transform(cover, np.array([*self._colour, 255])[:, None] / 255))


def pitch_ground(pitch: Pitch, grain: bool) -> Ground:
    """The whole arena, for a camera that looks roughly along y."""
    scale = min(TEXELS_A_METRE, MOST_TEXELS / max(pitch.arena.size))
    columns, rows = (round(side * scale) for side in pitch.arena.size)
    image = Image.new("RGB", (2 * columns, 2 * rows), VERGE)
    pen, middle = ImageDraw.Draw(image), complex(columns, rows) - 0.5 - 0.5j

    def around(centre: complex, half: complex) -> list[float]:
        low, high = (middle + 2 * scale * (centre + sign * half) for sign in (-1, 1))
        return [round(each) for each in (low.real, low.imag, high.real, high.imag)]

    stripe, line = pitch.goal_line / STRIPES, LINE_WIDTH / 2 * (1 + 1j)
    for number in range(STRIPES):
        centre = (2 * number + 1) * stripe - pitch.goal_line
        pen.rectangle(around(centre, complex(stripe, pitch.touchline)), MOWN if number % 2 else GRASS)
    width = max(1, round(2 * scale * LINE_WIDTH))
    pen.rectangle(around(0, complex(pitch.goal_line, pitch.touchline) + line), None, CHALK, width)
    pen.rectangle(around(0, 1j * pitch.touchline + line), CHALK)
    pen.ellipse(around(0, pitch.circle * (1 + 1j) + line), None, CHALK, width)
    for spot in pitch.spots:
        pen.ellipse(around(spot, (2 if spot == 0 else 1.2) * line), CHALK)
    texture = textured(np.asarray(image.reduce(2).convert("RGBA")), grain)
    copies = [cv2.GaussianBlur(texture, (0, 0), max(0.5, blur / 3), sigmaY=blur) for blur in BLURS]
    return Ground(copies, np.array([1 - columns, 1 - rows, 0]) / 2 / scale, 1 / scale, repeats=False)


def _board_face(aspect: float, trim: Colour) -> np.ndarray:
    face = Image.new("RGBA", (round(aspect * BOARD_TEXELS), BOARD_TEXELS), BOARD)
    pen, font = ImageDraw.Draw(face), ImageFont.load_default(0.46 * BOARD_TEXELS)
    pen.text((face.width / 2, 0.56 * face.height), "R O N D O", mix(BOARD, WHITE, 0.7), font, "mm", stroke_width=0.7)
    pen.rectangle((0, 0, 1, face.height), mix(BOARD, (0, 0, 0), 0.5))
    pen.rectangle((0, 0, face.width, 0.07 * face.height), trim)
    return np.asarray(face)


def _bars(spans: list[tuple[np.ndarray, np.ndarray]], radius: float, colour: Colour) -> Solids:
    """Each from a point along a vector. Level ones are cut up, because a long slant is costly to draw."""
    cuts = [start + np.linspace(0, 1, 2 if along[2] else 4)[:, None] * along for start, along in spans]
    return Solids.bars(np.array([pair for points in cuts for pair in pairwise(points)]), radius, colour)


def _cords(panel: Panel) -> np.ndarray:
    """Their ends, `[cord, 2, 3]`."""
    cords = []
    for along, apart in ((panel.across, panel.down), (panel.down, panel.across)):
        meshes = int(np.clip(np.linalg.norm(apart) / MESH, 2, MOST_MESHES))
        starts = panel.corner + np.linspace(0, 1, meshes + 1)[1:-1, None] * apart
        cords.append(np.stack([starts, starts + along], 1))
    return np.concatenate(cords)
