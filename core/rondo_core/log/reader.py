"""Reading a match log or a bag. One that is cut or damaged gives all that can be read, and says what is lost."""

import json
from collections.abc import Callable
from pathlib import Path

from rondo_core.errors import RondoError
from rondo_core.log import format as fmt
from rondo_core.log.bag import Bag, is_bag
from rondo_core.log.match_log import MatchLog
from rondo_core.log.mcap_file import McapFile, opening
from rondo_core.log.storage import Losses
from rondo_core.log.topics import Topics
from rondo_core.settings import check_version, validate

MAX_LOG_BYTES = 4_000_000_000
Translator = Callable[[Bag, bool], MatchLog]
"""Knows what a bag's topics mean. It is given the bag, and whether the pixels of frames are wanted."""


def read_log(path: Path, translator: Translator | None = None, pixels: bool = True) -> MatchLog:
    """A bag needs a `translator`. Without `pixels`, which are most of a log with cameras, frames are black."""
    if (info := read_info(path)) is None:
        bag = Bag(path)
        if translator is None:
            raise RondoError(f"{path} is not a Rondo match log; if it is a bag, name its topics with --profile")
        return translator(bag, pixels)
    if (size := path.stat().st_size) > MAX_LOG_BYTES:
        raise RondoError(f"{path}: {size:,} bytes is over the limit of {MAX_LOG_BYTES:,} for a log")
    log, losses = MatchLog(path, info), Losses()
    topics = Topics(log, pixels)
    topics.read(iter(McapFile(path, losses)))
    topics.finish([loss.end for loss in losses.found if loss.end is not None])
    log.losses[:0] = losses.found
    return log


def read_info(path: Path) -> fmt.MatchInfo | None:
    """What opens a match log. None for a bag, or for another writer's MCAP file."""
    try:
        if is_bag(path):
            return None
    except OSError as error:
        raise RondoError(f"cannot read the log {path}: {error.strerror}") from None
    if not path.stat().st_size:
        raise RondoError(f"{path} is empty")
    try:
        library, record = opening(path)
        metadata = record.metadata if record and record.name == fmt.METADATA_NAME else {}
        if not metadata and library != fmt.LIBRARY:
            return None
        values = json.loads(metadata["match"])
    except Exception:
        raise RondoError(f"{path} is cut or damaged in its header, or not an MCAP file") from None
    check_version(values, fmt.VERSION, path)
    return validate(fmt.MatchInfo, values, path)
