"""A match as one HTML page that needs no network."""

from collections import Counter
from pathlib import Path

import jinja2

from rondo_core.atomic import write_text
from rondo_core.settings import yaml_text
from rondo_replay.drawing import charts
from rondo_replay.drawing.heat import heat_maps
from rondo_replay.drawing.lanes import Lanes
from rondo_replay.games import game_of
from rondo_replay.match.figures import counted
from rondo_replay.match.match import Match
from rondo_replay.report import summary
from rondo_replay.report.statistics import match_statistics, team_figures

MOST_DRAWN = 10
"""Episodes. All of them are listed."""
MOST_UNFOLDED = 12
"""Rows. A longer table starts folded."""
MOST_LISTED = 500
"""Events."""


def write_report(match: Match, path: Path) -> None:
    statistics, game = match_statistics(match), game_of(match)
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("rondo_replay"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters.update(figure=_figure, outcome=game.outcome, counted=counted)
    templates.filters.update(dots=charts.dot_data, path=charts.path_data, curve=charts.curve_data)
    templates.globals.update(plot_size=(charts.PLOT_WIDTH, charts.PLOT_HEIGHT))
    page = templates.get_template(f"{game.page}.html.jinja").render(
        statistics,
        replay=game,
        headline=game.headline(statistics),
        setting=summary.setting(match),
        drawn=match.episodes[:MOST_DRAWN],
        blank_map=charts.arena_map(match.info.arena.size),
        lanes=Lanes(statistics),
        heat_maps=heat_maps(match) if game.view else [],
        teams_of={robot["name"]: robot["team"] for robot in statistics["robots"]},
        players=Counter((each["team"], each["player"], each["policy_sha256"]) for each in statistics["robots"]),
        sides=team_figures(statistics) if match.info.swarm else [],
        guarded=any(match.decisions.values()),
        most_unfolded=MOST_UNFOLDED,
        most_listed=MOST_LISTED,
        info=match.info,
        names=[log.name for log in match.logs],
        clocks=summary.clocks(statistics),
        recipe_text=yaml_text(statistics["recipe"], compact=True),
    )
    write_text(path, page)


def _figure(value: float | None, form: str = ".1f", unit: str = "") -> str:
    return "–" if value is None else f"{value:{form}} {unit}".strip()
