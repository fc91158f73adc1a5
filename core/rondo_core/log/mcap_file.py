"""An MCAP file from front to back, past any damage. The `mcap` package's own readers stop at the first harm."""

import io
import mmap
import re
import struct
import zlib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

import zstandard
from mcap import records
from mcap.data_stream import ReadDataStream
from mcap.opcode import Opcode
from mcap.reader import SeekingReader
from mcap.stream_reader import StreamReader, get_chunk_data_stream

from rondo_core.log.storage import MAX_RECORD_BYTES, Losses, Record, StoredTopic

MAGIC = b"\x89MCAP0\r\n"
PREFIX, MESSAGE = struct.Struct("<BQ"), struct.Struct("<HIQQ")
CHUNK_START = re.compile(rb"\x06.{4}\0{4}.{20}\0{4}.{4}(\x04\0{3}zstd|\x03\0{3}lz4|\0{4})(.{4}\0{4})", re.DOTALL)
"""A chunk's opcode, length, times, size and checksum, then its compression and the length of its content."""
OPCODES = frozenset(Opcode) | frozenset(range(0x80, 0x100))
CUT, DAMAGED = "is cut or damaged", "is damaged"


def opening(path: Path) -> tuple[str, records.Metadata | None]:
    """The library that wrote it, and the record after the header if that is metadata. It raises on a bad header."""
    with path.open("rb") as file:
        stream = StreamReader(file, emit_chunks=True, record_size_limit=MAX_RECORD_BYTES).records
        header = next(stream)
        assert isinstance(header, records.Header)
        with suppress(Exception):  # Whatever else follows is the business of `McapFile`.
            if isinstance(record := next(stream), records.Metadata):
                return header.library, record
    return header.library, None


class McapFile:
    def __init__(self, path: Path, losses: Losses) -> None:
        self._path, self._losses = path, losses
        self._schemas: dict[int, records.Schema] = {}
        self._channels: dict[int, StoredTopic] = {}
        self._chunked, self._harmed = True, False

    def __iter__(self) -> Iterator[Record]:
        with self._path.open("rb") as file:
            place, checksum = (len(MAGIC) if file.read(len(MAGIC)) == MAGIC else 0), zlib.crc32(MAGIC)
            while True:
                file.seek(place)
                prefix = file.read(PREFIX.size)
                opcode, length = PREFIX.unpack(prefix) if len(prefix) == PREFIX.size else (0, 0)
                content = file.read(length) if length <= MAX_RECORD_BYTES else b""
                if opcode == Opcode.DATA_END and len(content) == length == 4:
                    if not self._harmed and int.from_bytes(content, "little") not in (0, checksum):
                        self._losses.note("has a wrong checksum, so its header or its index is damaged")
                    elif not _ends_whole(file):
                        self._losses.note("is cut or damaged in its index, after its last message")
                    return
                try:
                    if opcode not in OPCODES or len(content) < length:
                        raise EOFError
                    yield from self._unpack(opcode, content)
                    place, checksum = file.tell(), zlib.crc32(content, zlib.crc32(prefix, checksum))
                except Exception:  # Damage surfaces as whatever the parser or a decompressor happens to raise.
                    self._consult_summary()
                    cut = len(prefix) < PREFIX.size or len(content) < length <= MAX_RECORD_BYTES
                    found = self._find_record(file, place + 1)
                    if found is None and cut and opcode == Opcode.CHUNK:
                        with suppress(Exception):
                            yield from self._records(_start_of_chunk(content))
                    self._losses.begin(CUT if cut and found is None else DAMAGED)
                    if found is None:
                        return
                    place = found

    def _unpack(self, opcode: int, content: bytes) -> Iterator[Record]:
        if opcode == Opcode.CHUNK:
            chunk = records.Chunk.read(ReadDataStream(io.BytesIO(content)))
            stated = zstandard.frame_content_size(chunk.data) if chunk.compression == "zstd" else 0
            if max(chunk.uncompressed_size, stated) > MAX_RECORD_BYTES:
                raise ValueError("the chunk is too large")
            stream, size = get_chunk_data_stream(chunk, validate_crc=True)
            yield from self._records(stream.read(size))
        elif opcode in (Opcode.MESSAGE, Opcode.CHANNEL, Opcode.SCHEMA):
            self._chunked &= opcode != Opcode.MESSAGE
            yield from self._records(PREFIX.pack(opcode, len(content)) + content)

    def _records(self, data: bytes) -> Iterator[Record]:
        place, size, channels, losses = 0, len(data), self._channels, self._losses
        while place < size:
            opcode, length = PREFIX.unpack_from(data, place)
            start = place + PREFIX.size
            if (place := start + length) > size or opcode not in OPCODES:
                raise EOFError
            if opcode != Opcode.MESSAGE:
                self._declare(opcode, data[start:place])
                continue
            channel, _, time, _ = MESSAGE.unpack_from(data, start)
            if channel not in channels:
                losses.begin(DAMAGED)
                continue
            losses.heard(time)
            yield channels[channel], time, data[start + MESSAGE.size : place]

    def _declare(self, opcode: int, content: bytes) -> None:
        if opcode == Opcode.SCHEMA:
            schema = records.Schema.read(ReadDataStream(io.BytesIO(content)))
            self._schemas[schema.id] = schema
        elif opcode == Opcode.CHANNEL:
            self._add(records.Channel.read(ReadDataStream(io.BytesIO(content))))

    def _add(self, channel: records.Channel) -> None:
        schema = self._schemas.get(channel.schema_id)
        definition = schema.data.decode(errors="replace") if schema and schema.encoding == "ros2msg" else ""
        self._channels.setdefault(channel.id, StoredTopic(channel.topic, schema.name if schema else "", definition))

    def _consult_summary(self) -> None:
        """The damage may have taken the names of topics with it. A file that was closed repeats them at its end."""
        if self._harmed:
            return
        self._harmed = True
        with suppress(Exception), self._path.open("rb") as file:
            if summary := SeekingReader(file, record_size_limit=MAX_RECORD_BYTES).get_summary():
                self._schemas = summary.schemas | self._schemas
                for channel in summary.channels.values():
                    self._add(channel)

    def _find_record(self, file: BinaryIO, place: int) -> int | None:
        """The next chunk, or in a file without chunks the next message that was logged within hours of the last."""
        if place >= self._path.stat().st_size:
            return None
        with mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as view:
            if not self._chunked and (last := self._losses.last):
                era = re.escape(last.to_bytes(8, "little")[6:])
                message = re.compile(rb"\x05.{4}\0{4}.{12}" + era, re.DOTALL).search(view, place)
                return message.start() if message else None
            while chunk := CHUNK_START.search(view, place):
                place, length = chunk.start(), int.from_bytes(chunk[2], "little")
                if length and PREFIX.unpack_from(view, place)[1] == len(chunk[0]) - PREFIX.size + length:
                    return place
                place += 1
        return None


def _ends_whole(file: BinaryIO) -> bool:
    file.seek(-len(MAGIC), io.SEEK_END)
    return file.read() == MAGIC


def _start_of_chunk(content: bytes) -> bytes:
    """The records in what is left of a chunk that the file's end has cut."""
    chunk = records.Chunk.read(ReadDataStream(io.BytesIO(content)))
    if chunk.compression == "zstd":
        return (
            zstandard.ZstdDecompressor().stream_reader(chunk.data).read(min(chunk.uncompressed_size, MAX_RECORD_BYTES))
        )
    return b"" if chunk.compression else chunk.data
