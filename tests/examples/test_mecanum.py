import json
from pathlib import Path

from rondo_launch import evaluate, train


def test_it_passes_its_check(rondo):
    code, out, _ = rondo("check", "mecanum/mecanum.yaml", "--profile", "mecanum/profile.yaml")
    assert code == 0 and out.count(" ok ") == 7 and Path("mecanum-check.png").exists()


def test_it_trains_exports_plays_and_replays(rondo):
    policy = train("mecanum/pursuit.yaml", out="run", settings={"training": {"samples": 20_000, "worlds": 64}})
    scores = evaluate("mecanum/pursuit.yaml", policy=policy, opponent="random", episodes=20)
    assert scores["win_rate"] > 0.7 and scores["teammate_contact_rate"] == 0
    assert rondo("play", "mecanum/pursuit.yaml", "--policy", "run", "--seconds", 5, "-o", "a.mcap")[0] == 0
    _, out, _ = rondo("replay", "a.mcap", "--json", "--verify", policy, "--video", "a.mp4", "--report", "a.html")
    assert json.loads(out)["verification"]["passed"]


def test_it_scores_at_soccer_against_a_burger_that_wanders():
    own = {"robot.name": "mecanum/mecanum.yaml", "bodies.red": ["turtlebot3"]}
    assert evaluate("soccer-1v1", policy="scripted", opponent="random", episodes=20, settings=own)["win_rate"] > 0.7
