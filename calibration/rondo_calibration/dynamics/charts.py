"""The gap report's charts, as SVG."""

import io
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from rondo_calibration.dynamics.gap import AFTER, BEFORE, Gap
from rondo_calibration.dynamics.segments import HORIZON

SHOWN_SEGMENTS, SHOWN_CHANNELS = 4, 5
WIDTH = 10.4
LINES = {
    BEFORE: {"color": "#d97706", "linestyle": "--", "label": "model before"},
    AFTER: {"color": "#1f6fd6", "linestyle": "-", "label": "model after"},
}
STYLE: Any = {
    "svg.fonttype": "none",
    "svg.hashsalt": "rondo",
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "text.parse_math": False,
}


def shown_segments(gap: Gap) -> np.ndarray:
    """From the best prediction to the worst, evenly by rank."""
    squares = np.ma.masked_invalid(gap.predicted[AFTER] - gap.measured)[..., gap.measures[0].channels] ** 2
    ranked = squares.mean((1, 2)).argsort()
    return ranked[np.unique(np.linspace(0, len(ranked) - 1, SHOWN_SEGMENTS).round().astype(int))]


@rc_context(STYLE)
def overlays(gap: Gap, segments: Sequence[int]) -> str:
    """A column for each segment, and a row for each channel."""
    channels = _shown_channels(gap)
    figure = Figure((WIDTH, 1.25 * len(channels) + 0.7), layout="constrained")
    grid = figure.subplots(len(channels), len(segments), sharex=True, squeeze=False)
    for row, index in zip(grid, channels, strict=True):
        channel = gap.experiment.channels[index]
        row[0].set_ylabel(f"{channel.name} ({channel.unit})")
        for axes, segment in zip(row, segments, strict=True):
            times = gap.times[segment, :, index]
            axes.axvline(0, color="#b4bccc", linewidth=0.8)
            axes.plot(times, gap.measured[segment, :, index], ".", color="#171d2b", markersize=3.5, label="log")
            for model, line in LINES.items():
                axes.plot(times, gap.predicted[model, segment, :, index], linewidth=1.3, **line)
    for top, bottom, segment in zip(grid[0], grid[-1], segments, strict=True):
        top.set_title(f"Segment {segment + 1}", fontsize=9)
        bottom.set_xlabel("seconds")
    return _svg(figure, grid[0, 0])


@rc_context(STYLE)
def growth(gap: Gap) -> str:
    """Each error over all the held-out segments, against how far ahead the prediction is."""
    ahead, misses = np.linspace(0, HORIZON, 11), gap.misses()
    figure = Figure((max(4.5, WIDTH * len(misses) / 4), 2.2), layout="constrained")
    [row] = figure.subplots(1, len(misses), squeeze=False)
    for axes, measure in zip(row, gap.measures, strict=True):
        errors = np.array([gap.error(measure, each) for each in ahead])
        for model, line in LINES.items():
            axes.plot(ahead, errors[:, model], **line)
        axes.axhline(misses[measure.name].noise, color="#5d6880", linestyle=":", label="noise")
        axes.set(xlabel="seconds ahead", ylabel=f"{measure.name} ({misses[measure.name].unit})", ylim=(0, None))
    return _svg(figure, row[0])


def _shown_channels(gap: Gap) -> list[int]:
    """Of those that were measured: all, or as many as fit, evenly by rank among the 60% that move most."""
    measured = np.flatnonzero(np.isfinite(gap.measured).any((0, 1)))
    if len(measured) <= SHOWN_CHANNELS:
        return measured.tolist()
    moving = measured[np.ma.masked_invalid(gap.measured[..., measured]).std(1).mean(0).argsort()[::-1]]
    return moving[np.linspace(0, 0.6 * len(moving), SHOWN_CHANNELS).astype(int)].tolist()


def _svg(figure: Figure, labelled: Axes) -> str:
    figure.legend(*labelled.get_legend_handles_labels(), loc="outside upper center", ncols=3)
    text = io.StringIO()
    figure.savefig(text, format="svg", metadata=dict.fromkeys(["Creator", "Date", "Format", "Type"]))
    return text.getvalue()[text.getvalue().index("<svg") :]
