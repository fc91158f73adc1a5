"""Sweeps. Their commands run in this process here, and a shipped policy stands for each export."""

import contextlib
import io
import json
import shutil
import signal
import subprocess
import sys
import time
from fnmatch import fnmatch
from pathlib import Path
from threading import Event

import numpy as np
import psutil
import pytest

from rondo_assets import shipped_policies
from rondo_core.errors import RondoError
from rondo_launch.cli import main
from rondo_launch.runs.sweep import trial
from rondo_policies.policy.checkpoint import Checkpoint

TINY = "game: {seconds: 0.3}\ntraining: {worlds: 2, steps: 2, samples: 24, epochs: 1, minibatches: 1}"
SWEEP = ("sweep", "my game.yaml", "--out", "my sweep", "--seeds", 1, 2, "--episodes", 2)
TEAMS = ("--vary", "teams", "[2, 1]", "[4, 1]")


@pytest.fixture
def commands(monkeypatch, tmp_path):
    """Those that were run. One that names a run folder in `failing` fails."""
    (tmp_path / "my game.yaml").write_text(TINY)
    ran, failing = [], set()

    def here(arguments, _):
        ran.append(arguments[0])
        with contextlib.redirect_stdout(io.StringIO()) as output:
            if any(fnmatch(arguments[1], f"--out=*{run}") for run in failing) or main(arguments):
                raise RondoError("it broke")
        return output.getvalue()

    monkeypatch.setattr(trial, "rondo", here)
    monkeypatch.setattr(
        "rondo_launch.runs.training.export_run", lambda _, path, team: shutil.copy(shipped_policies()["pursuit"], path)
    )
    return ran, failing


def test_a_failed_run_loses_no_other_and_only_it_is_repeated(rondo, commands):
    ran, failing = commands
    failing.add("teams-2-1-*/seed-1")
    code, output, _ = rondo(*SWEEP, *TEAMS)
    header, two, four, failure = output.splitlines()
    assert code == 1 and header.split()[:3] == ["teams", "runs", "win_rate"]
    assert two.startswith("[2, 1]  1/2") and four.startswith("[4, 1]  2/2") and "±" in four and "±" not in two
    assert failure.endswith("seed-1: it broke")

    failing.clear(), ran.clear()
    code, output, _ = rondo(*SWEEP, *TEAMS, "--json")
    assert code == 0 and ran == ["train", "eval"]
    for row, robots in zip(json.loads(output)["table"], (2, 4), strict=True):
        made = [Checkpoint.load(Path(run["run"], "checkpoint.pt")).provenance for run in row["runs"]]
        assert [(each.seed, each.recipe["teams"]) for each in made] == [(1, [robots, 1]), (2, [robots, 1])]
        minutes = [each.minutes for each in made]
        assert (row["mean"]["samples"], row["mean"]["mean_seconds"]) == ({2: 24, 4: 32}[robots], 0.3)
        assert row["deviation"]["minutes"] == pytest.approx(np.std(minutes, ddof=1))


def test_runs_of_other_settings_are_not_reused_and_damaged_scores_are_made_again(rondo, commands):
    ran, _ = commands
    one = (*SWEEP, "--seeds", 1)
    assert rondo(*one)[0] == 0
    (scores,) = Path("my sweep").glob("*/seed-1/scores.json")
    scores.write_text(scores.read_text()[:20])
    assert rondo(*one)[0] == 0 and json.loads(scores.read_text())["figures"]["samples"] == 24
    assert rondo(*one, "--set", "training.kl=0.5")[0] == 0
    assert len(list(Path("my sweep").iterdir())) == 2 and ran.count("eval") == 3


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--vary", "training.kl", "0.1", "7"], "with training.kl=7"),
        (["--vary", "training.wordls", "4"], "did you mean 'worlds'"),
        (["--vary", "training.kl=0.1,0.2"], "a key and then its values"),
        ([*TEAMS, *TEAMS], "given twice"),
        (["--device", "cuda:99"], "no 'cuda:99'"),
    ],
)
def test_a_bad_sweep_is_refused_before_its_first_run(rondo, commands, arguments, cause):
    code, _, message = rondo(*SWEEP, *arguments)
    assert code == 2 and cause in message and not commands[0]


@pytest.mark.slow
@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL])
def test_a_killed_sweep_leaves_no_trainer(tmp_path, number):
    words = ["sweep", "pursuit", "--out", tmp_path, "--set", "training.worlds=2", "--device", "cpu"]
    with subprocess.Popen([sys.executable, "-m", "rondo_launch", *words], stderr=subprocess.PIPE) as sweep:
        while not list(tmp_path.glob("*/seed-0/checkpoint.pt")):
            assert sweep.poll() is None
            time.sleep(0.1)
        family = psutil.Process(sweep.pid).children(recursive=True)
        sweep.send_signal(number)
        try:  # The pipe closes when the last process that holds it has ended.
            assert b"Stopped and saved" in sweep.communicate(timeout=60)[1]
        finally:
            for process in family:
                with contextlib.suppress(psutil.NoSuchProcess):
                    process.kill()


def test_a_real_command_gives_its_output_or_its_exit_code():
    assert trial.rondo(["--help"], Event()).startswith("usage: rondo")
    with pytest.raises(RondoError, match="exited with 2"):
        trial.rondo(["train", "--no-such-flag"], Event())
