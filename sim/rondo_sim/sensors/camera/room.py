"""A baked room: a floor, and nested boxes of see-through pictures around the space that the robots play in.

Everything is in the arena's frame, in metres. Shell k is the box |x| < a, |y| < b, 0 < z < c, where (a, b, c) is
`clear` plus `margins[k]`. A ray takes on the colour of each face that it crosses, front to back, until it meets the
floor. So a pixel costs a dozen look-ups, and nothing of the room can lie inside the clear space.

A picture's corner texels are centred on the corners of what it covers, and it is read bilinearly.
"""

import zipfile
import zlib
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal

import numpy as np
from pydantic import Field, PositiveFloat, model_validator

from rondo_assets import shipped_rooms
from rondo_core.atomic import replacing
from rondo_core.errors import RondoError
from rondo_core.settings import Settings, check_version, suggest, validate
from rondo_core.yaml_file import parse_yaml

MAX_BYTES = 256_000_000
FACES = ("+x", "-x", "+y", "-y", "top")
"""On a side, rows run up from the floor and columns along +y or +x. On the top, rows run along +y and columns +x."""


class RoomInfo(Settings):
    format_version: Literal[1] = 1
    description: str = ""
    clear: tuple[PositiveFloat, PositiveFloat, PositiveFloat]
    """The empty space: half its length, half its width, and its height."""
    margins: tuple[float, ...] = Field(min_length=1, max_length=64)
    """From the clear space to each shell, innermost first."""
    floor: tuple[PositiveFloat, PositiveFloat]
    """Half the length and half the width that the floor's picture covers. Its edges continue beyond."""
    background: tuple[float, float, float] = (0.5, 0.5, 0.5)
    """Of what passes through every shell, from 0 to 1."""
    provenance: dict[str, Any] = Field(default_factory=dict)

    @model_validator(mode="after")
    def _nested(self) -> "RoomInfo":
        if self.margins[0] < 0 or (np.diff(self.margins) <= 0).any():
            raise ValueError("margins must rise from 0 or more")
        return self

    @property
    def boxes(self) -> np.ndarray:
        """(a, b, c) of each shell."""
        return np.add.outer(self.margins, self.clear)


@dataclass(frozen=True)
class Room:
    info: RoomInfo
    floor: np.ndarray
    """uint8 `[row, column, 3]`: rows run along +y, and columns along +x."""
    shells: np.ndarray
    """uint8 `[shell, face, row, column, 4]`: colour already multiplied by opacity, then opacity."""

    def save(self, path: Path) -> None:
        info = np.frombuffer(self.info.model_dump_json().encode(), np.uint8)
        with replacing(path) as draft, draft.open("wb") as file:
            np.savez_compressed(file, info=info, floor=self.floor, shells=self.shells)

    def enlarged(self, factor: float) -> "Room":
        sizes = {key: tuple(factor * each for each in getattr(self.info, key)) for key in ("clear", "margins", "floor")}
        return replace(self, info=self.info.model_copy(update=sizes))

    @staticmethod
    def load(source: str | Path) -> "Room":
        """`source` is a file, or the name of a shipped room."""
        path = shipped_rooms().get(str(source), Path(source))
        if not path.is_file():
            hint = suggest(path.name, shipped_rooms())
            raise RondoError(f"'{source}' is neither a room file nor a shipped room; {hint}")
        damaged = RondoError(f"{path} is damaged, or is not a room; make it with `rondo room bake`")
        try:
            with zipfile.ZipFile(path) as archive:
                if sum(member.file_size for member in archive.infolist()) > MAX_BYTES:
                    raise RondoError(f"{path} holds over {MAX_BYTES:,} bytes, the limit for a room")
            with np.load(path, allow_pickle=False) as arrays:
                values = parse_yaml(arrays["info"].tobytes(), path)
                check_version(values, 1, path)
                room = Room(validate(RoomInfo, values, path), arrays["floor"], arrays["shells"])
        except (zipfile.BadZipFile, zlib.error, KeyError, ValueError, EOFError, MemoryError):
            raise damaged from None
        if not room._is_whole():
            raise damaged
        return room

    @staticmethod
    def plain(grey: float = 0.5) -> "Room":
        """A featureless floor under a featureless sky, of any size."""
        info = RoomInfo(clear=(1e3, 1e3, 1e3), margins=(0,), floor=(1, 1), background=(grey, grey, grey))
        return Room(info, np.full((2, 2, 3), round(160 * grey), np.uint8), np.zeros((1, len(FACES), 2, 2, 4), np.uint8))

    def _is_whole(self) -> bool:
        floor, shells = self.floor, self.shells
        return (
            (floor.dtype, shells.dtype, floor.ndim, shells.ndim) == (np.uint8, np.uint8, 3, 5)
            and (floor.shape[2], *shells.shape[:2], shells.shape[4]) == (3, len(self.info.margins), len(FACES), 4)
            and min(*floor.shape[:2], *shells.shape[2:4]) >= 2
        )
