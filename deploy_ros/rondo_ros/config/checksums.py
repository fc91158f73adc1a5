"""Checksums of a message as the C struct that a robot's firmware copies it into."""

import re
import zlib
from collections.abc import Callable
from typing import Any

import numpy as np

from rondo_core.errors import RondoError
from rondo_core.motors import Checksum

_C_TYPES = {"float": "<f4", "double": "<f8", "boolean": "?", "octet": "S1"} | {
    f"{sign}int{8 * size}": f"<{sign or 'i'}{size}" for sign in ("", "u") for size in (1, 2, 4, 8)
}
_MIRRORED = bytes(int(f"{byte:08b}"[::-1], 2) for byte in range(256))


def crc32_mpeg2_words(data: bytes) -> int:
    """zlib's CRC has the same polynomial and start, but takes each byte from its lowest bit, and inverts its result."""
    top_byte_first = np.frombuffer(data, np.uint32).byteswap().tobytes()
    mirrored = zlib.crc32(top_byte_first.translate(_MIRRORED)) ^ 0xFFFFFFFF
    return int(f"{mirrored:032b}"[::-1], 2)


ALGORITHMS: dict[str, Callable[[bytes], int]] = {"crc32": zlib.crc32, "crc32_mpeg2_words": crc32_mpeg2_words}


class StructChecksum:
    def __init__(self, settings: Checksum, blank: Any, source: str) -> None:
        self.field, self._algorithm = settings.field, ALGORITHMS[settings.algorithm]
        if blank.get_fields_and_field_types().get(self.field) != "uint32":
            raise RondoError(f"{source} has no uint32 '{self.field}'")
        self._struct = _struct_of(blank, source)
        assert self._struct.fields
        self._covered = self._struct.fields[self.field][1]

    def of(self, message: Any) -> int:
        record = np.zeros(1, self._struct)  # Its padding stays zero.
        _copy(record, [message])
        return self._algorithm(record.tobytes()[: self._covered])


def _struct_of(message: Any, source: str) -> np.dtype:
    members: list[tuple] = []
    for name, spelt in message.get_fields_and_field_types().items():
        parts = re.fullmatch(r"([\w/]+)(?:\[(\d+)\])?", spelt)
        if not parts or not (parts[1] in _C_TYPES or "/" in parts[1]):
            raise RondoError(f"{source} is no C struct, as its '{name}' has no fixed size")
        value, shape = getattr(message, name), (int(parts[2]),) if parts[2] else ()
        members.append((name, _C_TYPES.get(parts[1]) or _struct_of(value[0] if shape else value, source), shape))
    return np.dtype(members, align=True)


def _copy(records: np.ndarray, messages: list[Any]) -> None:
    """Field by field, from messages that are listed in the order of `records.flat`."""
    for name in records.dtype.names or ():
        column, values = records[name], [getattr(message, name) for message in messages]
        if not column.dtype.names:
            column[...] = np.array(values, column.dtype).reshape(column.shape)
        elif column.ndim > records.ndim:
            _copy(column, [element for array in values for element in array])
        else:
            _copy(column, values)
