import json
from pathlib import Path

import pytest
from PIL import Image

from rondo_launch.matches.sides import side
from rondo_launch.recipes.recipe import load_recipe
from rondo_launch.runs import training
from rondo_launch.runs.exploitability import best_response

SHORT = ["--set", "game.seconds=0.5", "--episodes", 2]
TINY = ["--set", "training.worlds=8", "--set", "game.seconds=0.5", "--set", "training.league.snapshot_samples=1"]


def test_a_round_robin_ranks_the_trained_over_the_scripted_over_the_random(rondo):
    players = ["random", "soccer-1v1", "scripted"]
    code, output, _ = rondo("league", "soccer-1v1", *players, "--episodes", 16, "--json", "--heatmap", "pay off.PNG")
    report = json.loads(output)
    assert code == 0 and [line["player"] for line in report["table"]] == ["soccer-1v1", "scripted", "random"]
    assert all(line["wins"] + line["draws"] + line["losses"] == 32 for line in report["table"])
    assert all(line["ci95"][0] < line["elo"] < line["ci95"][1] for line in report["table"])
    payoff = report["payoff"]
    assert payoff[1][0] == -payoff[0][1] > 0.5 and payoff[0][0] is None
    assert Image.open("pay off.PNG").width > 300


def test_in_pursuit_pursuers_meet_evaders(rondo):
    report = json.loads(rondo("league", "pursuit-league", "pursuit-evader", "pursuit", "scripted", *SHORT, "--json")[1])
    assert (report["rows"], report["columns"]) == (["pursuit", "scripted blue"], ["pursuit-evader", "scripted red"])
    assert report["payoff"] == [[-1, -1], [-1, -1]]


def test_a_run_leaves_a_pool_that_can_be_played_and_a_damaged_snapshot_is_skipped(rondo, monkeypatch):
    monkeypatch.setattr(training, "export_run", lambda *_: None)
    assert rondo("train", "soccer-1v1", *TINY, "--set", "training.samples=1000", "--out", "run")[0] == 0
    assert "varied" in json.loads(Path("run/ratings.json").read_text())["ratings"]
    Path("run/pool/blue-002.pt").write_text("?")
    code, table, message = rondo("league", "soccer-1v1", "run/pool", *SHORT)
    assert code == 0 and "blue-003.pt" in table and "blue-002.pt" not in table and "blue-002.pt is damaged" in message
    code, _, message = rondo("league", "soccer-1v1", "run/pool/blue-002.pt", "scripted")
    assert code == 2 and "is damaged" in message


@pytest.mark.slow
def test_exploitability_is_a_fresh_policys_result_against_the_frozen_one(rondo):
    code, output, _ = rondo("league", "pursuit", "pursuit", "--exploit", 0.005, *SHORT, *TINY, "--json")
    found = json.loads(output)["exploitability"]
    assert code == 0 and found["samples"] > 0
    assert found["value"] == found["win_rate"] == 1  # Half a second is too short for any capture.
    assert side(found["run"]).spec.team == "red"


@pytest.mark.parametrize("name", ["soccer-2v2", "pursuit-league"])
def test_a_best_response_inherits_nothing_and_meets_nobody_else(name):
    settings = best_response(load_recipe(name), side(name)).training
    assert settings.warm_start is None and settings.league.latest == settings.league.pool == 0
    assert [Path(opponent).name for opponent in settings.league.opponents] == [f"{name}.onnx"]


def test_ctrl_c_in_a_best_response_ends_the_command(rondo, monkeypatch):
    monkeypatch.setattr(training, "start", lambda *_: False)
    code, output, _ = rondo("league", "pursuit", "pursuit", "--exploit", 1, *SHORT, "--json")
    assert (code, output) == (130, "")
