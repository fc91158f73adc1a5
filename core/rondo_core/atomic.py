"""Files that appear whole or not at all."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from rondo_core.errors import RondoError

PROBE_BYTES = 2**20


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a draft with the suffix of `path`, which takes its place if the block ends without an error."""
    if path.is_dir():
        raise RondoError(f"{path} is a folder; name a file")
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.stem}.{os.getpid()}.draft{path.suffix}")
    try:
        yield draft
        with draft.open("rb+") as written:
            os.fsync(written.fileno())
        draft.replace(path)
    except RondoError:
        raise
    except Exception:
        _require_room(draft, path)
        raise
    finally:
        draft.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    """In UTF-8. What that cannot hold, such as a byte of a file's name in another encoding, becomes a `?`."""
    with replacing(path) as draft:
        draft.write_text(text, encoding="utf-8", errors="replace")


def _require_room(draft: Path, path: Path) -> None:
    """Libraries such as Rerun and torch report a full disk as an error of their own, so the disk itself is asked."""
    try:
        with draft.open("ab") as file:
            file.write(bytes(PROBE_BYTES))
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
