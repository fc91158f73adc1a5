"""The table in the docs, between its two markers."""

import re
from pathlib import Path
from typing import Any

from benchmarks.speed.row import Row
from rondo_core.atomic import replacing
from rondo_core.errors import RondoError

BEGIN, END = "<!-- make benchmark-speed: begin -->", "<!-- make benchmark-speed: end -->"
HEAD = ["| Row | What is measured | Rondo | Beside | Ratio | Target |", "|---|---|---|---|---|---|"]
NOT_MEASURED = "Not measured"


class Table:
    """Holds the figures of one machine: the rows of another are not carried over."""

    def __init__(self, page: Path, hardware: str) -> None:
        self._page, self._caption = page, f"Measured on {hardware}."
        lines = self._parts()[1].splitlines()
        figures = {match[1]: line for line in lines if (match := re.match(r"\| `([\w-]+)` \|", line))}
        self.of_other_hardware = bool(figures) and self._caption not in lines
        self._lines = {} if self.of_other_hardware else figures

    def enter(self, row: Row, result: dict[str, Any]) -> None:
        if "ratio" in result:
            target = row.target and f"{row.target}: {'met' if result['met'] else '**missed**'}"
            cells = row.rondo.cell.format(**result["rondo"]), row.peer.cell.format(**result["peer"])
            self._lines[row.name] = _line(row, *cells, f"{result['ratio']:.2f}", target)
        elif row.name not in self._lines:
            self._lines[row.name] = _line(row, "", NOT_MEASURED, "", row.target)

    def write(self, rows: list[Row]) -> None:
        before, _, after = self._parts()  # Anew, since the page may have been edited during a measurement.
        lines = [self._lines[row.name] for row in rows if row.name in self._lines]
        text = "\n".join([before + BEGIN, "", *HEAD, *lines, "", self._caption, "", END + after])
        with replacing(self._page) as draft:
            draft.write_text(text, encoding="utf-8")

    def _parts(self) -> tuple[str, str, str]:
        text = self._page.read_text(encoding="utf-8") if self._page.is_file() else ""
        before, _, rest = text.partition(BEGIN)
        table, found, after = rest.partition(END)
        if not found:
            raise RondoError(f"{self._page} has no place for the table; add the lines {BEGIN} and {END}")
        return before, table, after


def _line(row: Row, *cells: str) -> str:
    return f"| {' | '.join([f'`{row.name}`', row.title, *cells])} |"
