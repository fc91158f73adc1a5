"""An arena's size and walls, from a ROS map or a MovingAI one."""

import math
import re
from pathlib import Path
from typing import Any, Literal

import cv2
import numpy as np
from PIL import Image
from pydantic import ConfigDict, Field

from rondo_core.arena import LONGEST_SIDE, MOST_WALLS, Arena, Wall
from rondo_core.errors import RondoError
from rondo_core.settings import Settings, validate
from rondo_core.yaml_file import YamlFile

MOST_CELLS = 50_000_000
UNKNOWN = 205
"""The grey of what ROS's map saver never saw. The `free_thresh` that it writes beside it would make that free."""
CRACK = 0.15
"""Free space that is narrower than this, in metres, is filled in. A few beams through a window leave such rays."""
PASSABLE, BLOCKED = ".GS", "@OTW"
"""MovingAI's terrains."""


class RosMap(Settings):
    """The YAML of ROS's map server."""

    model_config = ConfigDict(extra="ignore")
    image: str = Field(min_length=1)
    resolution: float = Field(gt=0, le=100)
    origin: tuple[float, float, float]
    """Of the image's lower left corner: x, y and yaw."""
    negate: bool = False
    free_thresh: float = Field(0.196, ge=0, le=1)
    mode: Literal["trinary", "scale", "raw"] = "trinary"


def with_map(arena: Any, folder: Path) -> Any:
    """The plain values of a section `arena`, with the size and the walls of any `map` that it names from `folder`."""
    if not isinstance(arena, dict) or not arena.get("map"):
        return arena
    given = validate(Arena, arena, "arena")
    if "size" in arena:
        raise RondoError("arena.map gives the arena's size; leave arena.size out")
    size, walls = read_map(folder / Path(str(given.map)).expanduser(), given.map_cell)
    rest = {key: value for key, value in arena.items() if key not in ("map", "map_cell")}
    return rest | {"size": size, "walls": [*walls, *given.walls]}


def read_map(path: Path, cell: float) -> tuple[tuple[float, float], list[Wall]]:
    """All but the largest free region is wall. A MovingAI map is centred, and its cells are `cell` metres wide.

    A ROS map keeps its own frame, so the arena reaches as far on either side of the origin as the map does on one.
    """
    if path.suffix.lower() == ".map":
        free = _moving_ai(path)
        corner = -cell * np.array(free.shape) / 2
    else:
        free, corner, cell = _ros(path)
    width = 2 * int(CRACK / cell / 2) + 1
    free = cv2.morphologyEx(free.astype(np.uint8), cv2.MORPH_OPEN, np.ones((width, width), np.uint8), borderValue=0)
    count, labels, stats, _ = cv2.connectedComponentsWithStats(free, connectivity=4)
    if count < 2:
        raise RondoError(f"{path} has no free space; a ROS map has it in white, unless it sets negate")
    largest = 1 + stats[1:, cv2.CC_STAT_AREA].argmax()
    y, x, rows, columns = stats[largest, :4]
    low = corner + cell * np.array([x, y])
    high = low + cell * np.array([columns, rows])
    half = np.maximum(np.maximum(-low, high), 0.5)
    if 2 * half.max() > LONGEST_SIDE:
        raise RondoError(
            f"{path} reaches {half.max():,.0f} m from its origin, and the limit is {LONGEST_SIDE // 2:,}; "
            "check its resolution, or move its origin"
        )
    solid = labels[x : x + columns, y : y + rows] != largest
    if not solid.any():  # An arena with no walls of its own would be given a floor plan at random.
        half = half + cell / 4
    boxes = [(low + cell * np.array(each[:2]), low + cell * np.array(each[2:])) for each in _rectangles(solid, path)]
    walls = (_wall(first, last) for first, last in (*boxes, *_surround(low, high, half)))
    length, breadth = (2 * half).round(4).tolist()
    return (length, breadth), [wall for wall in walls if min(wall[2:]) > 0]


def _ros(path: Path) -> tuple[np.ndarray, np.ndarray, float]:
    """The mask of free cells `[x, y]`, the corner of the first, and a cell's width."""
    if path.suffix.lower() not in (".yaml", ".yml"):
        raise RondoError(f"{path} is no map; name a ROS map's .yaml, and not its picture, or a MovingAI .map")
    file = YamlFile.read(path)
    settings = validate(RosMap, file.values, file)
    picture = path.parent / settings.image
    try:
        with Image.open(picture) as image:
            _require_size(picture, *image.size)
            deep = image.mode.startswith("I")  # Of 16 bits, which would be clipped.
            shallow = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8)) if deep else image
            grey, opacity = np.asarray(shallow.convert("LA"))[::-1].T
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
        reason = getattr(error, "strerror", None) or "it is no whole picture"
        raise file.error(("image",), f"cannot read {picture}: {reason}") from None
    values = np.arange(256)
    occupancy = values / 100 if settings.mode == "raw" else values / 255 if settings.negate else 1 - values / 255
    is_free = (occupancy <= settings.free_thresh) & ((values != UNKNOWN) | (settings.mode != "trinary"))
    free, (x, y, yaw) = is_free[grey] & (opacity == 255), settings.origin
    free, shift = _turned(free, yaw, picture) if yaw else (free, np.zeros(2))
    return free, np.array([x, y]) + settings.resolution * shift, settings.resolution


