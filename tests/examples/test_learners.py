import json
import runpy

import torch
from rsl_rl.runners import OnPolicyRunner

from rondo_launch import evaluate, load_policy, train, vec_env


def test_td3_learns_to_find_the_leak(monkeypatch):
    monkeypatch.setattr("rondo_policies.training.trainer.require_exportable", lambda _: None)
    monkeypatch.setattr("rondo_policies.policy.export.CHECK_STEPS", 20)
    settings = {"training": {"algorithm": "td3.py:TD3", "samples": 60_000, "worlds": 32}, "robot.planar": True}
    policy = train("gas_leak.py:GasLeak", out="run", settings=settings)
    ours, first = (evaluate("run/recipe.yaml", policy=each, episodes=40) for each in (policy, "untrained"))
    assert ours["game_score"] > first["game_score"] + 0.4


def test_the_stock_runners_actor_exports_and_commands_as_it_did_in_training(rondo):
    env = vec_env("pursuit", worlds=4)
    runner = OnPolicyRunner(env, runpy.run_path("stock_runner.py")["RUNNER"])
    runner.learn(1)
    actor = runner.get_inference_policy()
    path = env.export(actor, "stock.onnx")
    readings = {name: values.flatten(0, 1).numpy() for name, values in env._seat.readings().items()}
    exported, own = load_policy(path).act(readings)[0], env.controller(actor)(readings)
    torch.testing.assert_close(exported, own, atol=1e-4, rtol=0)
    assert rondo("play", "pursuit", "--policy", path, "--seconds", 1, "-o", "a.mcap")[0] == 0
    assert json.loads(rondo("replay", "a.mcap", "--json", "--verify", path)[1])["verification"]["passed"]
