"""What a command may write over: an earlier output of the same kind, and nothing else.

Files are known by their content, which also protects the inputs that a command reaches by way of another file.
"""

import os
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from rondo_core.errors import RondoError

END_BYTES = 1_000_000
"""So much of each end of a file is searched. The index at the start of the longest video fits."""


@dataclass(frozen=True)
class Kind:
    """Of an output."""

    name: str
    suffixes: tuple[str, ...]
    recognises: Callable[[Path], bool]
    any_suffix: bool = False
    """Whether its name may also end otherwise, so long as that is not one of `INPUT_SUFFIXES`."""

    def may_replace(self, path: Path) -> bool:
        """An empty file, as `mktemp` leaves, holds nothing to lose."""
        return not path.exists() or (path.is_file() and (not path.stat().st_size or self.recognises(path)))


def _holding(*patterns: bytes) -> Callable[[Path], bool]:
    def recognises(path: Path) -> bool:
        with path.open("rb") as file:
            ends = file.read(END_BYTES)
            file.seek(max(len(ends), path.stat().st_size - END_BYTES))
            ends += file.read()
        return all(re.search(pattern, ends, re.DOTALL | re.MULTILINE) for pattern in patterns)

    return recognises


def _is_portrait(path: Path) -> bool:
    from PIL import Image

    from rondo_replay.video.portrait import SIZE

    try:
        with Image.open(path) as picture:
            return picture.size == SIZE
    except (OSError, Image.DecompressionBombError):
        return False


YAML = (".yaml", ".yml")
# A document that includes a figure may hold its metadata too, so the file must also begin as Matplotlib's do.
_PDF = rb"\A%PDF-1\.4\n%\xac\xdc \xab\xba"
_IS_CHART = _holding(
    rb"\A\x89PNG.{,200}tEXtCreator\0Rondo"
    rb"|\A<\?xml[^>]*>\s*<!DOCTYPE svg.{,1000}<cc:Agent>\s*<dc:title>Rondo<"
    rb"|" + _PDF + rb".*/Creator \(Rondo\)"
)

# A real match cannot be played again, so its log is not of this kind.
LOG = Kind("a simulated match's log", (".mcap",), _holding(rb'\A\x89MCAP.{,200}rondo.{,100}"source":"simulation"'))
NEW_LOG = Kind("a new log", (".mcap",), lambda _: False)
POLICY = Kind("a policy file", (".onnx",), _holding(rb"\n\x0crondo_sha256\x12"))
REPORT = Kind("a report", (".html", ".htm"), _holding(rb"\A\s*<!doctype html>", b"Rondo</title>"), any_suffix=True)
TABLE = Kind("a match's table", (".csv",), _holding(rb'\A...?"section","item","robot","figure"'), any_suffix=True)
VIDEO = Kind("a match's video", (".mp4", ".gif"), _holding(rb"(\xa9cmt.{16}|!\xfe\x05)Rondo"))
RECORDING = Kind("a match's Rerun recording", (".rrd",), _holding(rb"\ARRF.{,1000}rondo-"))
CHART = Kind("a chart of Rondo's", (".png", ".svg", ".pdf"), _IS_CHART)
ROOM_CHECK = Kind("a chart of Rondo's", (".png",), _IS_CHART)
PORTRAIT = Kind("a robot's picture", (".png", ".jpg", ".jpeg"), _is_portrait)
BOARD = Kind("a printable board", (".pdf",), _holding(_PDF, rb"/Title \((chessboard|charuco):"))
ROOM = Kind("a room", (".room",), _holding(rb"\APK", rb"shells\.npy"))
CAMERA_INFO = Kind("a camera_info file", YAML, _holding(rb"^camera_matrix:", rb"^projection_matrix:"))
COLOUR_FIT = Kind("a colour fit", YAML, _holding(rb"^gamma:", rb"^matrix:"))
DYNAMICS = Kind("a dynamics file", YAML, _holding(rb"^robot:", rb"^ranges:"))
INPUT_SUFFIXES = (".mcap", ".db3", ".zstd", ".onnx", ".pt", ".room", *YAML)
"""A report or a table with one of these would be taken for an input."""


def check_outputs(outputs: Sequence[tuple[Path | None, Kind]], inputs: Iterable[str | Path | None] = ()) -> None:
    """Refuse, before any work is done, an output that cannot be written or that would cost the user a file.

    Paths that are None are passed over, as are `inputs` that name no file.
    """
    wanted = [(path, kind) for path, kind in outputs if path is not None]
    read = [path for path in inputs if path is not None and os.path.isfile(path)]  # noqa: PTH113 - It never raises.
    for path, kind in wanted:
        if path.is_dir():
            raise RondoError(f"{path} is a folder; name a file")
        if any(_same(path, Path(other)) for other in read):
            mend = _misnamed(path, kind) or "name another file"
            raise RondoError(f"{path} is an input, and would be overwritten; {mend}")
        if sum(_same(path, other) for other, _ in wanted) > 1:
            raise RondoError(f"two outputs are both named {path}; give each its own file")
    for path, kind in wanted:
        if misnamed := _misnamed(path, kind):
            raise RondoError(f"{path}: {misnamed}")
        _check_place(path)
        if not kind.may_replace(path):
            raise RondoError(f"{path} is not {kind.name}, and would be overwritten; name another file, or delete it")


def _same(path: Path, other: Path) -> bool:
    """Also through symbolic and hard links."""
    if path.exists() and other.exists():
        return path.samefile(other)
    return os.path.realpath(path) == os.path.realpath(other)


def _misnamed(path: Path, kind: Kind) -> str | None:
    """What is wrong with its suffix."""
    suffix, (*others, last) = path.suffix.lower(), kind.suffixes
    if suffix in kind.suffixes or (kind.any_suffix and suffix not in INPUT_SUFFIXES):
        return None
    return f"the name of {kind.name} should end in " + (f"{', '.join(others)} or {last}" if others else last)


def _check_place(path: Path) -> None:
    folder = next(folder for folder in path.absolute().parents if folder.exists())
    if not folder.is_dir():
        raise RondoError(f"cannot write {path}: {folder} is not a folder")
    for each in (folder, path) if path.exists() else (folder,):
        if not os.access(each, os.W_OK):
            raise RondoError(f"cannot write {path}: {each} is write-protected")
