from pathlib import Path

import pytest

from benchmarks.speed.measurement import Measurement
from benchmarks.speed.row import Row, Side
from benchmarks.speed.speed import run
from benchmarks.speed.table import BEGIN, END
from rondo_core.errors import RondoError


class Given(Measurement):
    def figures(self):
        return self.arguments


def row(name, ours, theirs, **target):
    return Row(name, "Steps/s", Side(Given("", rate=ours)), Side(Given("", rate=theirs), "Peer: {rate}"), **target)


@pytest.fixture
def page(tmp_path):
    path = tmp_path / "page.md"
    path.write_text(f"Before.\n{BEGIN}\n{END}\nAfter.\n")
    return path


def table(page):
    return [line for line in page.read_text().splitlines() if line.startswith("| `")]


def test_measuring_one_row_keeps_the_others_and_the_page(page):
    run([row("a", 3000, 2000, at_least=1.5), row("b", 12, 1, at_most=11), row("c", 1, 4)], None, page, "a machine")
    run([row("a", 1, 1), row("b", 10, 1, at_most=11), row("c", 1, 1)], ["b"], page, "a machine")
    assert table(page) == [
        "| `a` | Steps/s | 3,000 | Peer: 2000 | 1.50 | ≥ 1.5: met |",
        "| `b` | Steps/s | 10 | Peer: 1 | 10.00 | ≤ 11: met |",
        "| `c` | Steps/s | 1 | Peer: 4 | 0.25 |  |",
    ]
    assert page.read_text().startswith("Before.\n") and page.read_text().endswith(f"machine.\n\n{END}\nAfter.\n")


def test_figures_of_two_machines_never_share_a_table(page):
    rows = [row("a", 1, 2, at_least=1), row("b", 1, 1)]
    run(rows, None, page, "one machine")
    with pytest.raises(RondoError, match="leave out --rows"):
        run(rows, ["a"], page, "another")
    rows[1].peer.measurement.needing(Path("absent"), "install it")
    assert run(rows, None, page, "another")["b"] == {"skipped": "install it"}
    assert "missed" in table(page)[0] and "Not measured" in table(page)[1]


def test_a_measurement_that_fails_spares_the_other_rows(page):
    broken = Side(Measurement("tuning.no_such_function"))
    results = run([Row("a", "Steps/s", broken, broken), row("b", 2, 1)], None, page, "a machine")
    assert "failed" in results["a"] and results["b"]["ratio"] == 2
