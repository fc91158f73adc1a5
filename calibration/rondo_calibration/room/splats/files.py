"""The files that hold splats: PLY, SPZ, and a checkpoint of splatfacto."""

import gzip
import struct
import zlib
from pathlib import Path
from typing import BinaryIO

import numpy as np
import zstandard
from scipy.special import expit
from trimesh.exchange.ply import load_ply

from rondo_calibration.room.splats.cloud import HARMONIC, Splats, check_count
from rondo_calibration.room.worker.checkpoint import PREFIX, Refusal, read_checkpoint
from rondo_core.errors import RondoError

MAX_BYTES = 3_000_000_000
PLY_NEEDS = "x y z", "scale_0 scale_1", "rot_0 rot_1 rot_2 rot_3", "opacity"
FLAT = -5.0
"""2-D splats have no third scale. Theirs is taken to be this much below the smaller one, as logs."""
SPZ_HEADER = struct.Struct("<4sIIxBxB")
"""The magic, the version, the number of splats, the bits of a coordinate's fraction, and the number of streams."""
SPZ_COLOUR_SCALE = 0.15


def read_splats(path: Path) -> Splats:
    if not path.is_file():
        raise RondoError(f"{path} does not exist")
    if path.stat().st_size > MAX_BYTES:
        raise RondoError(f"{path} is over {MAX_BYTES:,} bytes, the limit for splats; crop it, or export it as SPZ")
    kind = path.suffix.lower()
    try:
        with path.open("rb") as file:
            return READERS[kind](file, path)
    except (ValueError, LookupError, TypeError, EOFError, OSError, struct.error, zlib.error, zstandard.ZstdError):
        raise RondoError(f"{path} is cut short or damaged, or is no {kind[1:].upper()} file; export it again") from None


def read_splatfacto(checkpoint: Path, degree: int) -> Splats:
    """`degree` is that of its spherical harmonics. Without any, its colours are logits."""
    try:
        weights = read_checkpoint(str(checkpoint))["pipeline"]
        named = {name.replace("module.", "").replace("gauss_params.", ""): values for name, values in weights.items()}
        centres, sizes, rotations, logits, colours = (
            named[PREFIX + name].detach().float().numpy()
            for name in ("means", "scales", "quats", "opacities", "features_dc")
        )
    except Refusal as refusal:
        raise RondoError(str(refusal)) from None
    except (KeyError, AttributeError):
        raise RondoError(f"{checkpoint} holds no splats; is it this run's?") from None
    check_count(len(logits), checkpoint)
    return Splats.as_trained(
        checkpoint, centres, sizes, rotations, logits[:, 0], colours if degree else (expit(colours) - 0.5) / HARMONIC
    )


def _ply(file: BinaryIO, path: Path) -> Splats:
    header = file.read(1 << 16).partition(b"end_header")[0].split()
    if b"packed_position" in header:
        raise RondoError(f"{path} is a compressed PLY; export it as a plain PLY, or as SPZ")
    if header[0] == b"ply" and (
        lacking := [name for name in " ".join(PLY_NEEDS).split() if name.encode() not in header]
    ):
        raise RondoError(f"{path} has no '{lacking[0]}', so it is a mesh or a point cloud; export the scan as splats")
    file.seek(0)
    rows = load_ply(file, skip_materials=True)["metadata"]["_ply_raw"]["vertex"]["data"]
    check_count(len(rows["x"]), path)

    def columns(names: str) -> np.ndarray:
        return np.column_stack([rows[name] for name in names.split()])

    centres, sizes, rotations, logits = map(columns, PLY_NEEDS)
    sizes = np.column_stack([sizes, columns("scale_2") if b"scale_2" in header else sizes.min(1) + FLAT])
    if b"f_dc_0" in header:
        colours = columns("f_dc_0 f_dc_1 f_dc_2")
    else:
        colours = (columns("red green blue") / 255 - 0.5) / HARMONIC
    return Splats.as_trained(path, centres, sizes, rotations, logits[:, 0], colours)


def _spz(file: BinaryIO, path: Path) -> Splats:
    """Up to version 3 the whole file is one gzip stream. Version 4 has a Zstandard stream for each attribute."""
    streamed = file.read(4) == b"NGSP"
    file.seek(0)
    content = file if streamed else gzip.GzipFile(fileobj=file)
    magic, version, count, bits, streams = SPZ_HEADER.unpack(content.read(SPZ_HEADER.size))
    if magic != b"NGSP":
        raise ValueError
    if version not in (2, 3, 4):
        raise RondoError(f"{path} has version {version} of SPZ, and Rondo reads 2 to 4; export it as PLY")
    check_count(count, path)
    widths = 9, 1, 3, 3, 3 if version == 2 else 4
    if streamed:
        file.seek(struct.unpack("<I", file.read(4))[0])
        sizes = [min(size, MAX_BYTES) for size, _ in struct.iter_unpack("<QQ", file.read(16 * streams))]
        readers = [zstandard.ZstdDecompressor().stream_reader(file.read(size)) for size in sizes[: len(widths)]]
    else:
        readers = [content] * len(widths)  # type: ignore[list-item]
    places, opacities, colours, scales, rotations = (
        np.frombuffer(reader.read(count * width), np.uint8).reshape(count, width)
        for reader, width in zip(readers, widths, strict=True)
    )
    if not streamed:
        _read_to_its_checksum(content, count)
    fixed = np.pad(places.reshape(count, 3, 3), ((0, 0), (0, 0), (1, 0))).view("<i4")[..., 0] >> 8
    turns = _first_three(rotations) if version == 2 else _smallest_three(rotations)
    harmonics = (colours / 255 - 0.5) / SPZ_COLOUR_SCALE
    return Splats.of(path, fixed / 2.0**bits, scales / 16 - 10, turns, opacities[:, 0] / 255, harmonics)


def _read_to_its_checksum(content: BinaryIO | gzip.GzipFile, count: int) -> None:
    """What is left are the harmonics, of at most 72 bytes a splat, and any extensions."""
    for _ in range(72 * count // 2**20 + 64):
        if not content.read(2**20):
            return
    raise ValueError


def _first_three(packed: np.ndarray) -> np.ndarray:
    vector = packed / 127.5 - 1
    return np.column_stack([vector, np.sqrt((1 - np.square(vector).sum(1)).clip(0))])


def _smallest_three(packed: np.ndarray) -> np.ndarray:
    """Two bits name the largest part. Each other part has a sign and nine bits, and the last is the lowest."""
    words = packed.view("<u4")
    fields = words >> np.array([20, 10, 0], np.uint32)
    small = (fields & 511) / (511 * 2**0.5) * np.where(fields & 512, -1, 1)
    largest, parts = np.arange(4) == words >> 30, np.empty((len(words), 4))
    parts[largest], parts[~largest] = np.sqrt((1 - np.square(small).sum(1)).clip(0)), small.ravel()
    return parts


READERS = {".ply": _ply, ".spz": _spz}
