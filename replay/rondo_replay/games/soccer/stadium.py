"""The pitch in 3-D: its turf, boards along the arena's walls, and the goals."""

from functools import partial

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from rondo_core.games.soccer import Pitch
from rondo_replay.drawing.broadcast.ground import GRASS, MOWN, TEXELS_A_METRE, FloorTexture, grassy
from rondo_replay.drawing.broadcast.stage import Prop, sides, wall
from rondo_replay.drawing.colours import STEEL, TEAMS, WHITE, Colour, mix

BOARD, VERGE, CHALK = (30, 45, 82), (46, 116, 60), (236, 243, 234)
LINE_WIDTH, STRIPES, MOST_TEXELS = 0.016, 10, 2000
"""The first is a share of the way from the centre to a goal."""
BOARD_HEIGHT, BOARD_LENGTH, BOARD_TEXELS = 0.37, 5.5, 56
"""A board's height in those of a goal, and its length in its own."""
POST_RADIUS, CORD_RADIUS, MESHES = 0.03, 0.005, 6
"""Radii in heights of a goal, and the number of the net's squares in that height."""


def boards(size: tuple[float, float], goal_height: float) -> list[list[Prop]]:
    """Along the arena's walls, but for the near one, which would hide the play."""
    height, props = BOARD_HEIGHT * goal_height, []
    for (start, end), trim in zip(sides(size), (TEAMS[0], STEEL, TEAMS[1]), strict=False):
        count = int(np.clip(round(abs(end - start) / height / BOARD_LENGTH), 1, 20))
        length = abs(end - start) / count
        face = _board_face(min(length / height, 12), trim)
        props += wall(start, end, count, height, partial(_lettering, face, length, height))
    return props


def goal(pitch: Pitch, team: int, height: float) -> list[list[Prop]]:
    """The one that `team` defends, with a net in its colour. The simulated goal has no crossbar."""
    outwards, radius = 2 * team - 1, POST_RADIUS * height
    back, wide = np.array([outwards * pitch.rules.border, 0, 0]), np.array([0, 2 * (pitch.post + radius), 0])
    top, drop = np.array([outwards * pitch.goal_line, 0, height]) - wide / 2, np.array([0, 0, -height])
    mouth = [(top, drop), (top + wide, drop), (top, wide)]
    stays = [(top + back, drop), (top + back + wide, drop), (top + back, wide), (top, back), (top + wide, back)]
    frame = [[Prop.bar(start, start + along, radius, WHITE)] for start, along in mouth]
    frame += [[Prop.bar(start, start + along, radius / 2.5, TEAMS[team])] for start, along in stays]
    nets = (top, back, drop), (top + wide, back, drop), (top + back, wide, drop)
    return frame + [_net(*each, height, mix(TEAMS[team], WHITE, 0.55)) for each in nets]


def pitch_ground(pitch: Pitch, grain: bool) -> FloorTexture:
    scale = min(max(TEXELS_A_METRE, 500 / pitch.goal_line), MOST_TEXELS / max(pitch.arena.size))
    columns, rows = (round(side * scale) for side in pitch.arena.size)
    image = Image.new("RGB", (2 * columns, 2 * rows), VERGE)
    pen, middle = ImageDraw.Draw(image), complex(columns, rows) - 0.5 - 0.5j

    def around(centre: complex, half: complex) -> list[float]:
        low, high = (middle + 2 * scale * (centre + sign * half) for sign in (-1, 1))
        return [round(each) for each in (low.real, low.imag, high.real, high.imag)]

    stripe, line = pitch.goal_line / STRIPES, LINE_WIDTH * pitch.goal_line / 2 * (1 + 1j)
    for number in range(STRIPES):
        centre = (2 * number + 1) * stripe - pitch.goal_line
        pen.rectangle(around(centre, complex(stripe, pitch.touchline)), MOWN if number % 2 else GRASS)
    width = max(1, round(4 * scale * line.real))
    pen.rectangle(around(0, complex(pitch.goal_line, pitch.touchline) + line), None, CHALK, width)
    pen.rectangle(around(0, 1j * pitch.touchline + line), CHALK)
    pen.ellipse(around(0, pitch.circle * (1 + 1j) + line), None, CHALK, width)
    for spot in pitch.spots:
        pen.ellipse(around(spot, (2 if spot == 0 else 1.2) * line), CHALK)
    return FloorTexture(grassy(np.asarray(image.reduce(2)), grain), 0j, scale)


def _board_face(aspect: float, trim: Colour) -> np.ndarray:
    face = Image.new("RGB", (round(aspect * BOARD_TEXELS), BOARD_TEXELS), BOARD)
    pen, font = ImageDraw.Draw(face), ImageFont.load_default(0.46 * BOARD_TEXELS)
    pen.text((face.width / 2, 0.56 * face.height), "R O N D O", mix(BOARD, WHITE, 0.7), font, "mm", stroke_width=0.7)
    pen.rectangle((0, 0, 1, face.height), mix(BOARD, (0, 0, 0), 0.5))
    pen.rectangle((0, 0, face.width, 0.07 * face.height), trim)
    return cv2.GaussianBlur(np.asarray(face), (0, 0), 0.8)


def _lettering(face: np.ndarray, length: float, height: float, points: np.ndarray) -> np.ndarray:
    """A board's `Pattern`."""
    rows = ((0.5 - points[:, 2] / height) * (face.shape[0] - 1)).round().astype(int)
    columns = ((0.5 + points[:, 0] / length) * (face.shape[1] - 1)).round().astype(int)
    return face.reshape(-1, 3).take(rows * face.shape[1] + columns, 0, mode="clip")


def _net(corner: np.ndarray, across: np.ndarray, down: np.ndarray, height: float, colour: Colour) -> list[Prop]:
    cords = []
    for along, apart in ((across, down), (down, across)):
        meshes = int(np.clip(np.linalg.norm(apart) / height * MESHES, 2, 20))
        for start in corner + np.linspace(0, 1, meshes + 1)[1:-1, None] * apart:
            cords.append(Prop.bar(start, start + along, CORD_RADIUS * height, colour))
    return cords
