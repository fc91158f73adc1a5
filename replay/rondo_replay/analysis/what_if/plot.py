"""A comparison as a picture: for each robot, where in the arena the commands differ, and when."""

import warnings
from pathlib import Path

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure, SubFigure

from rondo_core.charts import save_chart
from rondo_replay.analysis.what_if.comparison import Comparison, Trace
from rondo_replay.match.match import Match

MOST_ROBOTS, MOST_COLUMNS = 4, 2
"""Those that differ most are drawn."""
LOGGED, OTHER, MARK = "#5d6880", "#1f6fd6", "#c88a00"


def write_plot(match: Match, comparison: Comparison, traces: list[Trace], path: Path) -> None:
    drawn = sorted(traces, key=lambda trace: -trace.difference.mean())[:MOST_ROBOTS]
    # Names are text, whatever signs they hold, and the font lacks some.
    with matplotlib.rc_context({"text.parse_math": False, "font.size": 9}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")
        figure = Figure((13, 3.4 * len(drawn)), layout="constrained")
        for row, trace in zip(figure.subfigures(len(drawn), squeeze=False)[:, 0], drawn, strict=True):
            _draw_robot(row, match, comparison, trace)
        save_chart(figure, path, dpi=110)


def _draw_robot(row: SubFigure, match: Match, comparison: Comparison, trace: Trace) -> None:
    row.suptitle(f"{trace.robot.name}: {comparison.policy} in place of {trace.robot.player or 'what played'}")
    columns = np.sort(np.argsort(-trace.shares.mean(0))[:MOST_COLUMNS]).tolist()
    axes = row.subplot_mosaic([["map", str(column)] for column in columns], width_ratios=[1, 2.6])
    marks = [(n, each.time) for n, each in enumerate(comparison.moments, 1) if each.robot == trace.robot.name]
    _draw_map(axes["map"], match, trace, marks)
    breaks = np.flatnonzero(np.diff(trace.time) > 1.5 / match.info.control_rate) + 1
    time, logged, other = (np.insert(each, breaks, np.nan, 0) for each in (trace.time, trace.logged, trace.other))
    for column in columns:
        plot = axes[str(column)]
        plot.plot(time, logged[:, column], color=LOGGED, linewidth=0.9, label="logged")
        plot.plot(time, other[:, column], color=OTHER, linewidth=0.9, label="what if")
        plot.set(xlim=(0, match.seconds), ylabel=f"{trace.columns[column]} ({trace.units[column]})")
        for episode in match.episodes[1:100]:
            plot.axvline(episode.start, color="black", linewidth=0.6, linestyle=":")
        for _, when in marks:
            plot.axvline(when, color=MARK, alpha=0.4, linewidth=4, zorder=0)
    top, foot = axes[str(columns[0])], axes[str(columns[-1])]
    for number, when in marks:
        top.annotate(str(number), (when, 1.03), xycoords=("data", "axes fraction"), color=MARK, ha="center")
    foot.set_xlabel("seconds; dotted where an episode begins")
    foot.legend(loc="upper right", bbox_to_anchor=(1, -0.14), ncols=2, frameon=False)


def _draw_map(plot: Axes, match: Match, trace: Trace, marks: list[tuple[int, float]]) -> None:
    track, order = match.tracks[trace.robot.name], np.argsort(trace.difference)
    place, shades = track.at(trace.time[order])[0], trace.difference[order]
    most = max(shades[-1], 0.1)
    dots = plot.scatter(place.real, place.imag, c=shades, s=6, cmap="viridis_r", vmin=0, vmax=most, rasterized=True)
    plot.figure.colorbar(dots, ax=plot, label="difference, as a share of the range", shrink=0.8)
    for number, when in marks:
        spot = track.at(np.array([when]))[0][0]
        badge = {"boxstyle": "circle", "color": MARK}
        plot.annotate(
            str(number), (spot.real, spot.imag), (6, 6), textcoords="offset points", color="white", bbox=badge
        )
    plot.set(aspect="equal", xlabel="x (m)" if len(track) else "no poses were logged", ylabel="y (m)")
    if not match.info.game.solo:
        x, y = (side / 2 for side in match.info.arena.size)
        plot.set(xlim=(-x, x), ylim=(-y, y))
