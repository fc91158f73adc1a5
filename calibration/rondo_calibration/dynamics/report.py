"""The gap report: one HTML page that needs no network."""

from collections.abc import Sequence
from pathlib import Path

import jinja2

from rondo_calibration.dynamics import charts
from rondo_calibration.dynamics.calibration import Calibration
from rondo_core.atomic import write_text


def write_report(calibration: Calibration, logs: Sequence[str], path: Path) -> None:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("rondo_calibration.dynamics"), autoescape=True, undefined=jinja2.StrictUndefined
    )
    write_text(path, templates.get_template("gap.html.jinja").render(vars(calibration), logs=logs, charts=charts))
