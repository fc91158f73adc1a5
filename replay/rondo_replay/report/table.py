"""A match's figures as CSV: a row for each value of the JSON."""

import csv
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from rondo_core.atomic import replacing
from rondo_replay.match.figures import Figures
from rondo_replay.match.match import Match
from rondo_replay.report.statistics import match_statistics

COLUMNS = ("section", "item", "robot", "figure", "value")
NOT_TEXT = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r\n']|\s*[\d.][\d\s.,:/%eE+-]*$|(?i:true|false)$")  # noqa: RUF001
"""What a spreadsheet would take for a formula, a number, a date or a truth, or would strip of an apostrophe."""


def write_table(match: Match, path: Path) -> None:
    # The byte order mark is how Excel knows UTF-8. Quotes keep a name whole where the separator is a semicolon.
    with replacing(path) as draft, draft.open("w", encoding="utf-8-sig", errors="replace", newline="") as file:
        writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
        writer.writerow(COLUMNS)
        writer.writerows(map(_cell, row) for row in _rows(match_statistics(match)))


def _rows(statistics: Figures) -> Iterator[tuple[Any, ...]]:
    for key, value in statistics.items():
        if isinstance(value, list) and all(isinstance(item, dict) for item in value):
            for number, item in enumerate(value, 1):
                robot = item.get("name" if key == "robots" else "robot")
                yield from ((key, number, robot, *leaf) for leaf in _leaves(item, ""))
        else:
            yield from (("match", None, None, *leaf) for leaf in _leaves(value, key))


def _leaves(value: Any, path: str) -> Iterator[tuple[str, Any]]:
    if isinstance(value, dict | list):
        for key, part in value.items() if isinstance(value, dict) else enumerate(value, 1):
            yield from _leaves(part, f"{path}.{key}" if path else str(key))
    else:
        yield path, value


def _cell(value: Any) -> Any:
    return f"'{value}" if isinstance(value, str) and NOT_TEXT.match(value) else value
