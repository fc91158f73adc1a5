"""A round robin's pay-offs, as a picture."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from rondo_core.charts import save_chart
from rondo_policies.league.round_robin import Standings

CELL = 0.55
"""In inches."""


def write_heat_map(standings: Standings, path: Path) -> None:
    """The suffix picks the format."""
    payoff = np.array(standings.payoff(), float)
    figure = Figure(figsize=(2 + CELL * len(standings.columns), 1 + CELL * len(standings.rows)))
    axes = figure.subplots()
    figure.colorbar(axes.imshow(payoff, cmap="RdBu", vmin=-1, vmax=1), label="Row's win rate less loss rate")
    # Without parse_math, a $ in a file's name would be taken for TeX.
    axes.set_xticks(range(len(standings.columns)), standings.columns, rotation=45, ha="right", parse_math=False)
    axes.set_yticks(range(len(standings.rows)), standings.rows, parse_math=False)
    for row, column in np.argwhere(np.isfinite(payoff)):
        value = payoff[row, column]
        colour = "white" if abs(value) > 0.6 else "black"
        axes.text(column, row, f"{value:+.2f}", ha="center", va="center", size=8, color=colour)
    save_chart(figure, path, dpi=130, bbox_inches="tight")
