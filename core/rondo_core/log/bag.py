"""A bag from `ros2 bag record`: MCAP or sqlite3, in any number of parts, compressed by file, by message or not at all.

rosbags decodes its messages. Its reader is not used, because that refuses a bag with a part that is cut or missing,
or with no metadata.yaml, and a recorder that dies leaves just such a bag.
"""

import re
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import zstandard
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

from rondo_core.errors import RondoError
from rondo_core.log import mcap_file, sqlite_file
from rondo_core.log.storage import MAX_RECORD_BYTES, Loss, Losses, Record, StoredTopic
from rondo_core.settings import read_yaml

MAX_BAG_BYTES = 50_000_000_000
"""On disk, and of any one part once it is decompressed."""
PART = re.compile(r"(?P<bag>[^.].*?)(_(?P<number>\d+))?\.(mcap|db3)(\.zstd)?")
ZSTD = b"\x28\xb5\x2f\xfd"


def is_bag(path: Path) -> bool:
    """Whether it is a folder, a folder's metadata.yaml, or a file that can only be a bag's part."""
    return path.is_dir() or path.name == "metadata.yaml" or _start(path).startswith((ZSTD, sqlite_file.MAGIC))


class Bag:
    """The folder, or one part of it."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.losses: list[Loss] = []
        """Complete once `records` is exhausted."""
        folder = path.parent if path.name == "metadata.yaml" else path
        self._parts = _parts(folder) if folder.is_dir() else [path]
        if (size := sum(part.stat().st_size for part in self._parts if part.exists())) > MAX_BAG_BYTES:
            raise RondoError(f"{path}: {size:,} bytes is over the limit of {MAX_BAG_BYTES:,} for a bag")
        self._store = get_typestore(Stores.ROS2_JAZZY)

    def records(self) -> Iterator[Record]:
        """In the order recorded."""
        losses = Losses()
        for part in self._parts:
            losses.part = f"has a part, {part.name}, that " if self._parts[1:] else ""
            yield from _part_records(part, losses)
        self.losses = losses.found

    def knows(self, channel: StoredTopic) -> bool:
        """Whether its type is a standard one, or the bag has its definition."""
        if channel.type not in self._store.types and channel.definition:
            with suppress(Exception):  # The text is another program's, and may be damaged.
                types = get_types_from_msg(channel.definition, channel.type)
                self._store.register({name: each for name, each in types.items() if name not in self._store.types})
        return channel.type in self._store.types

    def decode(self, channel: StoredTopic, data: bytes) -> Any:
        """A message of a type that it `knows`. A damaged one raises whatever zstd or CDR does."""
        if data.startswith(ZSTD):  # CDR begins with a zero.
            data = zstandard.ZstdDecompressor().stream_reader(data).read(_size(data))
        return self._store.deserialize_cdr(data, channel.type)


def _size(frame: bytes) -> int:
    stated = zstandard.frame_content_size(frame)
    return stated if 0 <= stated <= MAX_RECORD_BYTES else MAX_RECORD_BYTES


def _parts(folder: Path) -> list[Path]:
    """Those that are there, and those that metadata.yaml lists. A recorder that died has written no such list."""
    listed: list[str] = []
    with suppress(RondoError, KeyError, TypeError):
        names = read_yaml(folder / "metadata.yaml")["rosbag2_bagfile_information"]["relative_file_paths"]
        listed = [Path(name).name for name in names]
    there = [path.name for path in folder.iterdir() if path.is_file()]
    # A part that is there both ways was being compressed when the recorder died, and the plain one is whole.
    names = {name.removesuffix(".zstd"): name for name in (*listed, *sorted(there, reverse=True))}.values()
    parts = [part for name in names if (part := PART.fullmatch(name))]
    if not any(part.string in there for part in parts):
        raise RondoError(f"{folder} is a folder with no .mcap or .db3 file, so it is not a bag; name a log or a bag")
    if listed:
        parts = [part for part in parts if part["bag"] in {each["bag"] for each in map(PART.fullmatch, listed) if each}]
    elif len({part["bag"] for part in parts}) > 1:
        raise RondoError(f"{folder} is a folder of several logs, not one bag; name those of one match")
    return [folder / part.string for part in sorted(parts, key=lambda part: int(part["number"] or 0))]


def _part_records(path: Path, losses: Losses) -> Iterator[Record]:
    if not path.exists() or not path.stat().st_size:
        losses.begin("is empty" if path.exists() else "is missing")
    elif _start(path).startswith(ZSTD):
        with tempfile.TemporaryDirectory() as folder:
            _decompress(path, plain := Path(folder, "part"))
            yield from _plain_records(plain, losses)
    else:
        yield from _plain_records(path, losses)


def _plain_records(path: Path, losses: Losses) -> Iterable[Record]:
    if _start(path) == sqlite_file.MAGIC:
        return sqlite_file.sqlite_records(path, losses)
    return mcap_file.McapFile(path, losses)


def _start(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(len(sqlite_file.MAGIC))


def _decompress(path: Path, plain: Path) -> None:
    """As far as it goes. Reading the result tells what is lost."""
    with path.open("rb") as source, plain.open("wb") as target, suppress(zstandard.ZstdError):
        for block in zstandard.ZstdDecompressor().read_to_iter(source):
            target.write(block)
            if target.tell() > MAX_BAG_BYTES:
                raise RondoError(f"{path} decompresses to over {MAX_BAG_BYTES:,} bytes, the limit for a bag")
