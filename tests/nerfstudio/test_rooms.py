"""A tiny real fit, in the environment of `make setup-nerfstudio`."""

import json
import os
import signal
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch
from PIL import Image

from rondo_calibration.room.fit import CHECKPOINT, load_fit
from rondo_calibration.room.sightlines import robot_rays
from rondo_core.errors import RondoError
from rondo_launch.cli import main
from tests.calibration.room import cellar

STEPS = 400


@pytest.fixture(scope="module")
def interrupted(tmp_path_factory):
    """The folder of a fit that was killed and resumed, the step it was killed at, and the second run's messages."""
    folder = tmp_path_factory.mktemp("cellar")
    views = cellar.photograph(folder / "images", cellar.walk(24, arc=6, height=0.9), fine=False)
    command = [Path(sys.executable).with_name("rondo"), "room", "fit", folder, "--out", folder / "fit"]
    command += ["--board", str(cellar.BOARD), "--arena", "2.6x2.6", "--steps", str(STEPS), "--device", "cpu"]
    cellar.write_transforms(folder / "transforms.json", views)
    with subprocess.Popen(command, start_new_session=True) as first:
        while not (folder / "fit" / CHECKPOINT).exists():
            assert first.poll() is None
            time.sleep(0.1)
        os.killpg(first.pid, signal.SIGKILL)
    step = torch.load(folder / "fit" / CHECKPOINT)["step"]
    second = subprocess.run(command, capture_output=True, text=True)
    assert second.returncode == 0, second.stderr
    return folder / "fit", step, second.stderr


def test_a_killed_fit_resumes(interrupted):
    folder, step, messages = interrupted
    saved = torch.load(folder / CHECKPOINT)
    assert "Resuming" in messages and 0 < step < STEPS == saved["step"]
    assert max(state["step"] for state in saved["optimiser"]["state"].values()) == STEPS


def test_the_nerf_is_the_room_in_metres_and_nerfstudio_draws_the_same(interrupted):
    nerf = load_fit(interrupted[0])
    origins, directions = robot_rays(nerf.clear, 3000, np.random.default_rng(0))
    sight, (colour, depth) = nerf.look(origins, directions), cellar.trace(origins, directions, fine=False)
    assert np.median(sight.depth / depth) == pytest.approx(1, abs=0.15)
    assert (sight.depth > depth + 2).mean() < 0.1, "the room has holes"
    # So short a fit differs from one processor to another. It must clearly beat the best single colour.
    flat = np.median(np.abs(np.median(colour, 0) - colour))
    assert np.median(np.abs(sight.colour - colour)) < 2 / 3 * flat
    assert nerf.look(origins, directions, "cpu", plain=True).colour == pytest.approx(sight.colour, abs=2e-3)


def test_bake_and_check(interrupted, tmp_path, capsys):
    run, room, picture = str(interrupted[0]), str(tmp_path / "cellar.room"), tmp_path / "check.png"
    assert main(["room", "bake", run, "-o", room, "--steps", "80"]) == 0
    capsys.readouterr()
    assert main(["room", "check", run, "--room", room, "-o", str(picture), "--json"]) == 0
    figures = json.loads(capsys.readouterr().out)
    assert figures["nerf_psnr"] > 24 and figures["bake_psnr"] > 22 and figures["floor_error"] < 0.08
    assert Image.open(picture).width > 1000


def test_a_checkpoints_code_is_not_run(interrupted, tmp_path):
    class Payload:
        def __reduce__(self):
            return Path.touch, (tmp_path / "ran",)

    torch.save({"pipeline": Payload()}, tmp_path / "bad.ckpt")
    with pytest.raises(RondoError, match="more than weights"):
        replace(load_fit(interrupted[0]), checkpoint=tmp_path / "bad.ckpt").look(np.zeros((1, 3)), np.eye(3)[:1])
    assert not (tmp_path / "ran").exists()
