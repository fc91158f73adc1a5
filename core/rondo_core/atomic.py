"""Files that appear whole or not at all."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from rondo_core.errors import RondoError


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
    finally:
        draft.unlink(missing_ok=True)