def _turned(free: np.ndarray, yaw: float, path: Path) -> tuple[np.ndarray, np.ndarray]:
    """About its first corner, onto cells along the axes; and where their first corner is, in cells."""
    turn = np.array([[math.cos(yaw), -math.sin(yaw)], [math.sin(yaw), math.cos(yaw)]])
    corners = (np.array([[0, 0], [0, 1], [1, 0], [1, 1]]) * free.shape @ turn.T).round(3)
    low = np.floor(corners.min(0))
    length, width = np.ceil(corners.max(0) - low).astype(int).tolist()
    _require_size(path, length, width)
    matrix = np.column_stack([turn, turn @ [0.5, 0.5] - low - 0.5])
    return cv2.warpAffine(free.T.astype(np.uint8), matrix, (length, width), flags=cv2.INTER_NEAREST).T, low


def _moving_ai(path: Path) -> np.ndarray:
    """The mask of free cells `[x, y]`. The file's first row is the top one."""
    try:
        if path.stat().st_size > 2 * MOST_CELLS:
            raise RondoError(f"{path} is over {2 * MOST_CELLS:,} bytes, the limit for a map")
        text = path.read_text(encoding="utf-8-sig", errors="replace")
    except OSError as error:
        raise RondoError(f"cannot read {path}: {error.strerror}") from None
    header, *grid = re.split(r"(?im)^\s*?map[ \t]*$", text, maxsplit=1)
    sizes = {key: int(value) for key, value in re.findall(r"(height|width)\s+(\d{1,9})\b", header.lower())}
    if not grid or len(sizes) < 2:
        raise RondoError(f"{path} is no MovingAI map, which begins with the lines `type`, `height`, `width` and `map`")
    _require_size(path, sizes["width"], sizes["height"])
    rows = grid[0].split()
    if len(rows) != sizes["height"]:
        raise RondoError(f"{path} has {len(rows):,} rows, and gives its height as {sizes['height']:,}")
    for number, row in enumerate(rows, 1):
        if strange := set(row) - set(PASSABLE + BLOCKED):
            raise RondoError(f"{path}: row {number} has {min(strange)!r}; a cell is one of {PASSABLE + BLOCKED}")
        if len(row) != sizes["width"]:
            raise RondoError(f"{path}: row {number} has {len(row):,} cells, and the width is {sizes['width']:,}")
    cells = np.frombuffer("".join(reversed(rows)).encode(), np.uint8).reshape(len(rows), -1)
    return np.isin(cells, list(PASSABLE.encode())).T


def _require_size(path: Path, width: int, height: int) -> None:
    if not 0 < width * height <= MOST_CELLS:
        raise RondoError(f"{path} is {width:,} × {height:,}; a map has from 1 to {MOST_CELLS:,} cells")


def _rectangles(solid: np.ndarray, path: Path) -> list[tuple[int, int, int, int]]:
    """That cover a mask `[x, y]`, by their first and their far corners. Like runs in adjoining columns are one."""
    found: list[tuple[int, int, int, int]] = []
    begun: dict[tuple[int, int], int] = {}
    for x, column in enumerate(np.pad(solid, ((0, 1), (1, 1)))):
        edges = np.flatnonzero(column[1:] != column[:-1]).tolist()
        runs = {run: begun.get(run, x) for run in zip(edges[::2], edges[1::2], strict=True)}
        found += [(first, low, x, high) for (low, high), first in begun.items() if (low, high) not in runs]
        begun = runs
        if len(found) > MOST_WALLS - 4:
            raise RondoError(f"{path} takes over {MOST_WALLS:,} walls, the limit; crop it, or clean up its specks")
    return found


def _surround(low: np.ndarray, high: np.ndarray, half: np.ndarray) -> list[tuple[Any, Any]]:
    """The corners of four boxes that fill the arena outside of `low` and `high`."""
    ends = [(-half, (low[0], half[1])), ((high[0], -half[1]), half)]
    return [*ends, ((low[0], -half[1]), (high[0], low[1])), ((low[0], high[1]), (high[0], half[1]))]


def _wall(low: Any, high: Any) -> Wall:
    x, y, length, width = np.concatenate([np.add(low, high) / 2, np.subtract(high, low)]).round(4).tolist()
    return x, y, length, width
