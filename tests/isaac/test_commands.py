import json

import numpy as np
import torch

from rondo_launch.cli import main
from rondo_policies.policy.checkpoint import Checkpoint


def test_a_team_trains_in_isaac_lab_and_is_scored_beside_mujoco(tmp_path, capfd):
    run, short = tmp_path / "a run", ["--set", "game.seconds=2"]
    small = ["--set", "training.worlds=8", "--set", "training.steps=8"]
    train = ["train", "pursuit", "--device", "cpu", "--out", str(run), *short, *small]
    assert main([*train, "--backend", "mujoco", "--set", "training.samples=1"]) == 0
    before = Checkpoint.load(run / "checkpoint.pt")
    assert main([*train, "--backend", "isaac", "--set", "training.samples=800", "--resume"]) == 0
    after = Checkpoint.load(run / "checkpoint.pt")
    assert after.provenance.samples >= 800
    changes = [(after.policies["blue"][name] - old).abs().max() for name, old in before.policies["blue"].items()]
    assert 0 < torch.stack(changes).max() < 1

    capfd.readouterr()
    backends = ["--backend", "mujoco", "--backend", "isaac", "--device", "cpu"]
    assert main(["eval", "pursuit", *backends, "--set", "game.seconds=10", "--episodes", "8", "--json"]) == 0
    scores = json.loads(capfd.readouterr().out)
    assert list(scores) == ["mujoco", "isaac"] and scores["isaac"]["draw_rate"] == 0
    np.testing.assert_allclose(scores["isaac"]["mean_seconds"], scores["mujoco"]["mean_seconds"], atol=2)
