import csv
import json
from functools import reduce

import pytest


def rows(path, **dialect):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file, **dialect))


def count(value):
    parts = value.values() if isinstance(value, dict) else value
    return sum(map(count, parts)) if isinstance(value, dict | list) else 1


@pytest.mark.parametrize("game", ["chase", "kickabout"])
def test_the_csv_has_every_value_of_the_json(request, replay, tmp_path, game):
    result = json.loads(replay(request.getfixturevalue(game).write(), "--json", "--csv", tmp_path / "a.csv")[1])
    del result["verification"]
    header, *table = rows(tmp_path / "a.csv")
    assert (header, len(table)) == (["section", "item", "robot", "figure", "value"], count(result))
    for section, item, _, figure, value in table:
        keys = figure.split(".") if section == "match" else [section, item, *figure.split(".")]
        expected = reduce(lambda part, key: part[int(key) - 1 if key.isdigit() else key], keys, result)
        assert value == ("" if expected is None else str(expected))


@pytest.mark.parametrize(
    ("names", "prefix"),
    [
        (('=HYPERLINK("x")', "+1", "@SUM(A1)"), "'"),
        ((" =1", "-2+3", "\t=1"), "'"),
        (("007", "1e5", "TRUE"), "'"),
        (("a;=1+1", 'é,"\n=1', "2nd"), ""),
    ],
)
def test_names_stay_text(chase, replay, tmp_path, names, prefix):
    replay(chase.write(names=names, episodes=1), "--csv", path := tmp_path / "a.csv")
    named = [(robot, value) for _, _, robot, figure, value in rows(path) if figure == "name"]
    assert named == [(prefix + name, prefix + name) for name in names]
    assert not {cell for row in rows(path) for cell in row} & (set(names) if prefix else set())
