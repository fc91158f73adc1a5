import json
from pathlib import Path

import pytest

from rondo_launch import RondoError, evaluate, train
from rondo_sim.tasks.custom import loading

BRIEFLY = {"training": {"samples": 20_000, "worlds": 64, "priors": {"approach": True}}}


def test_it_trains_exports_plays_and_replays(rondo, monkeypatch):
    assert len(Path("coverage.py").read_text().splitlines()) < 100
    policy = train("coverage.yaml", out="run", settings=BRIEFLY)
    ours, aimless = (evaluate("coverage.yaml", policy=each, episodes=20)["game_score"] for each in (policy, "random"))
    assert ours > aimless + 0.2

    one = ["--set", "game.seconds=5", "--set", "teams=[4,0]"]
    assert rondo("play", "coverage.yaml", "--policy", "run", "--seconds", 5, "-o", "a.mcap", *one)[1].startswith(
        "Won 0"
    )
    monkeypatch.setattr(loading, "_imported", {})
    _, out, _ = rondo("replay", "a.mcap", "--json", "--verify", policy, "--video", "a.mp4", "--report", "a.html")
    figures = json.loads(out)
    assert figures["verification"]["passed"] and figures["episodes"][0]["winner"] == "nobody"
    assert 0.2 < figures["game_score"] < 0.9 and f"{figures['game_score']:.2f}" in Path("a.html").read_text()
    code, _, said = rondo("export", "run", "-o", "again.onnx")
    assert code == 2 and "--game" in said


def test_a_game_that_cannot_be_exported_is_refused_before_it_is_trained():
    text = Path("coverage.py").read_text()
    Path("coverage.py").write_text(
        text.replace("memory.mean(-1)", "memory.mean(-1) * (1 if scene.blue.max() > 0 else 2)")
    )
    with pytest.raises(RondoError, match=r"cannot be exported to ONNX: .*coverage\.py, line 33"):
        train("coverage.yaml", out="run")
    assert not Path("run").exists()
