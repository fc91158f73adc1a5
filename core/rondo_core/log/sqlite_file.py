"""A bag's sqlite3 file, row by row, past any damaged page."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path

from rondo_core.log.storage import Losses, Record, StoredTopic

MAGIC = b"SQLite format 3\0"
HARMED = "is cut or damaged"
ROWS = "SELECT id, topic_id, timestamp, data FROM messages WHERE id >= ? ORDER BY id"


def sqlite_records(path: Path, losses: Losses) -> Iterator[Record]:
    # A recorder that died may have left its last messages in a write-ahead log, which `immutable` would pass over.
    mode = "mode=ro" if path.with_name(f"{path.name}-wal").exists() else "immutable=1"
    with closing(sqlite3.connect(f"{path.absolute().as_uri()}?{mode}", uri=True)) as database:
        try:
            database.execute("PRAGMA writable_schema = ON")  # Or a file shorter than its header says is refused.
            channels, (page_size,) = _channels(database), database.execute("PRAGMA page_size").fetchone()
        except sqlite3.DatabaseError:
            losses.begin("is damaged at its start")
            return
        row, stride, size = 0, 1, path.stat().st_size
        while row < size:
            try:
                for number, topic, time, data in database.execute(ROWS, (row,)):
                    # A page fills from its end, so the first row that is left of a cut page is itself cut.
                    torn = stride > 1 and size % page_size
                    row, stride = max(row, number) + 1, 1
                    if torn or not (topic in channels and isinstance(time, int) and isinstance(data, bytes)):
                        losses.begin(HARMED)
                        continue
                    losses.heard(time)
                    yield channels[topic], time, data
                return
            except sqlite3.DatabaseError:
                losses.begin(HARMED)
                row, stride = row + stride, stride + 1 + stride // 8


def _channels(database: sqlite3.Connection) -> dict[int, StoredTopic]:
    definitions = {}
    with suppress(sqlite3.DatabaseError):  # Humble stores none.
        query = "SELECT topic_type, encoded_message_definition FROM message_definitions WHERE encoding = 'ros2msg'"
        definitions = dict(database.execute(query))
    topics = database.execute("SELECT id, name, type FROM topics")
    return {number: StoredTopic(str(name), str(kind), definitions.get(kind, "")) for number, name, kind in topics}
