"""A sweep's scores: a row for each variant, with the mean and the spread over its seeds."""

import statistics
from collections.abc import Sequence
from typing import Any

from rondo_launch.runs.sweep.trial import Trial

UNPRINTED = ("draw_rate", "teammate_contact_rate")
DIVERGED = "diverged_episodes"
"""It is printed if there are any."""


def report(trials: Sequence[Trial]) -> dict[str, Any]:
    rows = []
    for name, variant in {trial.variant.name: trial.variant for trial in trials}.items():
        own = [trial for trial in trials if trial.variant.name == name]
        figures: dict[str, list[float]] = {}
        for trial in own:
            for figure, value in (trial.scores or {}).items():
                if value is not None:
                    figures.setdefault(figure, []).append(value)
        rows.append(
            {
                "settings": variant.varied,
                "mean": {figure: statistics.fmean(values) for figure, values in figures.items()},
                "deviation": {figure: statistics.stdev(values) for figure, values in figures.items() if values[1:]},
                "runs": [
                    {"seed": each.seed, "run": str(each.folder.path), "scores": each.scores, "failure": each.failure}
                    for each in own
                ],
            }
        )
    return {"table": rows}


def summary(report: dict[str, Any]) -> str:
    rows = report["table"]
    figures = [name for name in dict.fromkeys(name for row in rows for name in row["mean"]) if name not in UNPRINTED]
    if not any(row["mean"].get(DIVERGED) for row in rows):
        figures = [name for name in figures if name != DIVERGED]
    lines = [[*rows[0]["settings"], "runs", *figures]]
    for row in rows:
        scored = f"{sum(bool(run['scores']) for run in row['runs'])}/{len(row['runs'])}"
        lines.append([*row["settings"].values(), scored, *(_cell(row, name) for name in figures)])
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    text = ["  ".join(map(str.ljust, line, widths)).rstrip() for line in lines]
    text += [f"Failed: {run['run']}: {run['failure']}" for row in rows for run in row["runs"] if run["failure"]]
    return "\n".join(text)


def _cell(row: dict[str, Any], figure: str) -> str:
    mean, deviation = row["mean"].get(figure), row["deviation"].get(figure)
    if mean is None:
        return "."
    if figure in ("samples", "minutes"):
        return f"{mean:,.0f}" if figure == "samples" else f"{mean:.1f}"
    return f"{mean:.3f}" + ("" if deviation is None else f" ± {deviation:.3f}")
