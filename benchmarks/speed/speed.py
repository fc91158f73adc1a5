"""Measure Rondo beside its peers, print the figures as JSON, and write their table. Use an idle Linux machine."""

import argparse
import json
import platform
import re
import sys
from pathlib import Path
from typing import Any

from benchmarks.speed.measurement import CHECKOUT, Absent, Failed
from benchmarks.speed.row import Row
from benchmarks.speed.rows import rows
from benchmarks.speed.table import Table
from benchmarks.speed.tuning import cores
from rondo_core.errors import RondoError


def hardware() -> str:
    model = re.search(r"model name\s*: (.+)", Path("/proc/cpuinfo").read_text(encoding="utf-8"))
    return f"{cores()} × {model[1].strip() if model else platform.machine()}"


def run(everything: list[Row], names: list[str] | None, page: Path, machine: str) -> dict[str, Any]:
    """The table is written after each row, so that a run which is stopped keeps what it has."""
    table, results = Table(page, machine), {}
    if names and table.of_other_hardware:
        raise RondoError(f"the table in {page} is not of {machine}; leave out --rows to replace it whole")
    for row in everything:
        if names and row.name not in names:
            continue
        try:
            results[row.name] = row.measure()
        except (Absent, Failed) as error:
            print(f"{row.name} was not measured: {error}", file=sys.stderr)
            results[row.name] = {"skipped" if isinstance(error, Absent) else "failed": str(error)}
        table.enter(row, results[row.name])
        table.write(everything)
    return results


def main(parser: argparse.ArgumentParser) -> None:
    names = [row.name for row in rows(None)]
    parser.add_argument("--rows", nargs="+", choices=names, help="measure these, and keep the other rows as they are")
    parser.add_argument("--jaxrobotarium", type=Path, metavar="DIR", help="your checkout of it, with its submodule")
    parser.add_argument("--page", type=Path, default=CHECKOUT / "docs" / "performance.md", help="it gets the table")
    args = parser.parse_args()
    if args.jaxrobotarium and not (args.jaxrobotarium / "jaxrobotarium/robotarium_python_simulator/rps_jax").is_dir():
        parser.error(f"{args.jaxrobotarium} is not JaxRobotarium with its submodule; clone it with --recursive")
    try:
        results = run(rows(args.jaxrobotarium and args.jaxrobotarium.resolve()), args.rows, args.page, hardware())
    except RondoError as error:
        parser.error(str(error))
    print(json.dumps({"hardware": hardware(), "rows": results}, default=str))
    sys.exit(any("failed" in result for result in results.values()))
