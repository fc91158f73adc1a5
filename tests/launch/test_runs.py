"""Runs that are killed, interrupted and resumed, as real processes."""

import pickle
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
import torch
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from rondo_core.policy_file import PolicyFile
from rondo_launch.recipes.recipe import load_recipe
from rondo_launch.runs import training
from rondo_launch.runs.folder import RunFolder
from rondo_policies.policy.checkpoint import Checkpoint
from rondo_sim.backends import Compute

SMALL = ["--set", "training.worlds=4", "--set", "training.checkpoint_seconds=0"]
ITERATION = 4 * 3 * 16


def samples(folder):
    path = folder / "checkpoint.pt"
    return Checkpoint.load(path).provenance.samples if path.exists() else 0


def train_past(count, folder, *arguments):
    command = [sys.executable, "-m", "rondo_launch", "train", "pursuit", "--out", folder, *arguments]
    process, deadline = subprocess.Popen(command, stderr=subprocess.DEVNULL), time.monotonic() + 120
    while samples(folder) <= count:  # Reading as it writes also shows that a checkpoint is never seen in part.
        if process.poll() is not None or time.monotonic() > deadline:
            process.kill()
            pytest.fail("the run made no progress")
        time.sleep(0.02)
    return process


@pytest.fixture(scope="module")
def killed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("runs") / "killed run"
    process = train_past(3 * ITERATION, folder, "--seed", "7", *SMALL)
    process.kill()
    process.wait()
    return folder


@pytest.fixture
def run(killed, tmp_path):
    return shutil.copytree(killed, tmp_path / "run")


@pytest.mark.slow
def test_a_killed_run_resumes_and_ctrl_c_saves_and_exports(run, rondo):
    before = samples(run)
    process = train_past(before, run, "--resume")
    try:
        code, _, message = rondo("train", "pursuit", "--out", run, "--resume")
    finally:
        process.send_signal(signal.SIGINT)
    assert process.wait(200) == 0
    assert code == 2 and "another process is training" in message

    made = PolicyFile(run / "policy.onnx").spec.provenance
    assert made.samples == samples(run) > before and made.seed == 7
    assert load_recipe(str(run / "recipe.yaml")).model_dump(mode="json") == made.recipe
    steps = [point.step for point in EventAccumulator(str(run)).Reload().Scalars("loss/value")]
    assert steps == sorted(set(steps)) and steps[-1] == made.samples


def test_resuming_restores_the_weights_and_the_optimisers(run, rondo, monkeypatch):
    monkeypatch.setattr(training, "export_run", lambda *_: None)
    before = Checkpoint.load(run / "checkpoint.pt").trainer["camps"][0]["learners"][0]
    assert rondo("train", "pursuit", "--out", run, "--resume", "--set", "training.samples=1")[0] == 0
    after = Checkpoint.load(run / "checkpoint.pt").trainer["camps"][0]["learners"][0]
    for name in ("actor_state_dict", "critic_state_dict"):
        torch.testing.assert_close(after[name], before[name], atol=0, rtol=0)
    for name in ("optimizer_state_dict", "memory_optimizer_state_dict"):
        assert before[name]["state"]
        torch.testing.assert_close(after[name]["state"], before[name]["state"], atol=0, rtol=0)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "already holds a run"),
        (["--resume", "--set", "teams=[2,1]"], "may change only"),
        (["--resume", "--seed", "8"], "--seed 7"),
    ],
)
def test_a_run_is_never_turned_into_another(run, rondo, arguments, cause):
    before = (run / "checkpoint.pt").read_bytes()
    code, _, message = rondo("train", "pursuit", "--out", run, *arguments)
    assert code == 2 and cause in message
    assert (run / "checkpoint.pt").read_bytes() == before


class Trap:
    def __reduce__(self):
        return Path("sprung").touch, ()


@pytest.mark.parametrize("damage", ["cut", "flipped", "code"])
def test_a_damaged_checkpoint_is_refused_and_never_run(run, rondo, damage):
    path = run / "checkpoint.pt"
    content = bytearray(path.read_bytes())
    middle = len(content) // 2
    content[middle : middle + 300] = bytes(byte ^ 1 for byte in content[middle : middle + 300])
    path.write_bytes(content[:middle] if damage == "cut" else content)
    if damage == "code":
        torch.save({"trainer": Trap()}, path, pickle_module=pickle)
    code, _, message = rondo("export", run, "-o", "policy.onnx")
    assert code == 2 and "checkpoint.pt is damaged" in message
    assert not Path("sprung").exists()


def test_runs_without_a_folder_get_a_new_one_and_resume_the_last(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("pursuit", "pursuit-2"):
        folder = RunFolder.choose(None, "pursuit")
        assert folder.path == Path("runs", name)
        with folder.locked():
            folder.checkpoint.touch()
    assert RunFolder.choose(None, "pursuit", resume=True).path == folder.path


def test_stages_are_trained_first_and_once_and_their_cost_is_counted(rondo, tmp_path, monkeypatch):
    tiny = "training: {worlds: 4, steps: 4, samples: 48, "
    (tmp_path / "pursuit.yaml").write_text(tiny + "}")
    (tmp_path / "second.yaml").write_text(tiny + "warm_start: pursuit, kickstart: {teachers: [pursuit, scripted]}}")
    monkeypatch.setattr("rondo_launch.recipes.recipe.RECIPES", tmp_path)
    monkeypatch.setattr(training, "export_run", lambda *_: None)
    assert rondo("train", "second", "--stages", "--out", "my run", "--set", "sensors.dropout=0.2")[0] == 0

    stage, last = (Checkpoint.load(Path("my run", name, "checkpoint.pt")).provenance for name in ("stages/pursuit", ""))
    assert (stage.samples, last.samples, stage.recipe["sensors"]["dropout"]) == (48, 96, 0.2)
    assert last.recipe["training"]["warm_start"] == str(Path("my run/stages/pursuit").resolve())


def test_a_game_that_is_judged_at_its_end_shows_its_win_rate(tmp_path, capsys):
    recipe = load_recipe("op3-getup", ["game.seconds=0.1", "training.worlds=8", "training.samples=384"])
    assert training.start(recipe, RunFolder(tmp_path), 0, None, Compute(), exporting=False)
    assert "student wins 0%" in capsys.readouterr().err


def test_a_stage_with_no_shipped_policy_is_always_trained_and_on_the_recipes_robot(rondo, tmp_path, monkeypatch):
    tiny = "game: {name: walk}\ntraining: {worlds: 4, steps: 4, samples: 32, "
    (tmp_path / "any.yaml").write_text("robot: {name: op3}\n" + tiny + "}")
    (tmp_path / "second.yaml").write_text("robot: {name: t1}\n" + tiny + "warm_start: any}")
    monkeypatch.setattr("rondo_launch.recipes.recipe.RECIPES", tmp_path)
    monkeypatch.setattr(training, "export_run", lambda *_: None)
    assert rondo("train", "second", "--out", "run")[0] == 0

    stage, last = (Checkpoint.load(Path("run", name, "checkpoint.pt")).provenance for name in ("stages/any", ""))
    assert (stage.recipe["robot"]["name"], stage.samples, last.samples) == ("t1", 32, 64)
