"""The messages of one topic of a match log, gathered into arrays."""

import zlib
from array import array
from collections.abc import Callable, Hashable
from typing import Any

import numpy as np

from rondo_core.log import format as fmt

STAMP_END = 12
"""A header's stamp follows the four bytes that open CDR."""
Parse = Callable[[Any], tuple[Hashable, np.ndarray]]
"""From a message to its form, such as a shape or its joints' names, and its numbers."""


class Series:
    """When each message was logged, and its place among all the log's messages."""

    def __init__(self) -> None:
        self._times, self._order = array("d"), array("q")

    def note(self, time: float, order: int) -> None:
        self._times.append(time)
        self._order.append(order)

    @property
    def time(self) -> np.ndarray:
        """It may be written to, once the last message is noted."""
        return np.frombuffer(self._times)

    @property
    def order(self) -> np.ndarray:
        return np.frombuffer(self._order, np.int64)


class Objects(Series):
    """For messages that are few or small."""

    def __init__(self, decode: Callable[[bytes], Any]) -> None:
        super().__init__()
        self._decode = decode
        self.values: list[Any] = []

    def add(self, time: float, order: int, data: bytes) -> int:
        """Returns about how many bytes it keeps of the message."""
        self.values.append(self._decode(data))
        self.note(time, order)
        return len(data)


class Block(Series):
    """Those of a topic's messages that have one form."""

    def __init__(self, first: np.ndarray) -> None:
        super().__init__()
        self.numbers, self.checksums = bytearray(), array("L")
        self._type, self._shape = first.dtype, first.shape

    @property
    def values(self) -> np.ndarray:
        """`[message, ...]`. Where the numbers were not kept they are zeros, which take no memory."""
        shape = len(self.time), *self._shape
        if not self.numbers:
            return np.broadcast_to(np.zeros((), self._type), shape)
        return np.frombuffer(self.numbers, self._type).reshape(shape)


class Numbers:
    """For messages that end in an array of numbers, and then `tail` bytes.

    One that differs from the last only in those numbers and its stamp is not decoded, which would take four times
    as long as all the rest of reading it.
    """

    def __init__(self, kind: str, parse: Parse, tail: int = 0, checksums: bool = False, keep: bool = True) -> None:
        self._kind, self._parse, self._tail, self._checksums, self._keep = kind, parse, tail, checksums, keep
        self._skip = 0 if kind == fmt.READING else STAMP_END
        self._size, self._start, self._head, self._end = -1, 0, b"", b""
        self.blocks: dict[Any, Block] = {}
        self._block: Block

    def add(self, time: float, order: int, data: bytes) -> int:
        """Returns about how many bytes it keeps of the message."""
        if len(data) == self._size and data.startswith(self._head, self._skip) and data.endswith(self._end):
            numbers = data[self._start : self._size - self._tail]
        else:
            numbers = self._learn(data)
        block = self._block
        block.note(time, order)
        if self._checksums:
            block.checksums.append(zlib.crc32(numbers))
        if not self._keep:
            return 24
        block.numbers += numbers
        return 16 + len(numbers)

    def _learn(self, data: bytes) -> bytes:
        form, values = self._parse(fmt.typestore().deserialize_cdr(data, self._kind))
        values = values.astype(values.dtype.newbyteorder("="))
        numbers, end = values.tobytes(), len(data) - self._tail
        self._block = self.blocks.get(form) or self.blocks.setdefault(form, Block(values))
        self._start = end - len(numbers)
        self._head, self._end = data[self._skip : self._start], data[end:]
        self._size = len(data) if data[1] and data[self._start : end] == numbers else -1
        return numbers
